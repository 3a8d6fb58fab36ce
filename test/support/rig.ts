import { expect, inject, onTestFailed, onTestFinished } from 'vitest';
import { startFaultProxy } from '../../sandbox/fault-proxy/fault-proxy.js';
import { spawnService } from '../../sandbox/service.js';
import { startWorld, type WorldOptions } from '../../sandbox/world.js';
import { Api } from './api.js';
import { createDatabase } from './database.js';

/** A shorter interval makes the suite slower, because idle passes then take most of a small machine. */
export const INTERVAL_MS = 100;

export const QUICK = {
  POLL_CYCLE_INTERVAL_MS: String(INTERVAL_MS),
  SUBMITTER_POLL_INTERVAL_MS: String(INTERVAL_MS),
  REBROADCAST_AFTER_MS: '300',
  LEASE_TTL_MS: '2000',
  API_RATE_LIMIT_PER_SECOND: '0',
};

interface RigOptions extends WorldOptions {
  /** False leaves the pool's rules to the node. */
  gethPool?: boolean;
  /** Every service of the rig gets these variables. */
  env?: Record<string, string>;
}

/** A world, an empty database, and a fault proxy with geth's pool rules before the node. All end with the test. */
export async function createRig(options: RigOptions = {}) {
  const [world, databaseUrl] = await Promise.all([startWorld(options), createDatabase()]);
  onTestFinished(() => world.stop());
  const proxy = await startFaultProxy(world.ethereum.url, { gethPool: options.gethPool ?? true });
  onTestFinished(() => proxy.close());

  /** The built service, not waited for. An undefined value unsets a variable. */
  async function spawn(env = {}, serviceOptions = {}) {
    const defaults = { ...world.env(), ...QUICK, ETHEREUM_RPC_URL: proxy.url, DATABASE_URL: databaseUrl };
    const service = await spawnService(
      { ...defaults, ...options.env, ...env },
      { main: inject('bundle'), ...serviceOptions },
    );
    onTestFinished(() => service.kill('SIGKILL'));
    onTestFailed(() => console.error(service.output().slice(-8000)));
    const lines = () => service.logs.map(({ msg }) => msg);
    return { service, api: new Api(service.url), lines };
  }

  async function start(env = {}, serviceOptions = {}) {
    const started = await spawn(env, serviceOptions);
    await started.service.ready();
    return started;
  }

  /** The mined transactions of the default relayer key. */
  const sent = () => world.audit.transactionsFrom(world.relayer.address);

  /** Judges by the chain: these transfers and no others were settled, by one transaction of ours each. */
  async function expectRelayedOnce(transfers, wallets = [world.relayer]) {
    const settlements = await world.audit.settlements();
    expect(settlements.map(({ nonce }) => nonce).sort()).toEqual(transfers.map(({ nonce }) => nonce).sort());
    const mined = (await Promise.all(wallets.map(({ address }) => world.audit.transactionsFrom(address)))).flat();
    const calls = mined.filter(({ data }) => data !== '0x');
    expect(calls.map(({ hash }) => hash).sort()).toEqual(settlements.map(({ txHash }) => txHash).sort());
    return settlements;
  }

  return { world, proxy, databaseUrl, spawn, start, sent, expectRelayedOnce };
}

/** A rig with one service running. */
export async function startRig(env = {}, options: RigOptions = {}) {
  const rig = await createRig(options);
  return { ...rig, ...(await rig.start(env)) };
}

/** Waits for a count to grow by `more`, which shows that time has passed for the service and not only for the test. */
export async function afterMore(more, count) {
  const target = count() + more;
  await expect.poll(count).toBeGreaterThanOrEqual(target);
}
