import { setTimeout as sleep } from 'node:timers/promises';
import { onStage, percentile } from './stage.js';

/** From the start of a POST to its transaction's arrival at the node, one at a time, with every default. */
export function postToBroadcast(samples) {
  return onStage(async ({ world, proxy, serve }) => {
    const { api } = await serve();
    const times = [];
    for (let sample = 0; sample < samples; sample++) {
      const burn = world.fabricate();
      const isOurs = ({ params }) => params[0].includes(burn.nonce.slice(2));
      const broadcast = proxy.inject({ method: 'eth_sendRawTransaction', when: isOurs, times: 1 });
      const startedAt = performance.now();
      await api.post(burn);
      await Promise.race([broadcast.hit, sleep(10_000, undefined, { ref: false })]);
      times.push(performance.now() - startedAt);
      // Out of step with the blocks and with the service's ticks.
      await sleep(310);
    }
    return { median: percentile(times, 0.5), p95: percentile(times, 0.95) };
  });
}
