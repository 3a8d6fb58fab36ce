import { toQuantity } from 'ethers';
import { describe, expect, test } from 'vitest';
import { ACCOUNTS, CONTRACTS } from '../../../sandbox/addresses.js';
import { routerCall } from '../../../sandbox/contracts.js';
import { toBytes32 } from '../../../sandbox/messages.js';
import { ADMIN_TOKEN, adminOf } from '../../support/admin.js';
import { sql } from '../../support/database.js';
import { afterMore, createRig, INTERVAL_MS, startRig } from '../../support/rig.js';
import {
  afterPasses,
  expectAllDelivered,
  gwei,
  offeredNonces,
  poolBurns,
  postBurns,
  SEND,
  startPausedRig,
  useKeyElsewhere,
} from './support.js';

const COUNT = 'eth_getTransactionCount';
const LEAP = 1_000_000_001;
const refusal = (message) => ({ error: { code: -32000, message } });
const noopsIn = (transactions) => transactions.filter(({ data }) => data === '0x');

describe('a transaction count that leaps', () => {
  test.each([
    [LEAP, 1],
    [LEAP, 4],
    [9, 1],
  ])('to %i, in %i answers, takes no nonce and costs no no-op', async (count, times) => {
    const rig = await startRig();
    const first = rig.world.fabricate();
    await rig.api.relay(first);
    const leap = rig.proxy.inject({ method: COUNT, times, answer: { result: toQuantity(count) } });
    await expectAllDelivered(rig, [first, ...(await postBurns(rig, 1))]);
    expect(leap.hits).toBe(times);
    expect(offeredNonces(rig.proxy)).toEqual([0, 1]);
  });

  test('and lasts long enough to be believed strands its slot, and the relay arrives at the true nonce', async () => {
    const rig = await createRig();
    const { world, proxy, databaseUrl } = rig;
    const leap = proxy.inject({ method: COUNT, answer: { result: toQuantity(LEAP) } });
    const before = await rig.start();
    const burn = world.fabricate();
    await before.api.post(burn);
    await expect.poll(() => sql(databaseUrl, 'SELECT nonce::float8 FROM sender_slot')).toEqual([{ nonce: LEAP }]);
    await before.service.stop();
    leap.clear();

    const { api } = await rig.start({ ADMIN_TOKEN });
    await api.reaches(burn, { status: 'confirmed', outcome: 'forwarded' });
    const later = world.fabricate();
    await api.relay(later);
    await rig.expectRelayedOnce([burn, later]);
    expect(noopsIn(proxy.transactions)).toEqual([]);
    expect((await adminOf(api).read('wallets')).wallets).toMatchObject([{ inFlight: 0 }]);
  });
});

describe('a node that refuses', () => {
  test.each([
    ['transaction filtered out', refusal('transaction filtered out')],
    ['computer says no', refusal('computer says no')],
    ['HTTP 403', { http: { status: 403, body: 'Forbidden' } }],
  ])('one relay with "%s" holds up no other, and its words are shown', async (words, answer) => {
    const rig = await startRig({ MAX_RETRIES: '1' });
    const { world, api, proxy } = rig;
    const refused = world.fabricate();
    const when = ({ params }) => params[0].includes(refused.nonce.slice(2));
    const filter = proxy.inject({ method: SEND, when, answer });
    await api.post(refused);
    await filter.hit;
    const others = await postBurns(rig, 3);
    for (const burn of others) await api.reaches(burn, 'confirmed');
    expect(await api.waitsFor(refused, 'refused')).toMatchObject({ detail: words });
    expect(rig.lines()).toContainEqual(expect.stringContaining(words));

    filter.clear();
    await api.reaches(refused, 'confirmed');
    await rig.expectRelayedOnce([refused, ...others]);
  });

  test('everything for a while, in words that we do not know, costs no no-op and no try', async () => {
    const rig = await startRig({ MAX_RETRIES: '1' });
    const { api, proxy } = rig;
    let isDown = true;
    // The outage ends with a refused no-op, so that no round is half refused and half taken.
    const when = ({ params: [raw] }) => isDown && ((isDown = raw.length > 300), true);
    proxy.inject({ method: SEND, when, answer: refusal('the moon is in the wrong phase') });
    const [burn] = await postBurns(rig, 1);
    await api.reaches(burn, 'confirmed');
    expect(isDown).toBe(false);
    expect(await rig.sent()).toMatchObject([{ nonce: 0, status: 'success' }]);
    expect(await sql(rig.databaseUrl, 'SELECT tries FROM cctp_transfer')).toEqual([{ tries: 1 }]);
  });
});

