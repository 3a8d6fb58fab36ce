import { STATUS_CODES, type ServerOptions } from 'node:http';
import type { Duplex } from 'node:stream';

const MAX_HEADER_BYTES = 16 * 1024;
const REQUEST_TIMEOUT_MS = 30_000;

/** For both listeners. Node takes the longer of the two timeouts for the whole request, so both are set. */
export const CONNECTION_LIMITS = {
  maxHeaderSize: MAX_HEADER_BYTES,
  requestTimeout: REQUEST_TIMEOUT_MS,
  headersTimeout: REQUEST_TIMEOUT_MS,
  // Longer than a load balancer keeps an idle connection.
  keepAliveTimeout: 72_000,
  connectionsCheckingInterval: 1000,
} satisfies ServerOptions;

const REFUSALS: Record<string, [status: number, cause: string] | undefined> = {
  HPE_HEADER_OVERFLOW: [431, `URL and headers are over ${MAX_HEADER_BYTES} bytes`],
  ERR_HTTP_REQUEST_TIMEOUT: [408, `Request did not arrive within ${REQUEST_TIMEOUT_MS} ms`],
};

/** Gives the usual error body to what Node refuses before there is a request to route. */
export function refuseConnection({ code = '' }: NodeJS.ErrnoException, socket: Duplex): void {
  const [status, error] = REFUSALS[code] ?? [400, 'Request is not valid HTTP'];
  const body = JSON.stringify({ error });
  const head = [
    `HTTP/1.1 ${status} ${STATUS_CODES[status] ?? ''}`,
    'connection: close',
    'access-control-allow-origin: *',
    'content-type: application/json',
    `content-length: ${body.length}`,
  ];
  if (socket.writable) socket.write([...head, '', body].join('\r\n'));
  socket.destroy();
}
