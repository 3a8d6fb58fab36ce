import { describe, expect, test } from 'vitest';
import { ACCOUNTS, CONTRACTS, UNREGISTERED_REMOTE_DOMAIN } from '../../sandbox/addresses.js';
import { ADMIN_TOKEN, adminOf } from '../support/admin.js';
import { sql } from '../support/database.js';
import { createRig } from '../support/rig.js';
import { expectAllDelivered, firstOffers, poolBurns } from './sending/support.js';

const SIMULATE = 'eth_simulateV1';
const NO_METHOD = { error: { code: -32601, message: `the method ${SIMULATE} does not exist/is not available` } };
const NODES = [
  ['a node that simulates', null],
  ['a node with no eth_simulateV1', NO_METHOD],
];

async function rigOn(answer, env = {}) {
  const rig = await createRig();
  if (answer) rig.proxy.inject({ method: SIMULATE, answer });
  return { ...rig, ...(await rig.start({ MAX_RETRIES: '1', ...env })) };
}

describe.each(NODES)('on %s', (_name, answer) => {
  test('holds a transfer for each passing cause of a fallback, refuses quotes meanwhile, and then forwards', async () => {
    const { world, api, expectRelayedOnce } = await rigOn(answer);
    const quote = async () => (await api.request(`/quote?sourceDomain=6&amount=9000000&remoteDomain=10001`)).body;
    const burns = [];
    for (const [turn, detail, reason] of [
      ['pauseGateway', "Circle's gateway is paused", 'xreserve_paused'],
      ['denylistXReserve', "Circle's gateway refuses xReserve", 'xreserve_paused'],
      ['removeRemoteToken', 'the remote domain has no USDC token', 'remote_domain_unregistered'],
    ]) {
      await world.admin[turn](true);
      const burn = world.fabricate();
      await api.post(burn);
      expect(await api.waitsFor(burn, 'xreserve_paused')).toMatchObject({ detail });
      await expect.poll(quote).toMatchObject({ accepting: false, reason });
      await world.admin[turn](false);
      await api.reaches(burn, { status: 'confirmed', outcome: 'forwarded' });
      burns.push(burn);
    }
    await expect.poll(quote).toMatchObject({ accepting: true });
    await expectRelayedOnce(burns);
  });

  test('lets a transfer fall back at once when the cause is known to last', async () => {
    const { world, api } = await rigOn(answer);
    await world.admin.blocklistRecipient(ACCOUNTS.outsider);
    for (const forward of [{ remoteRecipient: ACCOUNTS.outsider }, { remoteDomain: UNREGISTERED_REMOTE_DOMAIN }]) {
      expect(await api.relay(world.fabricate({ forward }))).toMatchObject({ outcome: 'fallback' });
    }
  });

  test.each(['600000', '0'])('pays for a costly hook executor, with a hold of %s ms', async (FALLBACK_HOLD_MS) => {
    const { world, api } = await rigOn(answer, { FALLBACK_HOLD_MS });
    for (const gas of [600_000, 1_000_000, 1_400_000]) {
      await world.admin.setHookGas(gas);
      expect(await api.relay(world.fabricate())).toMatchObject({ outcome: 'forwarded' });
    }
  });

  test('takes back a pooled transaction when the gateway is paused', async () => {
    const rig = await rigOn(answer);
    const { world, api, proxy } = rig;
    await world.ethereum.setAutomine(false);
    const burns = await poolBurns(rig, 2);
    await world.admin.pauseGateway();
    const noops = () => firstOffers(proxy).filter(({ data, verdict }) => data === '0x' && verdict === 'accepted');
    await expect.poll(noops).toHaveLength(2);
    await world.ethereum.mine();
    for (const burn of burns) await api.waitsFor(burn, 'xreserve_paused');
    await world.admin.pauseGateway(false);
    await expectAllDelivered(rig, burns);
    expect((await world.audit.settlements()).map(({ outcome }) => outcome)).toEqual(['forwarded', 'forwarded']);
  });
});

test('beside version 0.1.0, whose sender cannot rehearse, a try that would fall back is never queued', async () => {
  const { world, api, databaseUrl } = await rigOn(null);
  await sql(databaseUrl, `INSERT INTO lease (name, holder, expires_at) VALUES ('cctp:old', 'old', now())`);
  await world.admin.pauseGateway();
  const burn = world.fabricate();
  await api.post(burn);
  await api.waitsFor(burn, 'xreserve_paused');
  expect(await sql(databaseUrl, 'SELECT key FROM sender_intent')).toEqual([]);
});

test('holds, and does not let fall back, a transfer whose hook needs more than MAX_GAS_PER_RELAY', async () => {
  const { world, api, proxy } = await rigOn(null, { ADMIN_TOKEN, FALLBACK_HOLD_MS: '1' });
  await world.admin.setHookGas(2_500_000);
  const burn = world.fabricate();
  await api.post(burn);
  await api.waitsFor(burn, 'gas_limit');
  expect(proxy.transactions).toEqual([]);
  await expect.poll(() => adminOf(api).post(`jobs/${burn.txHash}/release`)).toMatchObject({ status: 200 });
  await api.reaches(burn, { status: 'confirmed', outcome: 'forwarded' });
});

test('holds for a cause that no getter shows, and falls back when the hold is over', async () => {
  const { world, api } = await rigOn(null, { FALLBACK_HOLD_MS: '1500' });
  // This is the code of a contract that always reverts.
  await world.admin.setHookGas(0);
  await world.ethereum.rpc('anvil_setCode', CONTRACTS.hookExecutor, '0x5f5ffd');
  const job = await api.relay(world.fabricate());
  expect(job.outcome).toBe('fallback');
  expect(Date.parse(job.submittedAt) - Date.parse(job.attestedAt)).toBeGreaterThanOrEqual(1500);
});

test('does not take one failed simulation for a node that cannot simulate', async () => {
  const { world, api, proxy } = await rigOn(null);
  await world.admin.setHookGas(2_500_000);
  proxy.inject({ method: SIMULATE, times: 2, answer: { error: { code: -32603, message: 'internal error' } } });
  const burn = world.fabricate();
  await api.post(burn);
  await api.waitsFor(burn, 'gas_limit');
  expect(proxy.transactions).toEqual([]);
});

test('goes by the getters on a gateway that answers the method with an HTTP error', async () => {
  const { world, api } = await rigOn({ http: { status: 403, body: 'Forbidden' } });
  expect(await api.relay(world.fabricate())).toMatchObject({ outcome: 'forwarded' });
});
