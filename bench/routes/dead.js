import { timeRelay } from '../relay/latency.js';
import { peakMemory, percentile, until } from '../relay/stage.js';
import { jobsOf, onStage } from './stage.js';

const BACKLOG = 500;
/** The first relays of a process are slow, and would flatter the figure that is taken later. */
const WARM_UP = 5;

/** Times relays to a healthy chain, first alone and then beside a chain that has a backlog and a node that hangs. */
export function besideDeadChain(samples) {
  return onStage(['ethereum', 'arbitrum'], async ({ world, chains, proxyTo, serve, burnTo }) => {
    const [healthy, dead] = chains;
    const proxies = await Promise.all(chains.map(proxyTo));
    const [proxy, deadProxy] = proxies;
    const { service, api } = await serve(
      chains.map(({ name, chainId }, at) => ({ name, chainId, rpc: proxies[at].url })),
    );
    async function time(count) {
      const times = [];
      while (times.length < count) times.push(await timeRelay({ world, proxy }, api, healthy.burnTo('mint')));
      return { median: percentile(times, 0.5), p95: percentile(times, 0.95) };
    }
    await time(WARM_UP);
    const alone = await time(samples);

    // The node hangs once it has a transaction, so that the sender is left with work in flight as well as a queue.
    await api.post(burnTo(dead));
    await until(() => deadProxy.count('eth_sendRawTransaction') > 0, 'the first relay to the other chain', 30_000);
    const hang = deadProxy.inject({ answer: 'hang' });
    await Promise.all(Array.from({ length: BACKLOG }, () => api.post(burnTo(dead))));
    await until(async () => (await jobsOf(api)).attested >= BACKLOG, 'the backlog to be attested', 30_000);
    const beside = await time(samples);
    if (hang.hits === 0) throw new Error('No call reached the node that hangs');
    return { alone, beside, backlog: BACKLOG, hungCalls: hang.hits, memory: await peakMemory(service.pid) };
  });
}
