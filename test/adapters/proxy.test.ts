import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { HeadFeed } from '../../src/infrastructure/evm/chain/head-feed.js';
import { HttpClient, useProxies } from '../../src/infrastructure/http-client.js';
import { startForwardProxy } from '../support/forward-proxy.js';

async function useForwardProxy() {
  const proxy = await startForwardProxy();
  useProxies({ httpProxy: proxy.url, httpsProxy: '', noProxy: '' });
  onTestFinished(() => useProxies({ httpProxy: '', httpsProxy: '', noProxy: '' }));
  return proxy;
}

test.for([
  { answer: 407, timeoutMs: 60_000, problem: 'connection failed (the proxy answered 407)' },
  { answer: null, timeoutMs: 100, problem: 'no reply in 100 ms' },
])('a proxy that answers $answer gives "$problem"', async ({ answer, timeoutMs, problem }) => {
  const proxy = await useForwardProxy();
  proxy.answer = answer;
  const http = new HttpClient({ timeoutMs, maxReplyBytes: 1000 });
  onTestFinished(() => http.close());
  await expect(http.send({ method: 'GET', url: new URL(proxy.url) })).rejects.toThrow(problem);
});

test('a WebSocket goes through the proxy, and keeps its limit of 4 MiB on a message', async () => {
  const proxy = await useForwardProxy();
  const frame = (bytes) => {
    const header = Buffer.from([0x81, 127, ...Array(8).fill(0)]);
    header.writeUInt32BE(bytes, 6);
    return Buffer.concat([header, Buffer.alloc(bytes, ' ')]);
  };
  let closed = false;
  const node = createServer().on('upgrade', ({ headers }, socket) => {
    const key = `${headers['sec-websocket-key']}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`;
    const accept = `Sec-WebSocket-Accept: ${createHash('sha1').update(key).digest('base64')}`;
    socket.write(`HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n${accept}\r\n\r\n`);
    socket.write(Buffer.concat([frame(4 * 1024 * 1024), frame(4 * 1024 * 1024 + 1)]));
    for (const event of ['end', 'error']) socket.on(event, () => (closed = true)).resume();
  });
  await once(node.listen(0, '127.0.0.1'), 'listening');
  let heard = 0;
  const feed = new HeadFeed([`ws://127.0.0.1:${node.address().port}`], () => heard++);
  onTestFinished(() => void [feed.close(), node.close()]);

  await feed.head(async () => ({ number: 1, hash: '0x01' }), true);
  await expect.poll(() => closed).toBe(true);
  expect(heard).toBe(1);
  expect(proxy.tunnels).toMatchObject([{ port: String(node.address().port) }]);
});
