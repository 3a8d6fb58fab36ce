import { toQuantity, Transaction } from 'ethers';
import { describe, expect, test } from 'vitest';
import { configFile } from '../../support/chains.js';
import { sql } from '../../support/database.js';
import { afterMore, createRig } from '../../support/rig.js';
import {
  afterPasses,
  expectAllDelivered,
  firstOffers,
  gwei,
  mineAtBaseFee,
  NODES,
  poolBurns,
  postBurns,
  SEND,
  startPausedRig,
} from './support.js';

const EAGER = { FEE_BUMP_AFTER_MS: '50' };

/** Mines a block for each attempt, until one pays enough for the miner. Returns them all. */
async function passOverUntilMined(rig, mineBlock) {
  for (let attempts = 1; (await rig.sent()).length === 0; attempts++) {
    const answered = () => firstOffers(rig.proxy).filter(({ verdict }) => verdict !== 'not-forwarded');
    await expect.poll(answered).toHaveLength(attempts);
    await mineBlock(attempts);
  }
  return firstOffers(rig.proxy);
}

describe('fees', () => {
  test('signs nothing above the cap while the base fee is over it, and is mined when it falls', async () => {
    const rig = await startPausedRig({ ...EAGER, MAX_FEE_PER_GAS_GWEI: '50' });
    const { world, api, proxy } = rig;
    const [evicted] = await poolBurns(rig, 1);
    await mineAtBaseFee(rig, gwei(100));
    await api.waitsFor(evicted, 'fee_cap');
    const [queued] = await postBurns(rig, 1);
    await api.waitsFor(queued, 'fee_cap');
    await afterMore(2, () => proxy.count(SEND));
    expect(await world.ethereum.pendingCount()).toBe(0);
    expect(firstOffers(proxy)).toHaveLength(1);

    // Still far above what the first attempt offers, so only a bump up to the cap can be mined.
    await mineAtBaseFee(rig, gwei(50));
    await expectAllDelivered(rig, [evicted, queued]);
    const [{ highest }] = await sql(rig.databaseUrl, 'SELECT max(max_fee_per_gas) AS highest FROM sender_attempt');
    expect(BigInt(highest)).toBe(gwei(50));
  });

  test.for(NODES)(
    'replaces a transaction that the base fee has overtaken, with a tip just 10% higher, on $name',
    async (node) => {
      const rig = await startPausedRig(EAGER, node);
      const burns = await poolBurns(rig, 1);
      await mineAtBaseFee(rig, gwei(20));
      await expectAllDelivered(rig, burns);
      const [original, bump, ...more] = firstOffers(rig.proxy);
      expect([original.verdict, bump.verdict, ...more]).toEqual(['accepted', 'accepted']);
      expect(await rig.sent()).toMatchObject([
        { hash: bump.hash, nonce: 0, maxPriorityFeePerGas: (original.maxPriorityFeePerGas * 110n + 99n) / 100n },
      ]);
    },
  );

  test("obeys the fee cap that xrelay.yaml gives for CCTP's chain", async () => {
    const rig = await createRig();
    await rig.world.ethereum.setAutomine(false);
    await mineAtBaseFee(rig, gwei(40));
    const ethereum = { chainId: 1, rpc: [rig.proxy.url], sending: { maxFeePerGasGwei: 5 } };
    Object.assign(rig, await rig.start({ CONFIG_FILE: await configFile({ chains: { ethereum } }) }));
    const signedFees = () => sql(rig.databaseUrl, 'SELECT max_fee_per_gas AS fee FROM sender_attempt');
    const [burn] = await postBurns(rig, 1);
    await rig.api.waitsFor(burn, 'fee_cap');
    expect(await signedFees()).toEqual([]);

    await mineAtBaseFee(rig, gwei(4));
    await expectAllDelivered(rig, [burn]);
    expect(await signedFees()).toEqual([{ fee: String(gwei(5)) }]);
  });

  test("has every bump accepted under geth's 10% rule, though the market falls meanwhile", async () => {
    const rig = await startPausedRig(EAGER);
    const { proxy } = rig;
    // With only empty blocks to go by, the service asks the node for a tip.
    await rig.world.ethereum.mine(5);
    await mineAtBaseFee(rig, gwei(40));
    await proxy.setPool({ minerMinimumTip: gwei(7) });
    // It checks that advice against the gas price, so the two must agree.
    proxy.inject({ method: 'eth_maxPriorityFeePerGas', answer: { result: toQuantity(gwei(5)) } });
    proxy.inject({ method: 'eth_gasPrice', answer: { result: toQuantity(gwei(45)) } });
    const burns = await postBurns(rig, 1);
    const offers = await passOverUntilMined(rig, (attempts) => {
      proxy.clearFaults();
      return mineAtBaseFee(rig, gwei(20) / BigInt(attempts));
    });
    expect(offers.map(({ verdict }) => verdict)).toEqual(['held', 'held', 'held', 'held', 'accepted']);
    await expectAllDelivered(rig, burns);
  });

  test('finds an earlier attempt that is mined in place of its bump', async () => {
    const rig = await startPausedRig(EAGER);
    const { world, api, proxy } = rig;
    await proxy.setPool({ minerMinimumTip: gwei(100) });
    const [burn] = await postBurns(rig, 1);
    await expect.poll(() => firstOffers(proxy)).toMatchObject([{ verdict: 'held' }]);
    proxy.inject({ method: SEND, answer: 'swallow' });
    await world.ethereum.mine();
    await expect.poll(() => firstOffers(proxy)).toHaveLength(2);
    const [original, bump] = firstOffers(proxy);
    await api.reaches(burn, { ethTxHash: bump.hash });

    await proxy.setPool({ minerMinimumTip: 0n });
    await expectAllDelivered(rig, [burn]);
    expect(await api.job(burn)).toMatchObject({ ethTxHash: original.hash });
  });

  test('never bumps, and stores nothing more, while no block is mined', async () => {
    const rig = await startPausedRig(EAGER);
    const burns = await poolBurns(rig, 2);
    const logged = rig.lines().length;
    await afterPasses(rig.proxy, 40);
    expect(firstOffers(rig.proxy)).toHaveLength(2);
    expect(await sql(rig.databaseUrl, 'SELECT FROM sender_attempt')).toHaveLength(2);
    expect(rig.lines().length - logged).toBeLessThan(10);
    await expectAllDelivered(rig, burns);
  });

  test('sends and bumps legacy transactions on a chain with no base fee', async () => {
    const rig = await startPausedRig(EAGER);
    const { world, proxy } = rig;
    proxy.setView({ noBaseFee: true });
    const gasPrice = BigInt(await world.ethereum.rpc('eth_gasPrice'));
    await proxy.setPool({ minerMinimumTip: (gasPrice * 115n) / 100n });
    const burns = await postBurns(rig, 1);
    const offers = await passOverUntilMined(rig, () => world.ethereum.mine());
    expect(offers.map(({ verdict }) => verdict)).toEqual(['held', 'held', 'accepted']);
    for (const { raw } of offers) expect(Transaction.from(raw)).toMatchObject({ type: 0, chainId: 1n });
    await expectAllDelivered(rig, burns);
  });
});
