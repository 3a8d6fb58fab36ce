import { expect, onTestFinished, test } from 'vitest';
import { ACCOUNTS } from '../../../sandbox/addresses.js';
import { freePort } from '../../../sandbox/process.js';
import { startWorld } from '../../../sandbox/world.js';
import { scrape } from '../../support/admin.js';
import { configFile, startFollowing } from '../../support/chains.js';
import { createRig } from '../../support/rig.js';
import {
  bury,
  expectIndexed,
  fileOf,
  indexedEvents,
  messageRows,
  reachesHead,
  refusal,
  reorgsOf,
  startChains,
} from './support.js';

async function oldAndRecent(chain) {
  const old = await chain.dispatch(77);
  await bury(chain);
  return { old, recent: await chain.dispatch(77) };
}

test('a restart fills in an added contract and a lowered start, mends a missed reorg, and prunes old ones', async () => {
  const chains = await startChains({ added: oldAndRecent, lowered: oldAndRecent, forked: oldAndRecent });
  const { added, lowered, forked } = chains;
  const { domain, mailbox } = added.entry.hyperlane;
  const startBlock = (await lowered.anvil.blockNumber()) + 1;
  const first = await startFollowing({
    chains: {
      added: { ...added.entry, hyperlane: { domain, mailbox } },
      lowered: { ...lowered.entry, startBlock },
      forked: forked.entry,
    },
  });
  const { query } = first;
  await lowered.dispatch(77);
  await expectIndexed(first, forked);
  await forked.anvil.reorg(1);
  const lost = await forked.dispatch(77, '0x02');
  for (const chain of Object.values(chains)) await reachesHead(first, chain);
  expect(await messageRows(query, added.old)).toMatchObject([{ num_payments: '0' }]);
  expect(await indexedEvents(query, lowered)).toHaveLength(3);
  await first.service.stop();

  expect(await query(`UPDATE chain_reorg SET detected_at = now() - interval '8 days' RETURNING 1`)).toHaveLength(1);
  await forked.anvil.reorg(1);
  await forked.dispatch(77, '0x03');
  // So long a stop that the tip leaps, and leaves this one to history.
  await bury(forked);
  await forked.dispatch(77, '0x04');
  await bury(forked);
  const next = await startFollowing(fileOf(chains), { DATABASE_URL: first.databaseUrl, REORG_RETENTION_DAYS: '7' });
  for (const chain of Object.values(chains)) await expectIndexed(next, chain);
  for (const message of [added.old, added.recent, lowered.old, lowered.recent]) {
    expect(await messageRows(query, message)).toMatchObject([{ num_payments: '1' }]);
  }
  await expect.poll(() => reorgsOf(next.api, forked)).toMatchObject([{ fromBlock: Number(lost.receipt.blockNumber) }]);
  for (const table of ['orphaned_event', 'reorg_affected_message']) {
    const sql = `SELECT DISTINCT '0x' || encode(msg_id, 'hex') AS id FROM hyperlane_raw.${table} WHERE msg_id IS NOT NULL`;
    expect(await query(sql)).toEqual([{ id: lost.id }]);
  }
});

test('two replicas take a chain each, and one takes both when the other dies', async () => {
  const chains = await startChains({ a: () => ({}), b: () => ({}) });
  const one = await startFollowing(fileOf(chains));
  const two = await startFollowing(fileOf(chains), { DATABASE_URL: one.databaseUrl });
  const HOLDERS = `SELECT DISTINCT holder FROM lease WHERE name LIKE 'follower:%' AND expires_at > now()`;
  await expect.poll(() => one.query(HOLDERS)).toHaveLength(2);

  for (const chain of Object.values(chains)) {
    await chain.dispatch(77);
    await chain.dispatch(77);
    await expectIndexed(one, chain);
    await chain.anvil.reorg(1);
    await expectIndexed(one, chain);
  }
  // A replica counts only the reorgs that it mended itself.
  const mendedBy = async ({ service }) =>
    Object.entries(await scrape(service.url)).filter(
      ([name, n]) => name.startsWith('indexer_reorg_events_total') && n > 0,
    ).length;
  await expect.poll(() => Promise.all([one, two].map(mendedBy))).toEqual([1, 1]);

  await one.service.kill();
  for (const chain of Object.values(chains)) {
    await chain.dispatch(77);
    await expectIndexed(two, chain);
  }
});

