import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import { listen } from './ports.js';
import { type Switches, switchSchema } from './switches.js';

/** Open to any origin, as the chains are, so that a page or its browser tests can work the switches. */
const HEADERS = {
  'content-type': 'application/json',
  'access-control-allow-origin': '*',
  'access-control-allow-headers': 'content-type',
};

/** `GET /switches` shows them, and `POST /switches` sets those that its JSON body names. */
export async function startControl(switches: Switches, port: number): Promise<{ url: string; stop(): Promise<void> }> {
  const server = createServer((request, response) => {
    void answer(request, switches)
      .catch((error: unknown) => ({ status: 500, body: { error: String(error) } }))
      .then(({ status, body }) => response.writeHead(status, HEADERS).end(`${JSON.stringify(body)}\n`));
  });
  return {
    url: `http://127.0.0.1:${await listen(server, port)}/switches`,
    async stop() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

async function answer(request: IncomingMessage, switches: Switches): Promise<{ status: number; body: object }> {
  if (request.url !== '/switches') return { status: 404, body: { error: 'The only route is /switches' } };
  if (request.method === 'GET' || request.method === 'OPTIONS') return { status: 200, body: switches.state };
  if (request.method !== 'POST') return { status: 405, body: { error: 'Use GET or POST' } };

  const changes = switchSchema.partial().safeParse(await json(request).catch(() => undefined));
  if (changes.success) return { status: 200, body: await switches.set(changes.data) };
  const problems = changes.error.issues.map(({ path, message }) => `${path.join('.') || 'JSON body'}: ${message}`);
  return { status: 400, body: { error: problems.join('; ') } };
}
