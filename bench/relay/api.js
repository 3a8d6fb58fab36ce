import { fork } from 'node:child_process';
import { once } from 'node:events';
import { randomHash } from '#dist/sandbox/messages.js';
import { CONNECTIONS, onStage, peakMemory, percentile } from './stage.js';

const ROUNDS = 5;
const REQUESTS = 6000;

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

/** Requests a second, as the median of rounds that alternate between xrelay and the bare server. */
export function apiRates(env = {}) {
  return onStage(async ({ serve, connect, databaseUrl }) => {
    const { service, api } = await serve(env);
    const child = fork(new URL('bare-server.js', import.meta.url), { env: { DATABASE_URL: databaseUrl } });
    try {
      const bare = connect((await once(child, 'message'))[0]);
      const rounds = [];
      for (let count = 0; count <= ROUNDS; count++) {
        const xrelay = await round(api);
        // The poller keeps working on what was posted. That is xrelay's cost, and must not slow the other server.
        await service.kill('SIGSTOP');
        rounds.push({ xrelay, bare: await round(bare) });
        await service.kill('SIGCONT');
      }
      const median = (server, route) =>
        percentile(
          rounds.slice(1).map((rates) => rates[server][route]),
          0.5,
        );
      const compare = (route) => ({ xrelay: median('xrelay', route), bare: median('bare', route) });
      return { get: compare('get'), post: compare('post'), memory: await peakMemory(service.pid) };
    } finally {
      child.kill();
    }
  });
}
