import { once } from 'node:events';
import { connect } from 'node:net';
import { ok, warn, type Finding } from '../../application/finding.js';
import type { Environment } from '../config/environment.js';

const PATIENCE_MS = 3000;

/** Only connects, which is the same for OTLP over HTTP and over gRPC. Nothing is probed unless configured. */
export async function diagnoseCollector(environment: Environment): Promise<Finding[]> {
  const name = ['OTEL_EXPORTER_OTLP_TRACES_ENDPOINT', 'OTEL_EXPORTER_OTLP_ENDPOINT'].find((key) => environment[key]);
  const url = name ? URL.parse(environment[name] ?? '') : null;
  if (!name) return [];
  const remedy = `Check ${name}. Traces are lost meanwhile, and nothing else.`;
  if (!url?.hostname) return [warn('Collector', `${name} is not an http(s) URL`, remedy)];

  const socket = connect(
    Number(url.port || (url.protocol === 'https:' ? 443 : 80)),
    url.hostname.replace(/[[\]]/g, ''),
  );
  return once(socket, 'connect', { signal: AbortSignal.timeout(PATIENCE_MS) })
    .then(
      () => [ok('Collector', 'takes connections')],
      () => [warn('Collector', 'takes no connection', remedy)],
    )
    .finally(() => socket.destroy());
}
