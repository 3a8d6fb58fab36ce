import { setTimeout as sleep } from 'node:timers/promises';
import { startFaultProxy } from '#dist/sandbox/fault-proxy/fault-proxy.js';
import { percentile, until } from '../relay/stage.js';
import { BLOCK_MS, checkRelayed, queueMessages } from './blocks.js';
import { onStage } from './stage.js';

const POLL_INTERVAL_MS = 200;

/** One message to a block, from the request to mine it until its relay reaches the destination's node. */
export function blockToBroadcast(blocks) {
  return onStage(async (stage) => {
    const { source, destination } = stage;
    const proxy = stage.keep(await startFaultProxy(destination.anvil.url, { countsOnly: true }), (part) =>
      part.close(),
    );
    const arrivals = new Map();
    const arrive = ({ params: [signed] }) => arrivals.set(signed, arrivals.get(signed) ?? performance.now());
    proxy.inject({ method: 'eth_sendRawTransaction', before: arrive });
    await stage.serve(proxy.url);

    const times = [];
    for (let block = 0; block < blocks; block++) {
      await queueMessages(stage, 1);
      const startedAt = performance.now();
      await Promise.all([source.anvil.mine(), destination.anvil.mine()]);
      await until(() => arrivals.size > block, 'a broadcast', 10_000);
      times.push([...arrivals.values()][block] - startedAt);
      // A little over the block time, so that the blocks fall evenly between the follower's polls.
      await sleep(Math.max(0, startedAt + BLOCK_MS + POLL_INTERVAL_MS / blocks - performance.now()));
    }
    await destination.anvil.mine();
    await checkRelayed(stage, blocks);
    return { median: percentile(times, 0.5), worst: Math.max(...times) };
  });
}
