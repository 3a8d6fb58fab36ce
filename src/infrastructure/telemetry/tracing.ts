import { once } from 'node:events';
import { connect } from 'node:net';
import { context, propagation, ROOT_CONTEXT, SpanKind, SpanStatusCode, trace } from '@opentelemetry/api';
import type { FastifyInstance } from 'fastify';
import { type Diagnosis, ok, warn } from '../../application/diagnosis.js';
import { Unavailable } from '../../application/errors.js';
import type { SpanOptions, Tracer } from '../../application/telemetry.js';
import type { Environment } from '../config/environment.js';
import { INSTRUMENTATION, traceHeaders, UNTRACED_QUERIES } from './call-spans.js';

const ENDPOINT_VARIABLES = ['OTEL_EXPORTER_OTLP_TRACES_ENDPOINT', 'OTEL_EXPORTER_OTLP_ENDPOINT'];
const EXPORT_SWITCHES = [...ENDPOINT_VARIABLES, 'OTEL_TRACES_EXPORTER'];

/**
 * Starts OpenTelemetry if its standard variables name somewhere to send traces; otherwise it is not even loaded.
 * No library is instrumented: their spans would hold RPC URLs, and would fill traces with idle loop passes.
 */
export async function startTracing(environment: Environment, version: string) {
  const off = environment.OTEL_SDK_DISABLED?.toLowerCase() === 'true' || environment.OTEL_TRACES_EXPORTER === 'none';
  if (off || !EXPORT_SWITCHES.some((name) => environment[name]?.trim())) return null;

  // The SDK reads only the real variables, and must see those from .env too.
  for (const [name, value] of Object.entries(environment)) if (name.startsWith('OTEL_')) process.env[name] = value;
  process.env.OTEL_METRICS_EXPORTER = process.env.OTEL_LOGS_EXPORTER = 'none';
  const { NodeSDK, resources } = await import('@opentelemetry/sdk-node');
  const service = { 'service.name': 'xrelay', 'service.version': version };
  const sdk = new NodeSDK({
    resource: resources.defaultResource().merge(resources.resourceFromAttributes(service)),
    // The process detector is left out, because it records the command line.
    resourceDetectors: [resources.hostDetector, resources.envDetector],
  });
  sdk.start();
  // Stopping the SDK sends the spans that are still buffered.
  return { stop: () => sdk.shutdown().catch(() => undefined) };
}

type SpanAttributes = SpanOptions['attributes'];

/** Records spans through the OpenTelemetry API, which does nothing until `startTracing` has started the SDK. */
export class OtelTracer implements Tracer {
  private readonly tracer = trace.getTracer(INSTRUMENTATION);

  /** Adapters keep secrets out of errors, and `redact` removes any that still reach a span. */
  constructor(private readonly redact: (text: string) => string) {}

  current(): string | null {
    return traceHeaders().traceparent ?? null;
  }

  link(traceparent: string | null): void {
    trace.getActiveSpan()?.addLinks(linksTo([traceparent]));
  }

  span<Result>(name: string, options: SpanOptions, work: (note: (more: SpanAttributes) => void) => Result): Result {
    const parent = contextOf(options.parent);
    const startTime = options.startedAt === undefined ? undefined : new Date(options.startedAt);
    const span = this.tracer.startSpan(
      name,
      { startTime, attributes: present(options.attributes), links: linksTo(options.links ?? []) },
      parent,
    );
    const fail = (message: string) => span.setStatus({ code: SpanStatusCode.ERROR, message: this.redact(message) });
    if (options.error) fail(options.error);
    const end = () => span.end();
    const note = (more: SpanAttributes) => void span.setAttributes(present(more));
    let result: Result | undefined;
    try {
      return (result = context.with(trace.setSpan(parent, span), () => work(note)));
    } finally {
      if (result instanceof Promise)
        result.then(end, (error: unknown) =>
          fail(error instanceof Unavailable ? error.message : 'internal error').end(),
        );
      else end();
    }
  }
}

const contextOf = (traceparent: string | null) =>
  propagation.extract(ROOT_CONTEXT, { traceparent: traceparent ?? undefined });

const linksTo = (traceparents: (string | null)[]) =>
  traceparents
    .flatMap((traceparent) => trace.getSpanContext(contextOf(traceparent)) ?? [])
    .map((linked) => ({ context: linked }));

function present(attributes: SpanAttributes) {
  return Object.fromEntries(Object.entries(attributes).map(([name, value]) => [name, value ?? undefined]));
}

/** Opens a span for each request, under the caller's `traceparent`. The span names the route, never the URL. */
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
    context.with(trace.setSpan(parent, span).setValue(UNTRACED_QUERIES, method === 'GET'), done);
  });
}

const CONNECT_TIMEOUT_MS = 3000;

/** Checks that a configured trace collector takes TCP connections, which works for OTLP over HTTP and gRPC. */
export async function diagnoseCollector(environment: Environment): Promise<Diagnosis[]> {
  const name = ENDPOINT_VARIABLES.find((key) => environment[key]);
  if (!name) return [];
  const url = URL.parse(environment[name] ?? '');
  const remedy = `Check ${name}. Traces are lost meanwhile, and nothing else.`;
  if (!url?.hostname) return [warn('Collector', `${name} is not an http(s) URL`, remedy)];

  const port = Number(url.port || (url.protocol === 'https:' ? 443 : 80));
  const socket = connect(port, url.hostname.replace(/[[\]]/g, ''));
  return once(socket, 'connect', { signal: AbortSignal.timeout(CONNECT_TIMEOUT_MS) })
    .then(
      () => [ok('Collector', 'takes connections')],
      () => [warn('Collector', 'takes no connection', remedy)],
    )
    .finally(() => socket.destroy());
}
