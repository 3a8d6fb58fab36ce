import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';

export interface IrisRequest {
  /** Arrival, as `Date.now()`. */
  at: number;
  method: string;
  path: string;
  /** Each is there if the request names it. */
  domain?: number;
  txHash?: string;
  nonce?: string;
}

/** A string body is sent as it is, and anything else as JSON. `hang` sends nothing; `reset` drops the connection. */
export type IrisReply = { status: number; body?: unknown; headers?: Record<string, string> } | 'hang' | 'reset';

export interface IrisServer {
  url: string;
  stop(): Promise<void>;
}

export async function serve(port: number, answer: (request: IrisRequest) => Promise<IrisReply>): Promise<IrisServer> {
  const server = createServer((request, response) => {
    request.resume();
    answer(parse(request.method ?? 'GET', request.url ?? '/'))
      .then((reply) => send(response, reply))
      .catch((error: unknown) => send(response, { status: 500, body: { error: String(error) } }));
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async stop() {
      if (!server.listening) return;
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

function parse(method: string, target: string): IrisRequest {
  const [path = '', search] = target.split('?');
  const query = new URLSearchParams(search);
  const domain = /^\/v2\/(?:messages|burn\/USDC\/fees)\/(\d+)/.exec(path)?.[1];
  return {
    at: Date.now(),
    method,
    path,
    domain: domain === undefined ? undefined : Number(domain),
    txHash: query.get('transactionHash') ?? query.get('txHash') ?? undefined,
    nonce: query.get('nonce') ?? /^\/v2\/reattest\/([^/]+)$/.exec(path)?.[1],
  };
}

function send(response: ServerResponse, reply: IrisReply): void {
  if (reply === 'hang') return;
  if (reply === 'reset') return void response.destroy();
  const { status, body = '', headers } = reply;
  response.writeHead(status, {
    'content-type': typeof body === 'string' ? 'text/html' : 'application/json',
    'access-control-allow-origin': '*',
    ...headers,
  });
  response.end(typeof body === 'string' ? body : JSON.stringify(body));
}
