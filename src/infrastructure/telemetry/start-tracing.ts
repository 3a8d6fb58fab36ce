import type { Environment } from '../config/environment.js';

export interface Tracing {
  /** Sends the spans that are still buffered. */
  stop(): Promise<void>;
}

const EXPORT_SWITCHES = ['OTEL_EXPORTER_OTLP_ENDPOINT', 'OTEL_EXPORTER_OTLP_TRACES_ENDPOINT', 'OTEL_TRACES_EXPORTER'];

/**
 * Starts OpenTelemetry if its standard variables name somewhere to send traces; otherwise it is not even loaded.
 * No library is instrumented: their spans would hold RPC URLs, and would fill traces with idle loop passes.
 */
export async function startTracing(environment: Environment, version: string): Promise<Tracing | null> {
  const off = environment.OTEL_SDK_DISABLED?.toLowerCase() === 'true' || environment.OTEL_TRACES_EXPORTER === 'none';
  if (off || !EXPORT_SWITCHES.some((name) => environment[name]?.trim())) return null;

  // The SDK reads only the real variables, and must see those from .env too.
  for (const [name, value] of Object.entries(environment)) if (name.startsWith('OTEL_')) process.env[name] = value;
  process.env.OTEL_METRICS_EXPORTER = process.env.OTEL_LOGS_EXPORTER = 'none';
  const { NodeSDK, resources } = await import('@opentelemetry/sdk-node');
  const sdk = new NodeSDK({
    resource: resources
      .defaultResource()
      .merge(resources.resourceFromAttributes({ 'service.name': 'xrelay', 'service.version': version })),
    // Not the process detector, which records the command line.
    resourceDetectors: [resources.hostDetector, resources.envDetector],
  });
  sdk.start();
  return { stop: () => sdk.shutdown().catch(() => undefined) };
}
