import { expect, inject } from 'vitest';
import { ROUTE_OF } from '../../../sandbox/destination.js';
import { startFaultProxy } from '../../../sandbox/fault-proxy/fault-proxy.js';
import { randomHash } from '../../../sandbox/messages.js';
import { spawnService } from '../../../sandbox/service.js';
import { startWorld } from '../../../sandbox/world.js';
import { ADMIN_TOKEN, adminOf } from '../../support/admin.js';
import { Api } from '../../support/api.js';
import { configFile } from '../../support/chains.js';
import { createDatabase } from '../../support/database.js';
import { atEnd, onFailure } from '../../support/lifetime.js';
import { QUICK } from '../../support/rig.js';

/** A route of the sandbox's contract of this kind, which admits anyone. */
export const openRoute = (kind, chains = ['arbitrum'], keys = {}) => ({
  ...ROUTE_OF[kind],
  chains,
  allow: 'anyone',
  ...keys,
});

/** A world with these chains, each behind a fault proxy, and an empty database. All end with the test or the suite. */
export async function createRoutesRig(names = ['arbitrum']) {
  const [world, databaseUrl] = await Promise.all([startWorld(), createDatabase()]);
  atEnd(() => world.stop());
  const connect = async (name) => {
    const chain = await world.chain(name);
    const proxy = await startFaultProxy(chain.anvil.url, { gethPool: true });
    atEnd(() => proxy.close());
    const sent = (wallet = world.relayer) => chain.audit.transactionsFrom(wallet.address);
    /** A burn of 100 USDC to this chain that Iris knows. A hook counts its runs under the burn's `tag`. */
    function fabricate(kind, fields = {}) {
      const tag = randomHash();
      return { ...world.fabricate({ ...chain.burnTo(kind, tag), ...fields }), tag };
    }
    return [name, Object.assign(chain, { proxy, sent, fabricate })];
  };
  const chains = Object.fromEntries(await Promise.all(names.map(connect)));

  /** The variables of a service with these routes and only a key. `keys` adds to a chain's entry. */
  async function envFor(routes, { env = {}, keys = {}, clients = undefined } = {}) {
    const entryOf = (name) => ({
      chainId: chains[name].chainId,
      rpc: [chains[name].proxy.url],
      pollIntervalMs: 100,
      ...keys[name],
    });
    const file = { chains: Object.fromEntries(names.map((name) => [name, entryOf(name)])), cctp: { routes }, clients };
    const { RELAYER_PRIVATE_KEY, IRIS_API_URL } = world.env();
    const own = { RELAYER_PRIVATE_KEY, IRIS_API_URL, ADMIN_TOKEN, DATABASE_URL: databaseUrl };
    return { ...QUICK, ...own, CONFIG_FILE: await configFile(file), ...env };
  }

  const services = [];
  atEnd(() => Promise.all(services.map((service) => service.kill('SIGKILL'))));
  onFailure(() => console.error(services.at(-1)?.output().slice(-6000)));
  async function spawn(routes, options) {
    const service = await spawnService(await envFor(routes, options), { main: inject('bundle') });
    services.push(service);
    const api = new Api(service.url);
    return { service, api, admin: adminOf(api), lines: () => service.logs.map(({ msg }) => msg) };
  }

  async function start(routes, options?) {
    const started = await spawn(routes, options);
    await started.service.ready();
    return started;
  }

  return { world, databaseUrl, chains, envFor, spawn, start };
}

export async function startRoutesRig(routes, { chains, ...options } = {}) {
  const rig = await createRoutesRig(chains);
  return { ...rig, ...(await rig.start(routes, options)) };
}

/** Waits for a burn's job to be confirmed, and holds what it says against the one use of the nonce on chain. */
export async function expectDelivered(api, chain, burn, outcome) {
  await api.reaches(burn, 'confirmed');
  const arrivals = (await chain.arrivals()).filter(({ nonce }) => nonce === burn.nonce);
  expect(arrivals).toHaveLength(1);
  await expect
    .poll(async () => (await api.progress(burn)).transfers)
    .toContainEqual(expect.objectContaining({ outcome, destinationTxHash: arrivals[0].txHash, error: null }));
  return arrivals[0];
}
