/** Each label with every value that it can take. That keeps labels bounded, and every series there from the start. */
export type LabelValues = Record<string, readonly string[]>;
export type Labels<Values extends LabelValues> = { [Name in keyof Values]: Values[Name][number] };

export interface Sample {
  labels?: Record<string, string>;
  value: number;
}

/** Metric names are public interface. */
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
  /** Read at each scrape. If the read fails, the gauge has no samples. */
  gauge(name: string, help: string, labelNames: string[], read: () => Promise<Sample[]>): void;
}

export interface SpanOptions {
  /** A W3C `traceparent`. Stored with a job, it carries its trace across restarts and replicas. */
  parent: string | null;
  startedAt?: number;
  attributes: Record<string, string | number | null>;
  error?: string | null;
}

export interface Tracer {
  /** The `traceparent` of the span that is running, if any. */
  current(): string | null;
  /** Runs `work` in a span that ends with it, or with its promise. What it logs carries the trace id. */
  span<Result>(
    name: string,
    options: SpanOptions,
    work: (note: (attributes: SpanOptions['attributes']) => void) => Result,
  ): Result;
}
