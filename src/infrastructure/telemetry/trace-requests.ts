import { context, propagation, ROOT_CONTEXT, SpanKind, SpanStatusCode, trace } from '@opentelemetry/api';
import type { FastifyInstance } from 'fastify';
import { INSTRUMENTATION } from './otel-tracer.js';

/** A server span for each request, under the caller's `traceparent`. It names the route, never the URL. */
export function traceRequests(server: FastifyInstance, untraced: string[]): void {
  const tracer = trace.getTracer(INSTRUMENTATION);
  server.addHook('onRequest', ({ method, headers, routeOptions: { url: route } }, reply, done) => {
    if (route === undefined || untraced.includes(route)) return done();
    const parent = propagation.extract(ROOT_CONTEXT, headers);
    const attributes = { 'http.request.method': method, 'http.route': route };
    const span = tracer.startSpan(`${method} ${route}`, { kind: SpanKind.SERVER, attributes }, parent);
    reply.raw.once('close', () => {
      span.setAttribute('http.response.status_code', reply.statusCode);
      if (reply.statusCode >= 500) span.setStatus({ code: SpanStatusCode.ERROR });
      span.end();
    });
    context.with(trace.setSpan(parent, span), done);
  });
}
