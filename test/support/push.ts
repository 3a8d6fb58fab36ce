import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { onTestFinished } from 'vitest';

export async function openStream(api, { txHash }, headers = {}) {
  const abort = new AbortController();
  onTestFinished(() => abort.abort());
  const response = await fetch(`${api.url}/relay/${txHash}/events`, { headers, signal: abort.signal });
  let received = '';
  const ended = (async () => {
    for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) received += chunk;
    return received;
  })().catch(() => 'aborted');
  const events = () =>
    [...received.matchAll(/^id: (\d+)\ndata: (.+)\n\n/gm)].map(([, id, data]) => ({
      id: Number(id),
      ...JSON.parse(data),
    }));
  const named = () =>
    [...received.matchAll(/^event: (.+)\ndata: (.+)\n\n/gm)].map(([, type, data]) => ({ type, ...JSON.parse(data) }));
  return { response, events, named, ended, close: () => abort.abort() };
}

/** Takes what the library verifies. `answer` gives a status, or nothing to hang, in which case `hung` gets the response. */
export async function startReceiver() {
  const secrets = [1, 2].map(() => `whsec_${randomBytes(32).toString('base64')}`);
  const receiver = { answer: () => 204, attempts: [], taken: [], hung: [], env: {} };
  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => null);
    if (body === null) return;
    const [event] = secrets.map((secret) => new Webhook(secret).verify(body, request.headers));
    const delivery = { id: request.headers['webhook-id'], traceparent: request.headers.traceparent, ...event };
    receiver.attempts.push(delivery);
    const status = receiver.answer(delivery);
    if (status === 204) receiver.taken.push(delivery);
    if (status) response.writeHead(status, { location: '/elsewhere' }).end();
    else receiver.hung.push(response);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  receiver.env = { WEBHOOK_URL: `http://127.0.0.1:${server.address().port}/hook`, WEBHOOK_SECRET: secrets.join() };
  receiver.config = { url: receiver.env.WEBHOOK_URL, secret: secrets.join() };
  return receiver;
}
