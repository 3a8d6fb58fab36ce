import { describe, expect, test } from 'vitest';
import { afterMore } from '../../support/rig.js';
import {
  afterPasses,
  expectAllDelivered,
  mineUntil,
  NODES,
  offeredNonces,
  poolBurns,
  postBurns,
  SEND,
  startPausedRig,
  untilPooled,
} from './support.js';

const refusal = (code, message) => ({ error: { code, message } });

describe('a node that misleads', () => {
  test('executes once when the node takes a transaction and the reply is lost', async () => {
    const rig = await startPausedRig();
    const fault = rig.proxy.inject({ method: SEND, answer: 'lose-reply' });
    const [waiting] = await poolBurns(rig, 1);
    await afterMore(3, () => fault.hits);
    await expectAllDelivered(rig, [waiting]);

    await rig.world.ethereum.setAutomine(true);
    await expectAllDelivered(rig, [waiting, ...(await postBurns(rig, 3))]);
    expect(offeredNonces(rig.proxy)).toEqual([0, 1, 2, 3]);
  });

  test('keeps the same bytes when the node returns a hash and forgets them, or wrongly says the nonce is used', async () => {
    const rig = await startPausedRig();
    rig.proxy.inject({ method: SEND, answer: 'swallow', times: 2 });
    rig.proxy.inject({ method: SEND, answer: refusal(-32000, 'nonce too low'), times: 2 });
    await expectAllDelivered(rig, await postBurns(rig, 1));
    expect(offeredNonces(rig.proxy)).toEqual([0]);
  });

  test('neither fails nor sends again while receipts lag, even once their blocks are final', async () => {
    const rig = await startPausedRig();
    const { world, api, proxy } = rig;
    proxy.setView({ hideReceipts: true });
    const burns = await poolBurns(rig, 3);
    await world.ethereum.mine();
    await afterPasses(proxy, 10);
    await world.ethereum.finalize();
    await afterPasses(proxy, 10);
    expect(await api.counts()).toMatchObject({ submitted: 3 });

    burns.push(...(await postBurns(rig, 1)));
    await mineUntil(rig, async () => (await rig.sent()).length).toBe(4);
    proxy.setView({});
    await expectAllDelivered(rig, burns);
    await expect.poll(() => api.progress(burns[0])).toMatchObject({ transfers: [{ finalized: true }] });
    expect(offeredNonces(proxy)).toEqual([0, 1, 2, 3]);
  });

  test.for(NODES)('rebroadcasts every dropped transaction, in nonce order, on $name', async (node) => {
    const rig = await startPausedRig({}, node);
    const { proxy } = rig;
    const burns = await poolBurns(rig, 5);
    await node.dropPooled(rig);
    await untilPooled(rig, 5);
    expect(offeredNonces(proxy)).toEqual([0, 1, 2, 3, 4]);

    // As a restart of the node: away for longer than REBROADCAST_AFTER_MS, and back with an empty pool.
    const outage = proxy.inject({ answer: 'reset' });
    await afterMore(15, () => outage.hits);
    await node.dropPooled(rig);
    proxy.clearRecords();
    outage.clear();
    await untilPooled(rig, 5);
    expect(offeredNonces(proxy)).toEqual([0, 1, 2, 3, 4]);
    await expectAllDelivered(rig, burns);
  });
});

describe('a node outage', () => {
  test('spends no retry while the node is down, before signing or after', async () => {
    const rig = await startPausedRig();
    const { api, proxy } = rig;
    const [signed] = await poolBurns(rig, 1);
    await proxy.down();
    const [unsigned] = await postBurns(rig, 1);
    for (const burn of [signed, unsigned]) await api.waitsFor(burn, 'node_unavailable');

    const outage = proxy.inject({ answer: { http: { status: 503, body: '<h1>Service Unavailable</h1>' } } });
    await proxy.up();
    await afterMore(40, () => outage.hits);
    expect(await api.job(signed)).toMatchObject({ status: 'submitted', error: null });
    expect(await api.job(unsigned)).toMatchObject({ status: 'attested', error: null });
    outage.clear();
    await expectAllDelivered(rig, [signed, unsigned]);
  });

  test('spends no retry while eth_estimateGas is rate-limited or failing', async () => {
    const rig = await startPausedRig();
    const burns = [];
    for (const answer of [
      { http: { status: 429, body: 'Too Many Requests' } },
      refusal(-32005, 'daily request count exceeded, request rate limited'),
      refusal(-32603, 'internal error'),
    ]) {
      const fault = rig.proxy.inject({ method: 'eth_estimateGas', answer });
      burns.push(...(await postBurns(rig, 1)));
      await afterMore(10, () => fault.hits);
      await rig.api.waitsFor(burns.at(-1), 'node_unavailable');
      fault.clear();
      await expectAllDelivered(rig, burns);
    }
  });
});
