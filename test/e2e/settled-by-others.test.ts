import { execFile } from 'node:child_process';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { ACCOUNTS, ROUTER_VARIANTS, UNREGISTERED_REMOTE_DOMAIN } from '../../sandbox/addresses.js';
import { routerCall } from '../../sandbox/contracts.js';
import { findBinaries } from '../../src/infrastructure/postgres/cluster/binaries.js';
import { createDatabase, tempFolder } from '../support/database.js';
import { createRig, startRig } from '../support/rig.js';

const postgresTool = (name, ...args) => promisify(execFile)(join(dirname(findBinaries().postgres), name), args);

describe('a transfer that someone else settles', () => {
  test.for(ROUTER_VARIANTS)(
    'is confirmed with their transaction and its own outcome on the %s router',
    async (router) => {
      const { world, api, proxy } = await startRig({}, { router });
      const burns = [
        world.fabricate(),
        world.fabricate({ forward: { remoteDomain: UNREGISTERED_REMOTE_DOMAIN } }),
        world.fabricate({ hookData: '0x' }),
      ];
      const { transactionHash } = await world.outsider.callRouterForAll(burns);
      for (const [index, outcome] of ['forwarded', 'fallback', 'operator_routed'].entries()) {
        expect(await api.relay(burns[index])).toMatchObject({
          outcome,
          ethTxHash: transactionHash,
          error: null,
          submittedAt: null,
        });
      }
      expect(await api.progress(burns[0])).toMatchObject({ waitingFor: null, transfers: [{ finalized: false }] });
      await world.ethereum.finalize();
      await expect.poll(() => api.progress(burns[0])).toMatchObject({ transfers: [{ finalized: true }] });
      expect(proxy.transactions).toEqual([]);
    },
  );

  test('is relayed by us when their transaction is reorged out, but not when the node only lags', async () => {
    const { world, api, proxy, expectRelayedOnce } = await startRig();
    const burn = world.fabricate();
    const theirs = await world.outsider.callRouter(burn);
    await api.relay(burn);

    proxy.setView({ lagBlocks: 1 });
    const looks = proxy.count('eth_blockNumber');
    await expect.poll(() => proxy.count('eth_blockNumber')).toBeGreaterThan(looks + 3);
    expect(await api.job(burn)).toMatchObject({ status: 'confirmed', ethTxHash: theirs.transactionHash });
    proxy.setView({});

    await world.ethereum.reorg(1);
    await api.reaches(burn, { status: 'confirmed', submittedAt: expect.any(String) });
    const [{ txHash }] = await expectRelayedOnce([burn]);
    expect(await api.job(burn)).toMatchObject({ ethTxHash: txHash, outcome: 'forwarded' });
  });

  test('is confirmed with theirs when it beats ours into the block, at no cost in retries', async () => {
    const { world, api, sent } = await startRig({ MAX_RETRIES: '1' });
    await world.ethereum.setAutomine(false);
    const burn = world.fabricate();
    await api.post(burn);
    await expect.poll(() => world.ethereum.pendingCount()).toBe(1);
    const outbid = { from: ACCOUNTS.outsider, gas: 500_000, tip: 100n * 10n ** 9n };
    const theirs = await world.ethereum.transact({ ...outbid, ...routerCall(burn.router, burn) });
    await api.reaches(burn, {
      status: 'confirmed',
      outcome: 'forwarded',
      ethTxHash: theirs.transactionHash,
      error: null,
    });
    expect(await sent()).toMatchObject([{ status: 'reverted' }]);
  });

  test('is confirmed with no hash or outcome when the node will not search, and completed when it will', async () => {
    const { world, api, proxy } = await startRig();
    proxy.inject({ method: 'eth_getLogs', answer: { error: { code: -32601, message: 'method not available' } } });
    const burn = world.fabricate();
    const theirs = await world.outsider.callRouter(burn);
    expect(await api.relay(burn)).toMatchObject({ outcome: null, ethTxHash: null });
    proxy.clearFaults();
    await api.reaches(burn, { status: 'confirmed', outcome: 'forwarded', ethTxHash: theirs.transactionHash });
  });

  test('keeps what it knows of their transaction when a later search fails, and asks a node that failed again', async () => {
    const { world, api, proxy } = await startRig();
    const [known, late] = [world.fabricate(), world.fabricate()];
    const { transactionHash: ethTxHash } = await world.outsider.callRouterForAll([known, late]);
    await api.relay(known);
    proxy.inject({ method: 'eth_getLogs', answer: { http: { status: 403 } } });
    await world.ethereum.finalize();
    await expect
      .poll(() => api.progress(known))
      .toMatchObject({ transfers: [{ finalized: true, outcome: 'forwarded', ethTxHash }] });

    expect(await api.relay(late)).toMatchObject({ outcome: null, ethTxHash: null });
    proxy.clearFaults();
    await api.reaches(late, { outcome: 'forwarded', ethTxHash });
  });

  test('is noticed while our own try waits for funds, which then never sends it', async () => {
    const { world, api, sent } = await startRig();
    await world.ethereum.setBalance(world.relayer.address, 0n);
    const burn = world.fabricate();
    await api.post(burn);
    await api.waitsFor(burn, 'funds');
    const theirs = await world.outsider.callRouter(burn);
    await api.reaches(burn, { status: 'confirmed', ethTxHash: theirs.transactionHash });

    await world.ethereum.setBalance(world.relayer.address, 10n ** 18n);
    const { ethTxHash } = await api.relay(world.fabricate());
    expect(await sent()).toMatchObject([{ hash: ethTxHash }]);
  });

  test('is confirmed even after we have failed it', async () => {
    const { world, api, proxy } = await startRig({ MAX_RETRIES: '1' });
    await world.admin.breakRouters();
    const burn = world.fabricate();
    await api.post(burn);
    await api.reaches(burn, 'failed');
    await world.admin.breakRouters(false);
    const theirs = await world.outsider.callRouter(burn);
    await api.reaches(burn, {
      status: 'confirmed',
      outcome: 'forwarded',
      ethTxHash: theirs.transactionHash,
      error: null,
    });
    expect(proxy.transactions).toEqual([]);
  });

  test('includes our own past, when the database is restored from an older dump', async () => {
    const { world, start, databaseUrl, sent, expectRelayedOnce } = await createRig();
    const { api, service } = await start({ MAX_IN_FLIGHT_PER_WALLET: '2' });
    const burns = Array.from({ length: 7 }, () => world.fabricate());
    const [done, unattested, unposted, ...underWay] = burns;
    await api.relay(done);
    await world.ethereum.setAutomine(false);
    unattested.entry.pending = true;
    for (const burn of [unattested, ...underWay]) await api.post(burn);
    await expect.poll(() => api.counts()).toMatchObject({ polling: 1, attested: 2, submitted: 2 });
    const dump = join(await tempFolder(), 'dump');
    await postgresTool('pg_dump', '--format=custom', `--file=${dump}`, databaseUrl);

    unattested.entry.pending = false;
    await world.ethereum.setAutomine(true);
    await world.ethereum.mine();
    await api.post(unposted);
    await expect.poll(() => api.counts()).toMatchObject({ confirmed: 7 });
    await service.stop();

    const restoredUrl = await createDatabase();
    await postgresTool('pg_restore', `--dbname=${restoredUrl}`, dump);
    const restored = await start({ DATABASE_URL: restoredUrl });
    const fresh = world.fabricate();
    for (const burn of [unposted, fresh]) await restored.api.post(burn);
    await expect.poll(() => restored.api.counts()).toMatchObject({ confirmed: 8 });
    for (const { nonce, txHash } of await expectRelayedOnce([...burns, fresh])) {
      expect(await restored.api.job([...burns, fresh].find((burn) => burn.nonce === nonce))).toMatchObject({
        ethTxHash: txHash,
      });
    }
    expect((await sent()).map(({ nonce }) => nonce)).toEqual([0, 1, 2, 3, 4, 5, 6, 7]);
  });
});

