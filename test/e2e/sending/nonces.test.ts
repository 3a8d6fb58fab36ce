import { describe, expect, test } from 'vitest';
import { PgIntents } from '../../../src/infrastructure/postgres/sending/pg-intents.js';
import { openDatabase, sql } from '../../support/database.js';
import {
  afterPasses,
  expectAllDelivered,
  firstOffers,
  mineUntil,
  NODES,
  offeredNonces,
  poolBurns,
  postBurns,
  startPausedRig,
  useKeyElsewhere,
} from './support.js';

const kindsOf = (transactions) => transactions.map(({ data }) => (data === '0x' ? 'no-op' : 'relay'));

describe('nonces', () => {
  test.for(NODES)(
    'moves a job whose nonce was taken elsewhere only once that is final, and holds up no other, on $name',
    async (node) => {
      const rig = await startPausedRig({}, node);
      const { world, api, proxy } = rig;
      const [displaced] = await poolBurns(rig, 1);
      await useKeyElsewhere(rig, 0);
      await world.ethereum.mine();

      const [later] = await postBurns(rig, 1);
      await mineUntil(rig, () => api.job(later)).toMatchObject({ status: 'confirmed' });
      await afterPasses(proxy, 10);
      expect(await api.job(displaced)).toMatchObject({ status: 'submitted', error: null });
      expect(offeredNonces(proxy)).toEqual([0, 1]);

      await world.ethereum.finalize();
      await expectAllDelivered(rig, [displaced, later]);
      expect(offeredNonces(proxy)).toEqual([0, 1, 2]);
    },
  );

  test('keeps the nonce when the transaction that took it is reorged out', async () => {
    const rig = await startPausedRig();
    const burns = await poolBurns(rig, 1);
    await useKeyElsewhere(rig, 0);
    await rig.world.ethereum.mine();
    await afterPasses(rig.proxy, 5);
    await rig.world.ethereum.reorg();
    await expectAllDelivered(rig, burns);
    expect(offeredNonces(rig.proxy)).toEqual([0]);
  });

  test('fills a hole below its own transaction with a no-op', async () => {
    const rig = await startPausedRig();
    const { world, proxy } = rig;
    await useKeyElsewhere(rig, 0);
    await world.ethereum.mine();
    const burns = await poolBurns(rig, 1);
    await world.ethereum.reorg();
    // anvil would go on treating nonce 1 as ready.
    await proxy.dropPooled();

    await expectAllDelivered(rig, burns);
    expect(offeredNonces(proxy)).toEqual([1, 0]);
    expect(kindsOf(await rig.sent())).toEqual(['no-op', 'relay']);
  });

  test.for(NODES)('mines the third of three transactions when the second is cancelled, on $name', async (node) => {
    const rig = await startPausedRig({}, node);
    const { world, api, proxy, databaseUrl } = rig;
    const burns = await poolBurns(rig, 3);
    const [{ key }] = await sql(databaseUrl, 'SELECT intent_key AS key FROM sender_slot WHERE nonce = 1');
    await new PgIntents((await openDatabase(databaseUrl)).manager).withdraw([key]);
    await expect.poll(() => firstOffers(proxy)[3]).toMatchObject({ nonce: 1, data: '0x', verdict: 'accepted' });

    await mineUntil(rig, () => api.job(burns[2])).toMatchObject({ status: 'confirmed' });
    expect(kindsOf(await rig.sent())).toEqual(['relay', 'no-op', 'relay']);

    // The lane still wants the transfer, and tries again once the no-op can no longer be undone.
    await world.ethereum.finalize();
    await expectAllDelivered(rig, burns);
  });
});
