import { concat, parseEther } from 'ethers';
import { describe, expect, test } from 'vitest';
import { ACCOUNTS } from '../../../sandbox/addresses.js';
import { RELAYERS } from '../../../sandbox/world.js';
import {
  afterPasses,
  expectAllDelivered,
  firstOffers,
  keysOf,
  mineUntil,
  NODES,
  poolBurns,
  postBurns,
  startPausedRig,
  untilPooled,
} from './support.js';

describe('wallets', () => {
  test('spreads work over several wallets, each up to MAX_IN_FLIGHT_PER_WALLET', async () => {
    const wallets = RELAYERS.slice(0, 3);
    const rig = await startPausedRig({ RELAYER_PRIVATE_KEY: keysOf(wallets), MAX_IN_FLIGHT_PER_WALLET: '2' });
    const burns = await postBurns(rig, 10);
    await untilPooled(rig, 6);
    await afterPasses(rig.proxy, 10);
    const offered = firstOffers(rig.proxy).map(({ from, nonce }) => `${from} ${nonce}`);
    expect(offered.sort()).toEqual(wallets.flatMap(({ address }) => [`${address} 0`, `${address} 1`]).sort());
    await expectAllDelivered(rig, burns, wallets);
  });

  test.for(NODES)(
    'carries on with other wallets when one runs empty, and fails nothing when all do, on $name',
    async (node) => {
      const wallets = RELAYERS.slice(0, 2);
      const rig = await startPausedRig({ RELAYER_PRIVATE_KEY: keysOf(wallets) }, node);
      const { world, api, proxy } = rig;
      const [stranded] = await poolBurns(rig, 1);
      const emptied = firstOffers(proxy)[0].from;
      const other = wallets.find(({ address }) => address !== emptied).address;
      await world.ethereum.setBalance(emptied, 0n);
      await node.dropPooled(rig);
      await api.waitsFor(stranded, 'funds');

      const carried = await postBurns(rig, 3);
      await mineUntil(rig, () => api.counts()).toMatchObject({ confirmed: 3 });
      expect(await world.audit.transactionsFrom(other)).toHaveLength(3);

      await world.ethereum.setBalance(other, 0n);
      await afterPasses(proxy, 3);
      const [queued] = await postBurns(rig, 1);
      await api.waitsFor(queued, 'funds');
      expect(await api.job(queued)).toMatchObject({ status: 'attested', ethTxHash: null });

      await world.ethereum.setBalance(emptied, parseEther('1'));
      await expectAllDelivered(rig, [stranded, ...carried, queued], wallets);
    },
  );

  test('keeps one transaction in flight for an EIP-7702 account', async () => {
    const rig = await startPausedRig();
    const { world, proxy } = rig;
    await world.ethereum.rpc('anvil_setCode', world.relayer.address, concat(['0xef0100', ACCOUNTS.operator]));
    const burns = await postBurns(rig, 3);
    await untilPooled(rig, 1);
    await afterPasses(proxy, 10);
    expect(firstOffers(proxy)).toHaveLength(1);
    await expectAllDelivered(rig, burns);
    expect(firstOffers(proxy).map(({ verdict }) => verdict)).toEqual(['accepted', 'accepted', 'accepted']);
  });
});
