import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { atEnd } from './lifetime.js';

/** An OTLP/HTTP receiver. One that hangs takes requests and never answers. */
export async function startCollector({ hangs = false } = {}) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push({ path: request.url, body: await text(request).catch(() => '{}') });
    if (!hangs) response.writeHead(200, { 'content-type': 'application/json' }).end('{}');
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  atEnd(() => server.close().closeAllConnections());
  const resources = () => requests.flatMap(({ body }) => JSON.parse(body).resourceSpans ?? []);
  return {
    requests,
    resources,
    spans: () => resources().flatMap(({ scopeSpans }) => scopeSpans.flatMap(({ spans }) => spans)),
    env: {
      OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${server.address().port}`,
      OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
      OTEL_BSP_SCHEDULE_DELAY: '50',
    },
  };
}
