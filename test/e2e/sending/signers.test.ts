import { describe, expect, test } from 'vitest';
import { RELAYERS } from '../../../sandbox/world.js';
import { KEY_ID, PASSWORD, startKms, writeKeystore } from '../../adapters/signers-support.js';
import { afterMore } from '../../support/rig.js';
import { expectAllDelivered, NODES, poolBurns, postBurns, startPausedRig } from './support.js';

describe('keys that are not in the environment', () => {
  test.for(NODES)(
    'relays through KMS and a keystore file, and through the file alone while KMS is down, on $name',
    async (node) => {
      const wallets = RELAYERS.slice(0, 2);
      const kms = await startKms(wallets[0]);
      const rig = await startPausedRig(
        {
          ...kms.env(),
          RELAYER_PRIVATE_KEY: undefined,
          RELAYER_KMS_KEY_ID: KEY_ID,
          RELAYER_KEYSTORE: await writeKeystore(wallets[1]),
          RELAYER_KEYSTORE_PASSWORD: PASSWORD,
        },
        node,
      );
      const minedCounts = () =>
        Promise.all(wallets.map(async ({ address }) => (await rig.world.audit.transactionsFrom(address)).length));

      const burns = await poolBurns(rig, 4);
      await expectAllDelivered(rig, burns, wallets);
      expect(await minedCounts()).toEqual([2, 2]);

      kms.fault = 'internal';
      burns.push(...(await poolBurns(rig, 2)), ...(await postBurns(rig, 2)));
      await expectAllDelivered(rig, burns, wallets);
      expect(await minedCounts()).toEqual([2, 6]);
      expect(rig.service.output()).not.toContain(PASSWORD);
    },
  );

  test('keeps the age of the wait while the only signer is down', async () => {
    const kms = await startKms(RELAYERS[0]);
    const rig = await startPausedRig({ ...kms.env(), RELAYER_PRIVATE_KEY: undefined, RELAYER_KMS_KEY_ID: KEY_ID });
    kms.fault = 'internal';
    const burns = await postBurns(rig, 1);
    const { since } = await rig.api.waitsFor(burns[0], 'signer_unavailable');
    await afterMore(3, () => rig.lines().filter((line) => line.startsWith('Cannot sign')).length);
    expect(await rig.api.waitsFor(burns[0], 'signer_unavailable')).toMatchObject({ since });
    kms.fault = null;
    await expectAllDelivered(rig, burns);
  });
});
