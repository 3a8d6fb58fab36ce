/** Each label lists every value that it can take, so that labels are bounded and every series exists from the start. */
export type LabelValues = Record<string, readonly string[]>;
export type Labels<Values extends LabelValues> = { [Name in keyof Values]: Values[Name][number] };

export interface Sample {
  labels?: Record<string, string>;
  value: number;
}

/** The names of metrics are part of the public interface. */
export interface Meter {
  counter<const Values extends LabelValues>(
    name: string,
    help: string,
    labels: Values,
  ): (labels: Labels<Values>, by?: number) => void;
  histogram<const Values extends LabelValues>(
    name: string,
    help: string,
    labels: Values,
    buckets: number[],
  ): (labels: Labels<Values>, value: number) => void;
  /** A gauge is read at each scrape. If the read fails, the gauge has no samples. */
  gauge(name: string, help: string, labelNames: string[], read: () => Promise<Sample[]>): void;
}

export interface SpanOptions {
  /** The parent is a W3C `traceparent`. Stored with a job, it carries its trace across restarts and replicas. */
  parent: string | null;
  /** The `traceparent`s of other spans that this one serves, or whose work it shares. */
  links?: (string | null)[];
  startedAt?: number;
  attributes: Record<string, string | number | null>;
  error?: string | null;
}

export interface Tracer {
  /** Gives the `traceparent` of the span that is running, if any. */
  current(): string | null;
  /** Links the running span to another trace. */
  link(traceparent: string | null): void;
  /** Runs `work` in a span that ends with it, or with its promise. What it logs carries the trace id. */
  span<Result>(
    name: string,
    options: SpanOptions,
    work: (note: (attributes: SpanOptions['attributes']) => void) => Result,
  ): Result;
}

/** Runs `work` in a span of a stored trace, or in none if there is no such trace. */
export function inSpan<Result>(
  { tracer }: { tracer: Tracer },
  name: string,
  options: SpanOptions,
  work: (note: (attributes: SpanOptions['attributes']) => void) => Result,
): Result {
  return options.parent ? tracer.span(name, options, work) : work(() => undefined);
}

/**
 * Runs work that serves several traces. Its calls are recorded in the first, and each of the others gets a span of the
 * same name and length that links to it.
 */
export async function inSharedSpan<Result>(
  { tracer, clock }: { tracer: Tracer; clock: { now(): number } },
  name: string,
  parents: (string | null | undefined)[],
  work: () => Promise<Result>,
): Promise<Result> {
  // A `traceparent` ends in its flags. The calls are recorded only under a trace that is sampled, so those come first.
  const isSampled = (parent: string) => parseInt(parent.slice(-2), 16) & 1;
  const [first, ...others] = new Set(
    parents.flatMap((parent) => parent ?? []).sort((a, b) => isSampled(b) - isSampled(a)),
  );
  if (!first) return work();
  const [startedAt, attributes] = [clock.now(), { 'xrelay.shared_by': others.length + 1 }];
  return tracer.span(name, { parent: first, links: others, attributes }, () => {
    const links = [tracer.current()];
    return work().finally(() => {
      for (const parent of others) tracer.span(name, { parent, links, startedAt, attributes }, () => undefined);
    });
  });
}