describe('the tip', () => {
  test("does not follow the only stranger in recent blocks, though the node's advice does", async () => {
    const rig = await startRig();
    await rig.world.ethereum.mine(5);
    await rig.world.ethereum.transact({ from: ACCOUNTS.outsider, to: ACCOUNTS.outsider, tip: gwei(150) });
    for (let relays = 0; relays < 6; relays++) await rig.api.relay(rig.world.fabricate());
    expect((await rig.sent()).map(({ maxPriorityFeePerGas }) => maxPriorityFeePerGas)).toEqual(Array(6).fill(gwei(1)));
  });

  test('does not follow advice that nothing else bears out', async () => {
    const rig = await startRig();
    await rig.world.ethereum.mine(5);
    rig.proxy.inject({ method: 'eth_maxPriorityFeePerGas', answer: { result: toQuantity(gwei(150)) } });
    await rig.api.relay(rig.world.fabricate());
    expect((await rig.sent())[0].maxPriorityFeePerGas).toBeLessThan(gwei(2));
  });
});

test('simulations from a node that has not seen a pause cost a few reverts, ever further apart', async () => {
  const rig = await startRig({ MAX_RETRIES: '1' });
  const { world, api, proxy, databaseUrl } = rig;
  const burn = world.fabricate();
  const call = { from: world.relayer.address, ...routerCall('forwarded', burn) };
  const result = await world.ethereum.rpc('eth_simulateV1', { blockStateCalls: [{ calls: [call] }] }, 'latest');
  proxy.inject({ method: 'eth_simulateV1', answer: { result } });
  proxy.inject({ method: 'eth_estimateGas', answer: { result: toQuantity(500_000) } });
  await world.admin.pauseTransmitter();
  await api.post(burn);
  await api.waitsFor(burn, 'transmitter_paused');
  await afterMore(10, () => proxy.count('eth_estimateGas'));
  expect(await rig.sent()).toMatchObject([{ status: 'reverted' }]);

  // Now the transmitter too is asked of the stale node, except just after a revert.
  let reverts = 1;
  proxy.inject({ method: SEND, after: () => (reverts += 1) });
  let explained = 1;
  const isTransmitter = ({ params: [{ to }] }) => to === CONTRACTS.transmitter.toLowerCase();
  const when = (asked) => isTransmitter(asked) && (explained === reverts || ((explained = reverts), false));
  proxy.inject({ method: 'eth_call', when, answer: { result: toBytes32(1) } });
  await expect.poll(async () => (await rig.sent()).length).toBe(4);
  const signed = await sql(databaseUrl, 'SELECT signed_at FROM sender_attempt ORDER BY nonce');
  for (const count of [1, 2, 3]) {
    expect(signed[count].signed_at - signed[count - 1].signed_at).toBeGreaterThanOrEqual(INTERVAL_MS * 4 ** count);
  }
  expect(await api.job(burn)).toMatchObject({ error: null });
});

test('a pause fills no hole until it ends', async () => {
  const rig = await startPausedRig({ ADMIN_TOKEN });
  const { world, api, proxy } = rig;
  await useKeyElsewhere(rig, 0);
  await world.ethereum.mine();
  const burns = await poolBurns(rig, 1);
  await adminOf(api).post('pause');
  await afterPasses(proxy, 2);
  await world.ethereum.reorg();
  await proxy.dropPooled();
  await afterPasses(proxy, 20);
  expect(noopsIn(proxy.transactions)).toEqual([]);
  await adminOf(api).post('resume');
  await expectAllDelivered(rig, burns);
});
