import { startFaultProxy } from '#dist/sandbox/fault-proxy/fault-proxy.js';
import { startWorld } from '#dist/sandbox/world.js';
import { startDatabase } from '../database.js';
import { Fleet } from '../fleet.js';
import { startMiner } from '../miner.js';
import { REPLICAS, SLOTS_IN_EPOCH } from '../plan.js';

/** Starts every part, on loopback. `onEnd` is given what stops each, to be run last first. */
export async function startStage(onEnd) {
  const database = await startDatabase(onEnd);
  const world = await startWorld({ ethereum: { slotsInEpoch: SLOTS_IN_EPOCH } });
  onEnd(() => world.stop());
  const proxy = await startFaultProxy(world.ethereum.url, { gethPool: true, countsOnly: true });
  onEnd(() => proxy.close());
  const miner = await startMiner([world.ethereum], () => world.ethereum.mine(), onEnd);

  const wallets = world.relayers.slice(0, 3);
  const fleet = new Fleet(REPLICAS, {
    ...world.env(),
    ETHEREUM_RPC_URL: proxy.url,
    DATABASE_URL: database.url,
    RELAYER_PRIVATE_KEY: wallets.map(({ privateKey }) => privateKey).join(','),
  });
  onEnd(() => fleet.stop());
  const reorg = ({ depth }) => miner.inTurn(() => world.ethereum.reorg(depth));
  return { database, world, miner, reorg, wallets, fleet, burns: [] };
}
