import { setTimeout as sleep } from 'node:timers/promises';

const BLOCK_MS = 500;

/** Blocks and other steps take turns here, since anvil's own miner could run in the middle of a reorg. */
export async function startMiner(anvils, mine, onEnd) {
  for (const anvil of anvils) {
    await anvil.setAutomine(false);
    // So that no reorg reaches the deployment.
    await anvil.finalize();
  }
  let last = Promise.resolve();
  let mining = true;
  const inTurn = (step) => (last = last.then(step));
  const loop = (async () => {
    while (mining) await Promise.all([inTurn(mine), sleep(BLOCK_MS)]);
  })();
  // Every later turn fails with it, and so does `stop`.
  const ended = loop.catch(() => undefined);
  onEnd(() => ((mining = false), ended));
  return { inTurn, stop: () => ((mining = false), loop) };
}
