import { setTimeout as sleep } from 'node:timers/promises';
import { onStage, until } from './stage.js';

const LATENCY_MS = 125;
const confirmedBy = async (api) => JSON.parse(await api.get('/health')).jobs.confirmed;

/** The seconds from the first POST until all are confirmed, on an endpoint that answers 25 calls a second. */
export function underRateLimit(burns) {
  return onStage(async ({ world, proxy, serve }) => {
    proxy.setPlan({ callsPerSecond: 25, latencyMs: LATENCY_MS });
    const keys = world.relayers.slice(0, 4).map(({ privateKey }) => privateKey);
    const { api } = await serve({ RELAYER_PRIVATE_KEY: keys.join(',') });
    const startedAt = performance.now();
    await Promise.all(Array.from({ length: burns }, () => api.post(world.fabricate())));
    await until(async () => (await confirmedBy(api)) === burns, 'the burns to be confirmed');
    return { seconds: (performance.now() - startedAt) / 1000, answered: proxy.count(), refused: proxy.overLimit };
  });
}

/** The time to send a new burn while long-settled ones are searched for, on a node that allows 10 blocks of logs. */
export function besideSearches(burns) {
  return onStage(async ({ world, proxy, serve }) => {
    const old = Array.from({ length: burns }, () => world.fabricate());
    for (let at = 0; at < burns; at += 50) await world.outsider.callRouterForAll(old.slice(at, at + 50));
    await world.ethereum.mine(1000);
    const when = ({ params: [{ fromBlock, toBlock }] }) => toBlock - fromBlock >= 10;
    proxy.inject({
      method: 'eth_getLogs',
      when,
      answer: { error: { code: -32600, message: 'up to a 10 block range' } },
    });
    proxy.setPlan({ latencyMs: LATENCY_MS });
    const { api } = await serve();
    await Promise.all(old.map((burn) => api.post(burn)));
    await sleep(3000);

    const broadcast = proxy.inject({ method: 'eth_sendRawTransaction', times: 1 });
    const startedAt = performance.now();
    await api.post(world.fabricate());
    await broadcast.hit;
    const ms = performance.now() - startedAt;
    await until(async () => (await confirmedBy(api)) === burns + 1, 'the searches to end');
    return { ms, seconds: (performance.now() - startedAt) / 1000, logQueries: proxy.count('eth_getLogs') };
  });
}
