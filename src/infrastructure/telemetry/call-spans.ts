import {
  type Attributes,
  context,
  createContextKey,
  propagation,
  type Span,
  SpanKind,
  SpanStatusCode,
  trace,
} from '@opentelemetry/api';
import { codeOf, messageOf } from '../../application/errors.js';

// Each call to a node, to Circle, to a webhook or to the database is a span under whichever span is running. With none
// running there is no span, so idle loops make no traces. No span holds a URL, a host, a parameter or a row.

export const INSTRUMENTATION = 'xrelay';

/** A read of the API is one query and little else, so a span for it would double the cost of tracing and show nothing. */
export const UNTRACED_QUERIES = createContextKey('xrelay.untraced_queries');

const isTracing = (): boolean => trace.getActiveSpan()?.isRecording() ?? false;

/** `describe` says what a failure may show, because an error's own message can quote what must stay secret. */
function callSpan<Result>(
  name: string,
  attributes: Attributes,
  call: (span: Span) => Promise<Result>,
  describe: (error: unknown) => { type: string; message?: string } | null,
): Promise<Result> {
  return trace.getTracer(INSTRUMENTATION).startActiveSpan(name, { kind: SpanKind.CLIENT, attributes }, async (span) => {
    try {
      return await call(span);
    } catch (error) {
      const failure = describe(error);
      if (failure)
        span
          .setAttribute('error.type', failure.type)
          .setStatus({ code: SpanStatusCode.ERROR, message: failure.message });
      throw error;
    } finally {
      span.end();
    }
  });
}

/** The adapters' own errors have had their secrets removed. */
const ownError = (error: unknown) => ({
  type: error instanceof Error ? error.name : '_OTHER',
  message: messageOf(error),
});

/** The span includes the wait for the endpoint's rate limit. A revert is an answer, and so no error. */
export function rpcSpan<Result>(
  method: string,
  endpoint: string,
  isAnswer: (error: unknown) => boolean,
  call: () => Promise<Result>,
): Promise<Result> {
  if (!isTracing()) return call();
  const attributes = {
    'rpc.system': 'jsonrpc',
    'rpc.method': method,
    'rpc.jsonrpc.version': '2.0',
    'xrelay.endpoint': endpoint,
  };
  return callSpan(method, attributes, call, (error) => (isAnswer(error) ? null : ownError(error)));
}

export function httpSpan<Reply extends { status: number }>(
  method: string,
  template: string,
  call: () => Promise<Reply>,
): Promise<Reply> {
  if (!isTracing()) return call();
  const send = async (span: Span) => {
    const reply = await call();
    span.setAttribute('http.response.status_code', reply.status);
    if (reply.status >= 400)
      span.setAttribute('error.type', String(reply.status)).setStatus({ code: SpanStatusCode.ERROR });
    return reply;
  };
  return callSpan(`${method} ${template}`, { 'http.request.method': method, 'url.template': template }, send, ownError);
}

export function querySpan<Result>(sql: string, call: () => Promise<Result>): Promise<Result> {
  if (!isTracing() || context.active().getValue(UNTRACED_QUERIES)) return call();
  const operation = /\w+( TRANSACTION)?/.exec(sql)?.[0].toUpperCase() ?? '';
  const table = /\b(?<!epoch )(?:FROM|INTO|UPDATE)\s+"?([a-z_.]+)\b(?!\()/.exec(sql)?.[1];
  const attributes = { 'db.system.name': 'postgresql', 'db.operation.name': operation, 'db.collection.name': table };
  return callSpan(table ? `${operation} ${table}` : operation, attributes, call, (error) => ({
    type: codeOf(error) || '_OTHER',
  }));
}

/** Gives the `traceparent` header of the running span. Baggage is left out, since whoever posted the job chose it. */
export function traceHeaders(): { traceparent?: string } {
  const carrier: { traceparent?: string } = {};
  propagation.inject(context.active(), carrier);
  return carrier.traceparent ? { traceparent: carrier.traceparent } : {};
}
