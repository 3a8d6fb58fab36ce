import type { InjectionToken, Provider } from '@nestjs/common';

// Nest does not compare a factory's parameters with what it injects. These helpers make the compiler do so.

/** Names a dependency of a known type. Every class is the token of its own instances. */
interface Token<Value = unknown> {
  readonly prototype: Value;
}

type ValuesOf<Tokens extends Token[]> = { [Index in keyof Tokens]: Tokens[Index]['prototype'] };

/** Makes a token for a value that has no class. Its `prototype` exists only for the compiler. */
export const token = <Value>(name: string) => Symbol(name) as symbol & Token<Value>;

/** Provides what `create` returns when it is given the values of `needs`, in their order. */
export const provide = <Value, const Needs extends Token[]>(
  provided: Token<Value>,
  needs: Needs,
  create: (...values: ValuesOf<Needs>) => NoInfer<Value> | Promise<NoInfer<Value>>,
): Provider => ({
  provide: provided as InjectionToken,
  inject: needs as Token[] as InjectionToken[],
  useFactory: create,
});

/** Provides a class that knows nothing of Nest, whose constructor takes the values of `needs`. */
export const useCase = <Value, const Needs extends Token[]>(
  type: Token<Value> & (new (...values: NoInfer<ValuesOf<Needs>>) => Value),
  ...needs: Needs
): Provider => provide<Value, Needs>(type, needs, (...values) => new type(...values));
