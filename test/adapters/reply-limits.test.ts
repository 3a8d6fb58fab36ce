import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { HttpIris } from '../../src/infrastructure/iris/http-iris.js';
import { StandardWebhook } from '../../src/infrastructure/standard-webhook.js';

/** A reply that is over a limit is left open, so only a client that refuses it at once gets to say why. */
async function replying(bytes, { ends }) {
  const server = createServer((_request, response) => response[ends ? 'end' : 'write']('{}'.padEnd(bytes)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

async function askIris(url) {
  const iris = new HttpIris(url, 60_000);
  onTestFinished(() => iris.close());
  return (await iris.messages({ sourceDomain: 6, txHash: '0x1' })).detail;
}

const deliver = async (url) => (await new StandardWebhook({ url, secrets: [] }).deliver('1', {}))?.problem;

test.for([
  ['Iris', 4_194_304, askIris],
  ['a webhook', 1_048_576, deliver],
])('a reply from %s may have %i bytes', async ([, limit, problemWith]) => {
  expect(await problemWith(await replying(limit, { ends: true }))).toBeUndefined();
  expect(await problemWith(await replying(limit + 1, { ends: false }))).toBe(`reply over ${limit} bytes`);
});