test("a burn to the router is relayed with no POST, from history or the tip, and another's burn is not", async () => {
  const rig = await createRig();
  const { world } = rig;
  const anvil = await world.source();
  const old = await world.burn();
  await bury({ anvil });
  const chainId = Number(await anvil.rpc('eth_chainId'));
  const base = { chainId, rpc: [anvil.url], startBlock: 0, pollIntervalMs: 50, cctp: { domain: old.sourceDomain } };
  const { api } = await rig.start({ CONFIG_FILE: await configFile({ chains: { base } }) });

  const others = [await world.burn({ mintRecipient: ACCOUNTS.user }), await world.burn({ destinationDomain: 3 })];
  const fresh = await world.burn();
  for (const burn of [old, fresh]) await api.reaches(burn, { status: 'confirmed', outcome: 'forwarded' });
  await rig.expectRelayedOnce([old, fresh]);
  for (const { txHash } of others) expect((await api.request(`/relay/${txHash}`)).status).toBe(404);
});

test('a replica that cannot reach a chain leaves it to one that can', async () => {
  const chains = await startChains({ a: () => ({}), b: () => ({}) });
  const unreachable = [`http://127.0.0.1:${await freePort()}`];
  const cutOff = await startFollowing({
    chains: { a: { ...chains.a.entry, rpc: unreachable }, b: { ...chains.b.entry, rpc: unreachable } },
  });
  const well = await startFollowing(fileOf(chains), { DATABASE_URL: cutOff.databaseUrl });
  for (const chain of Object.values(chains)) {
    await chain.dispatch(77);
    await expectIndexed(well, chain);
  }
});

test('a lane that was off during a reorg takes back its orphaned rows, on a node with no index of old transactions', async () => {
  const { chain, refusing } = await startChains({ chain: oldAndRecent, refusing: oldAndRecent });
  const method = ['eth_getTransactionReceipt', 'eth_getTransactionByHash'];
  const unindexed = chain.proxy.inject({ method, answer: { result: null } });
  refusing.proxy.inject({ method: 'eth_getLogs', answer: refusal('eth_getLogs is not in your plan') });
  const file = {
    chains: { chain: chain.entry, refusing: { ...refusing.entry, rpc: [refusing.proxy.url, refusing.anvil.url] } },
  };
  const first = await startFollowing(file);
  for (const each of [chain, refusing]) await expectIndexed(first, each);
  expect(unindexed.hits).toBeGreaterThan(0);
  expect(refusing.proxy.count('eth_getLogs')).toBeGreaterThan(0);
  await first.service.stop();

  const env = { DATABASE_URL: first.databaseUrl };
  await chain.anvil.reorg(1);
  // A chain is followed only while some lane reads it, so CCTP's discovery takes the place of the lane that is off.
  const world = await startWorld();
  onTestFinished(() => world.stop());
  const off = await startFollowing(
    { chains: { ...file.chains, chain: { ...chain.entry, hyperlane: undefined, cctp: { domain: 6 } } } },
    { ...env, ...world.env() },
  );
  await expect.poll(() => reorgsOf(off.api, chain)).toHaveLength(1);
  await off.service.stop();
  expect(await messageRows(first.query, chain.recent)).toHaveLength(1);

  const back = await startFollowing(file, env);
  await expectIndexed(back, chain);
  expect(await messageRows(first.query, chain.recent)).toEqual([]);
});
