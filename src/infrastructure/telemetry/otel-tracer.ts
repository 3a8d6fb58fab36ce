import { context, propagation, ROOT_CONTEXT, SpanStatusCode, trace, type Attributes } from '@opentelemetry/api';
import type { SpanOptions, Tracer } from '../../application/telemetry.js';

export const INSTRUMENTATION = 'xrelay';

/** Until the SDK is started, the API under this does nothing. */
export class OtelTracer implements Tracer {
  private readonly tracer = trace.getTracer(INSTRUMENTATION);

  /** Adapters keep secrets out of errors; `redact` is the second guard. */
  constructor(private readonly redact: (text: string) => string) {}

  current(): string | null {
    const carrier: { traceparent?: string } = {};
    propagation.inject(context.active(), carrier);
    return carrier.traceparent ?? null;
  }

  span<Result>(
    name: string,
    options: SpanOptions,
    work: (note: (attributes: SpanOptions['attributes']) => void) => Result,
  ): Result {
    const parent = propagation.extract(ROOT_CONTEXT, { traceparent: options.parent ?? undefined });
    const startTime = options.startedAt === undefined ? undefined : new Date(options.startedAt);
    const span = this.tracer.startSpan(name, { startTime, attributes: present(options.attributes) }, parent);
    if (options.error) span.setStatus({ code: SpanStatusCode.ERROR, message: this.redact(options.error) });
    const end = () => span.end();
    const note = (more: SpanOptions['attributes']) => void span.setAttributes(present(more));
    let result: Result | undefined;
    try {
      return (result = context.with(trace.setSpan(parent, span), () => work(note)));
    } finally {
      if (result instanceof Promise) result.then(end, end);
      else end();
    }
  }
}

function present(attributes: SpanOptions['attributes']): Attributes {
  return Object.fromEntries(Object.entries(attributes).map(([name, value]) => [name, value ?? undefined]));
}
