import { describe, expect, test } from 'vitest';
import {
  afterPasses,
  expectAllDelivered,
  expectReportedAsMined,
  mineUntil,
  offeredNonces,
  poolBurns,
  startPausedRig,
  untilPooled,
} from './support.js';

describe('reorgs and confirmations', () => {
  test('returns a reorged job to submitted, and confirms it again at the same nonce', async () => {
    const rig = await startPausedRig();
    const { world, api } = rig;
    const burns = await poolBurns(rig, 2);
    // At the tip, where the height stays the same, and then under later blocks.
    for (const depth of [1, 4]) {
      await expectAllDelivered(rig, burns);
      if (depth > 1) await world.ethereum.mine(depth - 1);
      await afterPasses(rig.proxy, 2);
      await world.ethereum.reorg(depth);
      for (const burn of burns) await api.reaches(burn, { status: 'submitted', outcome: null, confirmedAt: null });
      await untilPooled(rig, 2);
    }
    await expectAllDelivered(rig, burns);
    expect(offeredNonces(rig.proxy)).toEqual([0, 1]);
  });

  test('confirms a failed job whose reverted transaction succeeds after a reorg', async () => {
    const rig = await startPausedRig();
    const { world, api } = rig;
    const [burn] = await poolBurns(rig, 1);
    await world.admin.breakRouters();
    await world.ethereum.mine();
    const [{ hash }] = await rig.sent();
    await api.reaches(burn, { status: 'failed', error: `Tx reverted: ${hash}` });

    await world.ethereum.reorg();
    await world.admin.breakRouters(false);
    await mineUntil(rig, () => api.job(burn)).toMatchObject({ status: 'confirmed', ethTxHash: hash });
    await expectAllDelivered(rig, [burn]);
  });

  test('reports a job only at CONFIRMATIONS, and watches it until it is final', async () => {
    const rig = await startPausedRig({ CONFIRMATIONS: '3' });
    const { world, api, proxy } = rig;
    const [burn] = await poolBurns(rig, 1);
    await world.ethereum.mine(2);
    await afterPasses(proxy, 10);
    expect(await api.job(burn)).toMatchObject({ status: 'submitted', outcome: null });
    await world.ethereum.mine();
    await api.reaches(burn, 'confirmed');
    expect(await api.progress(burn)).toMatchObject({ transfers: [{ finalized: false }] });

    await world.ethereum.reorg(3);
    await api.reaches(burn, 'submitted');
    await untilPooled(rig, 1);
    await world.ethereum.mine();
    await world.ethereum.finalize();
    await expect.poll(() => api.progress(burn)).toMatchObject({ transfers: [{ finalized: true }] });
    await expectAllDelivered(rig, [burn]);
  });
});

describe('state that changes between the estimate and the block', () => {
  test('estimates again after running out of gas, without waiting for finality', async () => {
    const rig = await startPausedRig({ FALLBACK_HOLD_MS: '0', MAX_RETRIES: '3' });
    const { world, api } = rig;
    // While xReserve is paused the estimate is that of a fallback, which is far cheaper than a forward.
    await world.admin.pauseXReserve();
    const [burn] = await poolBurns(rig, 1);
    await world.admin.pauseXReserve(false);

    await mineUntil(rig, () => api.job(burn)).toMatchObject({ status: 'confirmed', outcome: 'forwarded' });
    const mined = await rig.sent();
    expect(mined.map(({ status }) => status)).toEqual(['reverted', 'success']);
    expect(mined[1].gasUsed).toBeGreaterThan(mined[0].gasLimit);
    await expectReportedAsMined(rig, [burn]);
  });
});
