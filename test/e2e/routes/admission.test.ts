import { describe, expect, test } from 'vitest';
import { ACCOUNTS, CONTRACTS } from '../../../sandbox/addresses.js';
import { randomHash } from '../../../sandbox/messages.js';
import { junkJobs, pruneDisplaced } from '../../../src/infrastructure/postgres/cctp/junk-jobs.js';
import { openDatabase, sql } from '../../support/database.js';
import { afterMore } from '../../support/rig.js';
import { createRoutesRig, expectDelivered, openRoute, startRoutesRig } from './support.js';

const listing = (...senders) => ({ payouts: openRoute('mint', ['arbitrum'], { allow: { senders } }) });
const STRANGERS = { messageSender: ACCOUNTS.outsider };

describe('a burn that no list admits', () => {
  test('costs no call, hides behind an admitted one, and is relayed once an operator or a list admits it', async () => {
    const { world, chains, start, api, admin, service } = await startRoutesRig(listing(ACCOUNTS.user));
    const { arbitrum } = chains;
    arbitrum.proxy.clearRecords();
    const [released, listedLater] = [0, 1].map(() => arbitrum.fabricate('mint', STRANGERS));
    for (const burn of [released, listedLater]) await api.post(burn);
    for (const burn of [released, listedLater]) await api.waitsFor(burn, 'not_allowed');
    const unknown = { sourceDomain: 6, txHash: randomHash() };
    await api.post(unknown);
    await afterMore(5, () => world.iris.requests.length);
    expect(arbitrum.proxy.count()).toBe(0);

    const ours = arbitrum.fabricate('mint', { publish: false });
    const beside = arbitrum.fabricate('mint', { ...STRANGERS, publish: false, txHash: ours.txHash });
    world.iris.publish(6, ours.txHash, [beside.entry, ours.entry]);
    await api.relay(ours);
    expect((await api.progress(ours)).transfers).toMatchObject([{ sender: ACCOUNTS.user }]);
    expect((await admin.read('overview')).waitingByRoute).toMatchObject([
      { route: 'payouts', code: 'not_allowed', transfers: 2 },
    ]);
    await admin.post(`jobs/${released.txHash}/release`);
    await expectDelivered(api, arbitrum, released, 'minted');
    expect(await arbitrum.sent()).toHaveLength(2);

    await service.stop();
    const again = await start(listing(ACCOUNTS.user, ACCOUNTS.outsider));
    await expect.poll(() => arbitrum.sent()).toHaveLength(4);
    for (const burn of [listedLater, beside]) await expectDelivered(again.api, arbitrum, burn, 'minted');
    const { events } = await again.admin.read(`jobs/${ours.txHash}`);
    expect(events.map(({ type }) => type)).not.toContain('relay.reorged');
  });

  test('gives its place to a new job, and is pruned like junk', async () => {
    const { chains, api, databaseUrl } = await startRoutesRig(listing(ACCOUNTS.user), { env: { MAX_OPEN_JOBS: '2' } });
    const { arbitrum } = chains;
    const [first, second] = [0, 1].map(() => arbitrum.fabricate('mint', STRANGERS));
    for (const burn of [first, second]) {
      await api.post(burn);
      await api.waitsFor(burn, 'not_allowed');
    }
    const ours = arbitrum.fabricate('mint');
    await api.relay(ours);
    expect(await api.job(first)).toMatchObject({ status: 'failed', error: 'displaced' });

    const { manager } = await openDatabase(databaseUrl);
    expect(await pruneDisplaced(manager, 0, 10)).toBe(1);
    expect(await junkJobs(manager).prune(Date.now() + 60_000, 10)).toBe(1);
    const left = await sql(
      databaseUrl,
      'SELECT (SELECT count(*) FROM cctp_transfer) AS transfers, count(*) AS parties FROM cctp_job_party',
    );
    expect(left).toEqual([{ transfers: '1', parties: '2' }]);
    expect(await api.counts()).toMatchObject({ attested: 0, failed: 0, confirmed: 1 });
  });
});

