import { execFile } from 'node:child_process';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { afterEach, describe, expect, test } from 'vitest';
import { ACCOUNTS } from '../../../sandbox/addresses.js';
import { burnMessage, fast, genericMessage, randomHash, v1BurnMessage } from '../../../sandbox/messages.js';
import { findBinaries } from '../../../src/infrastructure/postgres/cluster/binaries.js';
import { createDatabase, tempFolder } from '../../support/database.js';
import { forSuite } from '../../support/lifetime.js';
import { afterMore } from '../../support/rig.js';
import { expectDelivered, openRoute, startRoutesRig } from './support.js';

const ENV = { ATTESTATION_TIMEOUT_MS: '500', IRIS_RATE_LIMIT_PER_SECOND: '400', IRIS_TIMEOUT_MS: '100000' };
const postgresTool = (name, ...args) => promisify(execFile)(join(dirname(findBinaries().postgres), name), args);
const inBatches = async (items, each) => {
  for (let at = 0; at < items.length; at += 50) await Promise.all(items.slice(at, at + 50).map(each));
};

// The faults that a router's transfers survive, for the kinds of route that leave the replay guard to the transmitter.
describe.each([
  { kind: 'mint', outcome: 'minted', paid: (chain) => chain.balanceOf(ACCOUNTS.payee) },
  { kind: 'wrapper', outcome: 'executed', paid: (chain) => chain.creditOf(ACCOUNTS.payee) },
])('on a $kind route', ({ kind, outcome, paid }) => {
  const routes = { main: openRoute(kind, ['arbitrum'], { minAmount: 1000 }) };
  const rig = forSuite(async () => {
    const started = await startRoutesRig(routes, { env: ENV });
    return { ...started, chain: started.chains.arbitrum };
  });
  const burnOf = (fields?) => rig.chain.fabricate(kind, fields);
  const pollsOf = ({ txHash }) => rig.world.iris.requests.filter((request) => request.txHash === txHash).length;
  const delivered = (burn) => expectDelivered(rig.api, rig.chain, burn, outcome);
  const offered = () => new Set(rig.chain.proxy.transactions.map(({ hash }) => hash)).size;

  afterEach(() => {
    Object.assign(rig.world.iris, { override: undefined, rotateOrder: false, staleReplies: 0 });
    return rig.chain.anvil.setAutomine(true);
  });

  test('each of our burns is relayed once, from a list that is shuffled and partly pending', async () => {
    const first = burnOf({ publish: false });
    const second = burnOf({ publish: false, txHash: first.txHash });
    second.entry.pending = true;
    rig.world.iris.rotateOrder = true;
    rig.world.iris.publish(6, first.txHash, [burnMessage(), first.entry, second.entry]);
    await rig.api.post(first);
    await expect.poll(() => rig.api.progress(first)).toMatchObject({ transfers: [{ status: 'confirmed' }] });
    expect(await rig.api.job(first)).toMatchObject({ status: 'polling' });
    second.entry.pending = false;
    for (const burn of [first, second]) await delivered(burn);
    expect([await paid(rig.chain), offered()]).toEqual([200_000_000n, 2]);
  });

  test('polling goes on through every pending reply and past the timeout, and shows the delay reason', async () => {
    const burn = burnOf();
    Object.assign(burn.entry, { pending: true, delayReason: 'insufficient_fee' });
    await rig.api.post(burn);
    await expect.poll(() => rig.api.progress(burn)).toMatchObject({ waitingFor: { detail: 'insufficient_fee' } });
    for (const json of [
      { message: null, attestation: null },
      { status: 'under_review', surprise: [1] },
      { status: 'complete' },
    ]) {
      burn.entry.json = json;
      await afterMore(5, () => pollsOf(burn));
      expect(await rig.api.job(burn)).toMatchObject({ status: 'polling', error: null });
    }
    Object.assign(burn.entry, { pending: false, json: undefined });
    await delivered(burn);
  });

  test('a burn that timed out, or was posted under a wrong domain, is relayed when it is posted again', async () => {
    const late = burnOf({ publish: false });
    await rig.api.post(late);
    await rig.api.reaches(late, { status: 'failed', error: 'attestation_timeout' });
    rig.world.iris.publish(6, late.txHash, [late.entry]);
    const misfiled = burnOf();
    for (const burn of [late, { ...misfiled, sourceDomain: 0 }, misfiled]) await rig.api.post(burn);
    for (const burn of [late, misfiled]) await delivered(burn);
  });

  test("Iris's errors time nothing out, and a request that hangs delays no other job", async () => {
    const faults = [{ status: 500 }, { status: 200, body: '<html>Maintenance</html>' }, 'hang'];
    const troubled = faults.map(() => burnOf());
    rig.world.iris.override = ({ txHash }) => faults[troubled.findIndex((burn) => burn.txHash === txHash)];
    const good = burnOf();
    for (const burn of [...troubled, good]) await rig.api.post(burn);
    await delivered(good);
    await afterMore(12, () => pollsOf(troubled[0]));
    for (const burn of troubled.slice(0, 2)) await rig.api.waitsFor(burn, 'iris_unavailable');

    const limit = [{ status: 429, headers: { 'retry-after': '1' } }];
    rig.world.iris.override = () => limit.pop();
    for (const burn of troubled.slice(0, 2)) await delivered(burn);
    await rig.admin.post(`jobs/${troubled[2].txHash}/cancel`);
  });

  test('an expired attestation is asked for again once, and the new bytes are relayed', async () => {
    rig.world.iris.staleReplies = 3;
    const burn = burnOf(fast(1));
    await rig.api.post(burn);
    await delivered(burn);
    expect(rig.world.iris.reattestations).toHaveLength(1);
    expect((await rig.api.progress(burn)).transfers).toMatchObject([
      { amount: '100000000', amountReceived: '99990000' },
    ]);
  });

  test("someone else's delivery is reported as theirs, and we relay it when that is reorged out", async () => {
    const [burn, before] = [burnOf(), offered()];
    const theirs = await rig.chain.deliverAsOutsider(burn, kind);
    expect(await rig.api.relay(burn)).toMatchObject({ outcome, ethTxHash: theirs.transactionHash, submittedAt: null });
    expect(offered()).toBe(before);
    await rig.chain.anvil.reorg(1);
    await rig.api.reaches(burn, { status: 'confirmed', submittedAt: expect.any(String) });
    await delivered(burn);
  });

  test('a stranger who calls the transmitter itself has only minted, and that is what is reported', async () => {
    const [burn, before] = [burnOf({ destinationCaller: '0x00' }), offered()];
    await rig.chain.deliverAsOutsider(burn, 'mint');
    await rig.api.post(burn);
    await expectDelivered(rig.api, rig.chain, burn, 'minted');
    expect(offered()).toBe(before);
  });

  test('our own delivery is sent again after a reorg, and is final only when its block is', async () => {
    const burn = burnOf();
    await rig.api.relay(burn);
    await rig.chain.anvil.reorg(1);
    await expect.poll(async () => (await rig.chain.arrivals()).at(-1).nonce).toBe(burn.nonce);
    await delivered(burn);
    expect((await rig.api.progress(burn)).transfers).toMatchObject([{ finalized: false }]);
    await rig.chain.anvil.finalize();
    await expect.poll(() => rig.api.progress(burn)).toMatchObject({ transfers: [{ finalized: true }] });
  });

  test('a paused transmitter is waited for, with that reason', async () => {
    await rig.chain.admin.pauseTransmitter();
    const burn = burnOf();
    await rig.api.post(burn);
    await rig.api.waitsFor(burn, 'transmitter_paused');
    await afterMore(10, () => rig.chain.proxy.count('eth_estimateGas'));
    await rig.chain.admin.pauseTransmitter(false);
    await delivered(burn);
  });

  test('what can never be relayed fails with its cause, and costs no gas', async () => {
    const before = offered();
    for (const [fields, error] of [
      [{ message: v1BurnMessage() }, 'unsupported message version 0'],
      [{ message: genericMessage({ destinationDomain: 3 }) }, 'message too short'],
      [{ burnToken: ACCOUNTS.operator }, 'Gas estimation failed: Mint token not supported'],
    ]) {
      const burn = burnOf(fields);
      await rig.api.post(burn);
      expect(await rig.api.reaches(burn, 'failed')).toMatchObject({ error });
    }
    expect(offered()).toBe(before);
  });

  test('a relay that runs out of gas is estimated again', async () => {
    // A wrapper is rehearsed, so its need for gas must grow after that, while the relay waits for its block.
    if (kind === 'mint') rig.chain.proxy.inject({ method: 'eth_estimateGas', times: 1, answer: { result: '0xea60' } });
    await rig.chain.anvil.setAutomine(false);
    const burn = burnOf();
    await rig.api.post(burn);
    await expect.poll(() => rig.chain.anvil.pendingCount()).toBe(1);
    await rig.chain.admin.setVaultGas(300_000);
    await rig.chain.anvil.mine();
    await rig.chain.anvil.setAutomine(true);
    await expect
      .poll(async () => ((await rig.chain.anvil.pendingCount()) > 0 ? rig.chain.anvil.mine() : rig.api.job(burn)))
      .toMatchObject({ status: 'confirmed' });
    await delivered(burn);
    await rig.chain.admin.setVaultGas(0);
    expect((await rig.chain.sent()).slice(-2)).toMatchObject([{ status: 'reverted' }, { status: 'success' }]);
  });

  test('500 burns under the minimum cost no gas, and 1,000 unknown hashes do not hold up a large one', async () => {
    const before = offered();
    const dust = Array.from({ length: 500 }, () => burnOf({ amount: 999n, publish: false }).entry);
    const [hash, junk] = [
      randomHash(),
      Array.from({ length: 1000 }, () => ({ sourceDomain: 6, txHash: randomHash() })),
    ];
    rig.world.iris.publish(6, hash, dust);
    await rig.api.post({ sourceDomain: 6, txHash: hash });
    await rig.api.waitsFor({ txHash: hash }, 'below_minimum');
    await inBatches(junk, (burn) => rig.api.post(burn));
    const large = burnOf();
    await rig.api.post(large);
    await delivered(large);
    expect(offered()).toBe(before + 1);
    expect((await rig.admin.post(`jobs/${hash}/cancel`)).status).toBe(200);
  });

  test('nothing is sent twice when the database is restored from before some relays were mined', async () => {
    const [unposted, ...underWay] = [burnOf(), burnOf(), burnOf()];
    await rig.chain.anvil.setAutomine(false);
    for (const burn of underWay) await rig.api.post(burn);
    await expect.poll(() => rig.chain.anvil.pendingCount()).toBe(2);
    const dump = join(await tempFolder(), 'dump');
    await postgresTool('pg_dump', '--format=custom', `--file=${dump}`, rig.databaseUrl);
    await rig.chain.anvil.setAutomine(true);
    await rig.chain.anvil.mine();
    await rig.api.relay(unposted);
    await rig.service.kill();
    const before = (await rig.chain.sent()).length;

    const DATABASE_URL = await createDatabase();
    await postgresTool('pg_restore', `--dbname=${DATABASE_URL}`, dump);
    const { api } = await rig.start(routes, { env: { ...ENV, DATABASE_URL } });
    const fresh = burnOf();
    for (const burn of [unposted, fresh]) await api.post(burn);
    for (const burn of [unposted, fresh, ...underWay]) await expectDelivered(api, rig.chain, burn, outcome);
    expect((await rig.chain.sent()).slice(before)).toMatchObject([{ nonce: before, status: 'success' }]);
  });
});
