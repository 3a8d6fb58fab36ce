import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { startFaultProxy } from '#dist/sandbox/fault-proxy/fault-proxy.js';
import { startWorld } from '#dist/sandbox/world.js';
import { startDatabase } from '../database.js';
import { Fleet } from '../fleet.js';
import { startMiner } from '../miner.js';
import { REPLICAS, RPC_PLAN, SLOTS_IN_EPOCH } from '../plan.js';
import { DESTINATIONS, ROUTES } from './load.js';

const ANVIL = { slotsInEpoch: SLOTS_IN_EPOCH };

async function startProxy({ anvil }, onEnd) {
  const proxy = await startFaultProxy(anvil.url, { gethPool: true, countsOnly: true });
  onEnd(() => proxy.close());
  proxy.setPlan(RPC_PLAN);
  return proxy;
}

/** Starts every part, on loopback. `onEnd` is given what stops each, to be run last first. */
export async function startStage(onEnd) {
  const database = await startDatabase(onEnd);
  const world = await startWorld({ ethereum: ANVIL });
  onEnd(() => world.stop());
  const wallets = world.relayers.slice(0, 3);
  const chains = await Promise.all(DESTINATIONS.map((name) => world.chain(name, ANVIL)));
  // Only its owner may call a hook wrapper, and that is another wallet on each chain.
  await Promise.all(chains.map(({ admin }, at) => admin.setHookWrapperOwner(wallets[at % wallets.length].address)));
  const proxies = await Promise.all(chains.map((chain) => startProxy(chain, onEnd)));
  const anvils = chains.map(({ anvil }) => anvil);
  const miner = await startMiner(anvils, () => Promise.all(anvils.map((anvil) => anvil.mine())), onEnd);

  const CONFIG_FILE = join(database.folder, 'xrelay.yaml');
  const entries = chains.map(({ name, chainId }, at) => [name, { chainId, rpc: proxies[at].url }]);
  await writeFile(CONFIG_FILE, JSON.stringify({ chains: Object.fromEntries(entries), cctp: { routes: ROUTES } }));
  const fleet = new Fleet(REPLICAS, {
    ...world.env(),
    CONFIG_FILE,
    ETHEREUM_RPC_URL: proxies[DESTINATIONS.indexOf('ethereum')].url,
    DATABASE_URL: database.url,
    RELAYER_PRIVATE_KEY: wallets.map(({ privateKey }) => privateKey).join(','),
  });
  onEnd(() => fleet.stop());
  const reorg = ({ chain, depth }) => miner.inTurn(() => anvils[chain].reorg(depth));
  return { database, world, chains, miner, reorg, wallets, fleet, proxies, burns: [] };
}