test("each chain has its own budget and fee cap, and a route's delay gives others the first go", async () => {
  const routes = {
    slow: openRoute('mint', ['avalanche'], { delayMs: 600_000, allow: { senders: [ACCOUNTS.outsider] } }),
    payouts: openRoute('mint', ['arbitrum', 'polygon', 'avalanche']),
  };
  const keys = {
    arbitrum: { sending: { dailyBudget: '0.00001' } },
    polygon: { sending: { maxFeePerGasGwei: '0.000001' } },
  };
  const { chains, api, admin } = await startRoutesRig(routes, { chains: ['arbitrum', 'polygon', 'avalanche'], keys });
  const { arbitrum, polygon, avalanche } = chains;
  const [poor, dear, fine] = [arbitrum, polygon, avalanche].map((chain) => chain.fabricate('mint'));
  const delayed = avalanche.fabricate('mint', STRANGERS);
  for (const burn of [poor, dear, delayed, fine]) await api.post(burn);
  await api.waitsFor(poor, 'budget');
  await api.waitsFor(dear, 'fee_cap');
  await api.waitsFor(delayed, 'forwarding');
  await expectDelivered(api, avalanche, fine, 'minted');
  await avalanche.deliverAsOutsider(delayed, 'mint');
  await expectDelivered(api, avalanche, delayed, 'minted');
  expect(await Promise.all([arbitrum, polygon, avalanche].map(async (chain) => (await chain.sent()).length))).toEqual([
    0, 0, 1,
  ]);

  await admin.post(`jobs/${poor.txHash}/release`);
  await expectDelivered(api, arbitrum, poor, 'minted');
});

test('a route discovers only what its lists admit, and a chain that nothing subscribes to is not polled', async () => {
  const { world, chains, start } = await createRoutesRig(['base', 'arbitrum']);
  const { arbitrum } = chains;
  const payouts = openRoute('mint', ['arbitrum'], { allow: { recipients: [ACCOUNTS.payee] }, discover: true });
  const { api, admin } = await start({ payouts, vault: openRoute('wrapper') }, { keys: { base: { startBlock: 0 } } });
  arbitrum.proxy.clearRecords();
  const unlisted = await world.burn({ ...arbitrum.burnTo('mint'), mintRecipient: ACCOUNTS.outsider });
  const undiscovered = await world.burn(arbitrum.burnTo('wrapper'));
  await afterMore(10, () => chains.base.proxy.count());
  expect(arbitrum.proxy.count()).toBe(0);
  expect((await api.request('/chains')).body.items).toMatchObject([{ name: 'base', lanes: ['cctp'] }]);

  // The burn's log names its sender, so a search finds the job while Iris says nothing of it.
  world.iris.attestationDelayMs = Infinity;
  const listed = await world.burn(arbitrum.burnTo('mint'));
  await expect
    .poll(async () => (await admin.read(`jobs?q=${ACCOUNTS.user}`)).items)
    .toMatchObject([{ txHash: listed.txHash, amount: null }]);
  world.iris.attestationDelayMs = 0;
  await expectDelivered(api, arbitrum, listed, 'minted');
  for (const burn of [unlisted, undiscovered]) expect(await api.job(burn)).toEqual({ error: 'Job not found' });
});

describe('when the routes change', () => {
  test('a transfer whose route was removed waits and loses nothing, and a post looks for a new route', async () => {
    const [payouts, vault, hooks] = ['mint', 'wrapper', 'hook-wrapper'].map((kind) => openRoute(kind));
    const { world, chains, start, ...first } = await startRoutesRig({ payouts, vault });
    const { arbitrum } = chains;
    const paid = arbitrum.fabricate('mint', { publish: false });
    const beside = arbitrum.fabricate('hook-wrapper', { publish: false, txHash: paid.txHash });
    world.iris.publish(6, paid.txHash, [paid.entry, beside.entry]);
    await first.api.relay(paid);
    const unrouted = arbitrum.fabricate('hook-wrapper');
    await first.api.post(unrouted);
    await first.api.reaches(unrouted, 'failed');
    expect((await first.api.post(unrouted)).body.status).toBe('failed');
    await first.admin.post('pause');
    const orphans = ['mint', 'wrapper'].map((kind) => arbitrum.fabricate(kind));
    for (const burn of orphans) await first.api.post(burn);
    for (const burn of orphans) await first.api.waitsFor(burn, 'paused');
    await first.service.stop();

    const second = await start({ hooks, others: listing(ACCOUNTS.outsider).payouts });
    await second.admin.post('resume');
    for (const burn of [unrouted, paid]) await second.api.post(burn);
    await expect.poll(() => arbitrum.sent()).toHaveLength(3);
    for (const burn of [unrouted, beside]) await expectDelivered(second.api, arbitrum, burn, 'executed');
    for (const burn of orphans) await second.api.waitsFor(burn, 'route_removed');
    await second.service.stop();

    const { api } = await start({ payouts, renamed: vault });
    await expectDelivered(api, arbitrum, orphans[0], 'minted');
    await expectDelivered(api, arbitrum, orphans[1], 'executed');
    expect(await arbitrum.sent()).toHaveLength(5);
  });

  test('a queued try is taken back when its sender leaves the list', async () => {
    const { chains, start, ...first } = await startRoutesRig({ payouts: openRoute('mint') });
    const { arbitrum } = chains;
    await first.admin.post('pause');
    const [ours, strangers] = [arbitrum.fabricate('mint'), arbitrum.fabricate('mint', STRANGERS)];
    for (const burn of [ours, strangers]) await first.api.post(burn);
    for (const burn of [ours, strangers]) await first.api.waitsFor(burn, 'paused');
    await first.service.stop();

    const { api, admin } = await start(listing(ACCOUNTS.user));
    await admin.post('resume');
    await expectDelivered(api, arbitrum, ours, 'minted');
    await api.waitsFor(strangers, 'not_allowed');
    expect(await arbitrum.sent()).toHaveLength(1);
  });

  test('discovery finds the other burn of a finished job once a route takes it', async () => {
    const { world, chains, start } = await createRoutesRig(['base', 'arbitrum']);
    const { arbitrum } = chains;
    const [payouts, vault] = ['mint', 'wrapper'].map((kind) => openRoute(kind, ['arbitrum'], { discover: true }));
    const options = { keys: { base: { startBlock: 0 } } };
    const [paid, later] = await world.burnMany([arbitrum.burnTo('mint'), arbitrum.burnTo('wrapper')]);
    await chains.base.anvil.mine(70);
    const first = await start({ payouts }, options);
    await expectDelivered(first.api, arbitrum, paid, 'minted');
    await first.service.stop();

    const { api } = await start({ payouts, vault }, options);
    await expect.poll(() => arbitrum.sent()).toHaveLength(2);
    await expectDelivered(api, arbitrum, later, 'executed');
  });

  test("two replicas with different routes each get their own route's burns", async () => {
    const { chains, start, api } = await startRoutesRig({ payouts: openRoute('mint') });
    const { arbitrum } = chains;
    await api.relay(arbitrum.fabricate('mint'));
    const newer = await start({ vault: openRoute('wrapper') });
    await api.relay(arbitrum.fabricate('mint'));
    const burn = arbitrum.fabricate('wrapper');
    await newer.api.post(burn);
    await expectDelivered(newer.api, arbitrum, burn, 'executed');
  });
});