test.each([
  ['has old state', false, 8],
  ['has no old state', true, 40],
])(
  'searches for old settlements hold up no relay, on a node that %s and allows 10 blocks of logs',
  async (_name, isPruned, most) => {
    const { world, api, proxy } = await startRig({ IRIS_RATE_LIMIT_PER_SECOND: '1000' });
    const old = Array.from({ length: 40 }, () => world.fabricate());
    const { transactionHash } = await world.outsider.callRouterForAll(old);
    await world.ethereum.mine(400);
    const isOld = ({ params }) => Number(params[1]) < 390;
    if (isPruned)
      proxy.inject({
        method: 'eth_call',
        when: isOld,
        answer: { error: { code: -32000, message: 'missing trie node' } },
      });
    const isWide = ({ params: [{ fromBlock, toBlock }] }) => toBlock - fromBlock >= 10;
    proxy.inject({
      method: 'eth_getLogs',
      when: isWide,
      answer: { error: { code: -32600, message: 'up to a 10 block range' } },
    });
    let release;
    const held = new Promise((resolve) => (release = resolve));
    const searches = proxy.inject({ method: 'eth_getLogs', before: () => held });

    await Promise.all(old.map((burn) => api.post(burn)));
    await searches.hit;
    expect(await api.relay(world.fabricate())).toMatchObject({ outcome: 'forwarded' });
    release();
    await expect.poll(() => api.counts()).toMatchObject({ confirmed: 41 });
    expect(await api.job(old[7])).toMatchObject({ ethTxHash: isPruned ? null : transactionHash });
    expect(proxy.count('eth_getLogs')).toBeLessThan(most * old.length);
  },
);
