import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { startPrivateCluster } from '#dist/infrastructure/postgres/cluster/private-cluster.js';
import { startFaultProxy } from '#dist/sandbox/fault-proxy/index.js';
import { freePort } from '#dist/sandbox/process.js';
import { startWorld } from '#dist/sandbox/world.js';
import { Fleet } from './fleet.js';
import { REPLICAS, SLOTS_IN_EPOCH } from './plan.js';

const BLOCK_MS = 500;

const SETTINGS = {
  POLL_CYCLE_INTERVAL_MS: '200',
  SUBMITTER_POLL_INTERVAL_MS: '200',
  REBROADCAST_AFTER_MS: '1000',
  FEE_BUMP_AFTER_MS: '1500',
  LEASE_TTL_MS: '2000',
  IRIS_RATE_LIMIT_PER_SECOND: '200',
  API_RATE_LIMIT_PER_SECOND: '0',
};

/** Starts every part, on loopback. `onEnd` is given what stops each, to be run last first. */
export async function startStage(onEnd) {
  const database = await startDatabase(onEnd);
  const world = await startWorld({ ethereum: { slotsInEpoch: SLOTS_IN_EPOCH } });
  onEnd(() => world.stop());
  const proxy = await startFaultProxy(world.ethereum.url, { gethPool: true, countsOnly: true });
  onEnd(() => proxy.close());
  const miner = await startMiner(world.ethereum, onEnd);

  const wallets = world.relayers.slice(0, 3);
  const fleet = new Fleet(REPLICAS, {
    ...world.env(),
    ...SETTINGS,
    ETHEREUM_RPC_URL: proxy.url,
    DATABASE_URL: database.url,
    RELAYER_PRIVATE_KEY: wallets.map(({ privateKey }) => privateKey).join(','),
  });
  onEnd(() => fleet.stop());
  return { database, world, miner, wallets, fleet };
}

async function startDatabase(onEnd) {
  const folder = await mkdtemp(join(tmpdir(), 'xrelay-chaos-'));
  onEnd(() => rm(folder, { recursive: true, force: true, maxRetries: 5 }));
  const port = await freePort();
  let cluster = await startPrivateCluster(folder, { port });
  onEnd(() => cluster.stop());
  return {
    url: cluster.url,
    async restart(downMs) {
      await cluster.stop();
      await sleep(downMs);
      cluster = await startPrivateCluster(folder, { port });
    },
    async query(text) {
      const client = new pg.Client({ connectionString: cluster.url });
      await client.connect();
      return (await client.query(text).finally(() => client.end())).rows;
    },
  };
}

/** Blocks and reorgs take turns here, since anvil's own miner could run in the middle of a reorg. */
async function startMiner(chain, onEnd) {
  await chain.setAutomine(false);
  // So that no reorg reaches the deployment.
  await chain.finalize();
  let last = Promise.resolve();
  let mining = true;
  const inTurn = (step) => (last = last.then(step));
  const loop = (async () => {
    while (mining) await Promise.all([inTurn(() => chain.mine()), sleep(BLOCK_MS)]);
  })();
  const stop = () => {
    mining = false;
    return loop;
  };
  onEnd(stop);
  return { stop, reorg: (depth) => inTurn(() => chain.reorg(depth)) };
}
