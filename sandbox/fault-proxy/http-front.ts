import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { HttpAnswer } from './faults.js';
import type { Call, Reply } from './rpc.js';

/** Something that happens to the whole HTTP exchange instead of a JSON-RPC reply. */
type Disruption = { http: HttpAnswer } | { resetAfter: Promise<void> };

export type Outcome = Reply | Disruption;

type Envelope = { id?: unknown; method: string; params?: unknown };

const BAD_REQUEST = { jsonrpc: '2.0', id: null, error: { code: -32600, message: 'invalid request' } };

/** JSON-RPC over HTTP on loopback. It can stop listening and resume on the same port. */
export class HttpFront {
  private readonly server = createServer((request, response) => {
    this.serve(request, response).catch((error: unknown) => sendHttp(response, { status: 502, body: String(error) }));
  });

  constructor(
    public port: number,
    private readonly answer: (calls: Call[]) => Promise<Outcome[]>,
  ) {
    // Closing an idle connection can race with its reuse, a fault that no test asked for.
    this.server.keepAliveTimeout = 0;
  }

  async up(): Promise<void> {
    if (this.server.listening) return;
    await once(this.server.listen(this.port, '127.0.0.1'), 'listening');
    this.port = (this.server.address() as AddressInfo).port;
  }

  async down(): Promise<void> {
    if (!this.server.listening) return;
    const closed = once(this.server.close(), 'close');
    this.server.closeAllConnections();
    await closed;
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const payload = await json(request).catch(() => undefined);
    const envelopes: unknown[] = Array.isArray(payload) ? payload : [payload];
    if (envelopes.length === 0 || !envelopes.every(isEnvelope)) {
      sendJson(response, BAD_REQUEST);
      return;
    }

    const outcomes = await this.answer(
      envelopes.map(({ method, params }) => ({ method, params: Array.isArray(params) ? params : [] })),
    );
    const disruption = outcomes.find((outcome) => 'http' in outcome || 'resetAfter' in outcome);
    if (!disruption) {
      const replies = outcomes.map((reply, index) => ({ jsonrpc: '2.0', id: envelopes[index]?.id ?? null, ...reply }));
      sendJson(response, Array.isArray(payload) ? replies : replies[0]);
    } else if ('http' in disruption) {
      sendHttp(response, disruption.http);
    } else {
      await disruption.resetAfter;
      request.socket.resetAndDestroy();
    }
  }
}

function isEnvelope(value: unknown): value is Envelope {
  return typeof (value as Partial<Envelope> | null | undefined)?.method === 'string';
}

function sendJson(response: ServerResponse, value: unknown): void {
  sendHttp(response, { status: 200, body: JSON.stringify(value), headers: { 'content-type': 'application/json' } });
}

function sendHttp(response: ServerResponse, { status, body, headers }: HttpAnswer): void {
  response.writeHead(status, headers).end(body);
}
