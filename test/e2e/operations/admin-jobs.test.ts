import { encodeBase58 } from 'ethers';
import { describe, expect, test } from 'vitest';
import { ACCOUNTS, REMOTE_DOMAIN } from '../../../sandbox/addresses.js';
import { randomHash, toBytes32 } from '../../../sandbox/messages.js';
import { ADMIN_TOKEN, adminOf, scrape } from '../../support/admin.js';
import { afterMore, startRig } from '../../support/rig.js';

async function startAdmin(env = {}, options = {}) {
  const rig = await startRig({ ADMIN_TOKEN, ...env }, options);
  const admin = adminOf(rig.api);
  return { ...rig, admin, act: (action, { txHash }) => admin.post(`jobs/${txHash}/${action}`) };
}

describe('jobs in /admin', () => {
  test('are found by any clue, with amounts, fees and every attempt', async () => {
    const { world, api, admin, proxy, sent } = await startAdmin(
      { RELAY_FEE: '300', FEE_BUMP_AFTER_MS: '1' },
      { router: 'relay-fee' },
    );
    await api.relay(world.fabricate());
    const [sender, fallbackRecipient] = [
      '0x4444444444444444444444444444444444444444',
      '0x5555555555555555555555555555555555555555',
    ];
    const remoteRecipient = randomHash();
    const burn = world.fabricate({
      amount: 9000n,
      feeExecuted: 40n,
      messageSender: sender,
      forward: { fallbackRecipient, remoteRecipient, relayMaxFee: 999n },
    });
    await proxy.setPool({ minerMinimumTip: 10n ** 15n });
    await api.post(burn);
    const { ethTxHash: replaced } = await api.reaches(burn, 'submitted');
    await expect.poll(() => proxy.transactions).toHaveLength(2);
    await world.ethereum.mine();
    await expect.poll(async () => (await api.job(burn)).ethTxHash).not.toBe(replaced);
    await proxy.setPool({ minerMinimumTip: 0n });
    const { ethTxHash } = await api.reaches(burn, 'confirmed');

    const timeline = await admin.read(`jobs/${burn.txHash}`);
    const mined = (await sent())[1];
    const gasPaidWei = String(mined.gasUsed * mined.effectiveGasPrice);
    const attempt = { kind: 'relay', wallet: world.relayer.address, nonce: 1 };
    const attempts = [
      { ...attempt, txHash: replaced, state: 'replaced', gasPaidWei: null },
      { ...attempt, txHash: ethTxHash, state: 'succeeded', gasPaidWei },
    ];
    expect(timeline).toMatchObject({ status: 'confirmed', amount: '9000', sourceChain: 'Base', allowedActions: [] });
    expect(timeline.transfers).toMatchObject([
      {
        sender,
        fallbackRecipient,
        remoteRecipient,
        remoteDomain: REMOTE_DOMAIN,
        cctpFee: '40',
        relayFee: '300',
        gasPaidWei,
        tries: [{ problem: null, attempts }],
      },
    ]);
    expect(timeline.events.at(-1)).toMatchObject({ type: 'relay.confirmed', ethTxHash });
    expect(JSON.stringify(timeline)).not.toMatch(/[0-9a-f]{100}/);

    const found = async (query) => (await admin.read(`jobs?${query}`)).items.map(({ txHash }) => txHash);
    const clues = [
      burn.txHash.toUpperCase(),
      burn.txHash.slice(2),
      encodeURIComponent(`${burn.txHash.slice(0, 30)} ${burn.txHash.slice(30)}`),
      encodeURIComponent(`basescan.org/tx/${burn.txHash}/logs?tab=1#eventlog`),
      ethTxHash,
      replaced,
      burn.nonce,
      '1',
      timeline.transfers[0].transferId,
      sender,
      toBytes32(sender),
      fallbackRecipient,
      remoteRecipient,
    ];
    for (const q of clues) expect({ q, found: await found(`q=${q}`) }).toEqual({ q, found: [burn.txHash] });
    for (const q of [randomHash(), ACCOUNTS.outsider, '%25', '%00', "';--"]) expect(await found(`q=${q}`)).toEqual([]);

    const { items, nextCursor } = await admin.read('jobs?limit=1&status=confirmed');
    expect(items).toMatchObject([{ txHash: burn.txHash }]);
    expect(await admin.read(`jobs?limit=1&cursor=${nextCursor}`)).toMatchObject({
      items: [{ amount: '100000000' }],
      nextCursor: null,
    });
    for (const field of ['limit', 'cursor', 'status', 'waitingFor']) {
      expect(await admin.get(`jobs?${field}=x`)).toMatchObject({
        status: 400,
        body: { error: expect.stringContaining(`Invalid ${field}`) },
      });
    }
    expect(await admin.get('jobs?Status=failed')).toMatchObject({
      status: 400,
      body: { error: 'Unknown query parameter "Status": expected q, status, waitingFor, cursor, limit' },
    });
    expect(await admin.get('overview?chainId=10')).toMatchObject({
      status: 400,
      body: { error: 'Unknown query parameter "chainId": expected none' },
    });
    const { activity } = await admin.read('overview');
    expect([activity.length, activity.reduce((total, { confirmed }) => total + confirmed, 0)]).toEqual([60, 2]);

    const solanaSender = randomHash();
    const rejected = world.fabricate({ messageSender: solanaSender, destinationDomain: 3 });
    await api.post(rejected);
    await api.reaches(rejected, 'failed');
    for (const query of [`q=${solanaSender}&status=failed`, `q=${encodeBase58(solanaSender)}`, `q=${rejected.nonce}`])
      expect(await found(query), query).toEqual([rejected.txHash]);

    const pending = { sourceDomain: 6, txHash: randomHash() };
    const json = { decodedMessage: { decodedMessageBody: { messageSender: sender, mintRecipient: sender } } };
    world.iris.publish(6, pending.txHash, [{ message: burn.message, pending: true, json }]);
    await api.post(pending);
    await expect.poll(() => found(`q=${sender}`)).toEqual([pending.txHash, burn.txHash]);

    await api.post({ ...pending, sourceDomain: 3 });
    await admin.post(`jobs/${pending.txHash}/cancel?sourceDomain=3`);
    const actionsOn = async (domain) => (await admin.read(`jobs/${pending.txHash}?sourceDomain=${domain}`)).actions;
    expect([await actionsOn(3), await actionsOn(6)]).toMatchObject([[{ action: 'cancel' }], []]);
  });

  test('are released from each part of the spending policy, one at a time', async () => {
    const { world, api, admin, act, expectRelayedOnce } = await startAdmin({
      MIN_AMOUNT: '1000',
      MAX_GAS_PER_RELAY: '100000',
      DAILY_GAS_BUDGET_ETH: '0',
    });
    const [dust, overBudget, larger] = [5n, 2000n, 3000n].map((amount) => world.fabricate({ amount }));
    for (const burn of [dust, overBudget, larger]) await api.post(burn);
    await api.waitsFor(dust, 'below_minimum');
    for (const burn of [overBudget, larger]) await api.waitsFor(burn, 'budget');
    expect((await api.progress(dust)).waitingFor.detail).toBe('the minimum is 0.001 USDC');
    expect((await api.progress(larger)).waitingFor.detail).toBe('no room in the daily budget of the chain');
    const waiting = (await admin.read('overview')).waiting.map(({ code, jobs }) => [code, jobs]);
    expect(Object.fromEntries(waiting)).toEqual({ below_minimum: 1, budget: 2 });
    expect((await admin.read('jobs?waitingFor=below_minimum')).items).toMatchObject([
      { txHash: dust.txHash, allowedActions: ['release', 'cancel'] },
    ]);

    for (const burn of [dust, overBudget]) {
      expect(await act('release', burn)).toMatchObject({
        status: 200,
        body: { transfers: [{ released: true }], actions: [{ action: 'release', from: '127.0.0.1' }] },
      });
      await api.reaches(burn, 'confirmed');
    }
    await api.waitsFor(larger, 'budget');
    await expectRelayedOnce([dust, overBudget]);
  });

  test('fall back from a paused xReserve only when released from that very hold', async () => {
    const { world, api, act } = await startAdmin({ MIN_AMOUNT: '1000' });
    await world.admin.pauseXReserve();
    const burn = world.fabricate({ amount: 5n });
    await api.post(burn);
    await api.waitsFor(burn, 'below_minimum');
    await act('release', burn);
    await api.waitsFor(burn, 'xreserve_paused');
    expect(await act('release', burn)).toMatchObject({
      status: 409,
      body: { error: expect.stringContaining('fallBack') },
    });
    await act('release?fallBack=true', burn);
    await api.reaches(burn, { status: 'confirmed', outcome: 'fallback' });
  });

  test('are retried after a failure, and refuse what their state does not allow', async () => {
    const { world, api, admin, act, expectRelayedOnce } = await startAdmin({ MAX_RETRIES: '1' });
    await world.admin.breakRouters();
    const burn = world.fabricate();
    await api.post(burn);
    await api.reaches(burn, 'failed');
    const { transfers } = await admin.read(`jobs/${burn.txHash}`);
    expect(transfers[0].tries).toMatchObject([
      { problem: 'Simulation reverted: Sandbox: unexplained failure', attempts: [] },
    ]);
    expect(await act('cancel', burn)).toMatchObject({
      status: 409,
      body: { error: 'Cannot cancel: the job is failed' },
    });

    await world.admin.breakRouters(false);
    expect((await act('retry', burn)).body).toMatchObject({ status: 'attested', error: null });
    await api.reaches(burn, 'confirmed');
    for (const action of ['retry', 'release', 'cancel']) {
      expect(await act(action, burn)).toMatchObject({
        status: 409,
        body: { error: expect.stringContaining('the job is confirmed') },
      });
      expect((await act(action, { txHash: randomHash() })).status).toBe(404);
    }
    expect((await admin.read('actions')).items).toMatchObject([{ action: 'retry', target: burn.txHash }]);
    await expectRelayedOnce([burn]);
  });

  test('are cancelled while Iris is answering or in flight, stay so when posted again, and can be retried', async () => {
    const { world, api, act, proxy, sent, expectRelayedOnce } = await startAdmin();
    const [polled, inFlight] = [world.fabricate(), world.fabricate()];
    world.iris.override = async () => void (await act('cancel', polled));
    await api.post(polled);
    await expect
      .poll(() => api.progress(polled))
      .toMatchObject({ transfers: [{ status: 'failed', error: 'cancelled' }] });
    world.iris.override = undefined;

    await world.ethereum.setAutomine(false);
    await api.post(inFlight);
    await api.reaches(inFlight, 'submitted');
    expect((await act('cancel', inFlight)).body).toMatchObject({
      status: 'failed',
      error: 'cancelled',
      ethTxHash: null,
    });
    await expect
      .poll(() => proxy.transactions)
      .toContainEqual(expect.objectContaining({ data: '0x', verdict: 'accepted' }));
    expect(await scrape(api.url)).toMatchObject({ 'xrelay_relays_total{outcome="cancelled"}': 1 });
    await world.ethereum.mine();
    await world.ethereum.setAutomine(true);
    for (const burn of [polled, inFlight]) expect((await api.post(burn)).body.status).toBe('failed');
    await afterMore(5, () => proxy.count('eth_getBlockByNumber'));
    expect(await sent()).toMatchObject([{ data: '0x' }]);

    for (const burn of [polled, inFlight]) {
      expect((await act('retry', burn)).status).toBe(200);
      await api.reaches(burn, 'confirmed');
    }
    await expectRelayedOnce([polled, inFlight]);
  });
});
