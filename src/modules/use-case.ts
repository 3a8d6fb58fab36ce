import type { InjectionToken, Provider } from '@nestjs/common';

/** A provider for a class that knows nothing of Nest. `needs` are its constructor's arguments, in order. */
export const useCase = (type: new (...needs: never[]) => unknown, ...needs: InjectionToken[]): Provider => ({
  provide: type,
  inject: needs,
  useFactory: (...injected: never[]) => new type(...injected),
});
