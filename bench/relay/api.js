import { fork } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { randomHash } from '#dist/sandbox/messages.js';
import { CONNECTIONS, onStage, peakMemory, percentile } from './stage.js';

const ROUNDS = 5;
const REQUESTS = 4000;
/** A server that is frozen between its rounds must not lose its transactions for it. */
const FROZEN = { LEASE_TTL_MS: '60000' };

async function rate(request) {
  let next = 0;
  const startedAt = performance.now();
  const connection = async () => {
    while (next < REQUESTS) await request(next++);
  };
  await Promise.all(Array.from({ length: CONNECTIONS }, connection));
  return (REQUESTS * 1000) / (performance.now() - startedAt);
}

async function round(client) {
  const hashes = Array.from({ length: REQUESTS }, randomHash);
  const post = await rate((index) => client.post({ sourceDomain: 6, txHash: hashes[index] }));
  return { post, get: await rate((index) => client.get(`/relay/${hashes[index]}`)) };
}

/** Takes OTLP and throws it away. Returns the variables that send every request's span to it. */
async function startCollector(keep) {
  const collector = createServer((request, response) => request.resume().on('end', () => response.end()));
  await once(
    keep(collector.listen(0, '127.0.0.1'), (server) => server.close().closeAllConnections()),
    'listening',
  );
  return { OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${collector.address().port}` };
}

/** Requests a second, as the median of rounds that take turns between xrelay, xrelay traced, and the bare server. */
export function apiRates() {
  return onStage(async ({ serve, connect, keep, createDatabase }) => {
    const env = { DATABASE_URL: await createDatabase('bare') };
    const child = keep(fork(new URL('bare-server.js', import.meta.url), { env }), (process) => process.kill());
    const servers = {
      bare: { api: connect((await once(child, 'message'))[0]) },
      xrelay: await serve(FROZEN),
      traced: await serve({ ...FROZEN, ...(await startCollector(keep)), DATABASE_URL: await createDatabase('traced') }),
    };
    // The poller keeps working on what was posted. That is its own server's cost, and must not slow the others.
    for (const { service } of Object.values(servers)) await service?.kill('SIGSTOP');
    const rounds = { bare: [], xrelay: [], traced: [] };
    for (let count = 0; count <= ROUNDS; count++) {
      for (const [name, { service, api }] of Object.entries(servers)) {
        await service?.kill('SIGCONT');
        const rates = await round(api);
        await service?.kill('SIGSTOP');
        if (count > 0) rounds[name].push(rates);
      }
    }
    const medians = (route) =>
      Object.fromEntries(
        Object.entries(rounds).map(([name, all]) => [
          name,
          percentile(
            all.map((rates) => rates[route]),
            0.5,
          ),
        ]),
      );
    const memory = {
      xrelay: await peakMemory(servers.xrelay.service.pid),
      traced: await peakMemory(servers.traced.service.pid),
    };
    return { get: medians('get'), post: medians('post'), memory };
  });
}