describe('the start', () => {
  async function refusalOf(rig, routes, options?) {
    const { service } = await rig.spawn(routes, options);
    expect(await service.exited).toBe(1);
    return service.output();
  }

  test('is refused, with the line of the route, for what is wrong on chain', async () => {
    const rig = await createRoutesRig(['arbitrum', 'polygon', 'avalanche']);
    await rig.chains.avalanche.admin.setLocalDomain(6);
    const output = await refusalOf(rig, {
      empty: openRoute('hook-wrapper', ['arbitrum'], { contract: ACCOUNTS.operator }),
      misnamed: openRoute('wrapper', ['polygon'], { function: 'execute(bytes,bytes)' }),
      payouts: openRoute('mint', ['avalanche']),
    });
    expect(output).toMatch(/xrelay.yaml:\d+: cctp.routes.empty: the contract 0x1+ has no code on arbitrum/);
    expect(output).toMatch(/xrelay.yaml:\d+: cctp.routes.misnamed: .* has no function with the selector 0x1f6a1eb9/);
    expect(output).toContain(`${CONTRACTS.transmitter} on avalanche has localDomain 6, but the chain's domain is 1`);
  });

  test('goes on with a node that is down, and then sends nothing to a transmitter of another domain', async () => {
    const { chains, start } = await createRoutesRig();
    const { arbitrum } = chains;
    await arbitrum.admin.setLocalDomain(6);
    await arbitrum.proxy.down();
    const { api } = await start({ payouts: openRoute('mint') });
    await arbitrum.proxy.up();
    const burn = arbitrum.fabricate('mint');
    await api.post(burn);
    const detail = expect.stringContaining('localDomain 6');
    await expect.poll(() => api.progress(burn)).toMatchObject({ waitingFor: { code: 'node_unavailable', detail } });
    await arbitrum.admin.setLocalDomain(3);
    await expectDelivered(api, arbitrum, burn, 'minted');
  });

  test('is refused while a replica of version 0.1.0 asks for leases, even one that gets none', async () => {
    const rig = await createRoutesRig();
    const routes = { payouts: openRoute('mint') };
    await openDatabase(rig.databaseUrl);
    // This is that version's own statement, here from a replica that never wins.
    const ask = (holder) =>
      sql(
        rig.databaseUrl,
        `INSERT INTO lease (name, holder, expires_at) VALUES ('cctp:webhooks', $1, now() + interval '1 hour')
         ON CONFLICT (name) DO UPDATE SET holder = excluded.holder, expires_at = excluded.expires_at
         WHERE lease.holder = excluded.holder OR lease.expires_at <= now()`,
        [holder],
      );
    await ask('another');
    const asking = setInterval(() => void ask('standby'), 200);
    const output = await refusalOf(rig, routes).finally(() => clearInterval(asking));
    expect(output).toContain('A replica of version 0.1.0 is at work');
    const { api } = await rig.start(routes);
    await api.relay(rig.chains.arbitrum.fabricate('mint'));
  });
});
