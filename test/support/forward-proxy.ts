import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { onTestFinished } from 'vitest';

/** A proxy that tunnels to ports on loopback. `answer` is the status that it gives, or null to give none. */
export async function startForwardProxy() {
  const sockets = [];
  const proxy = { url: '', answer: 200, tunnels: [] };
  const server = createServer().on('connect', ({ url, headers }, client) => {
    sockets.push(client.on('error', () => undefined));
    const port = url.split(':').at(-1);
    proxy.tunnels.push({ port, authorization: headers['proxy-authorization'] });
    if (proxy.answer !== null) client.write(`HTTP/1.1 ${proxy.answer} Proxy\r\n\r\n`);
    if (proxy.answer !== 200) return;
    const target = connect(Number(port), '127.0.0.1').on('error', () => client.destroy());
    sockets.push(target);
    client.on('close', () => target.destroy());
    client.pipe(target).pipe(client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  proxy.url = `http://127.0.0.1:${server.address().port}`;
  return proxy;
}
