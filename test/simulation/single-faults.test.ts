import { expect, test } from 'vitest';
import { Unavailable } from '../../src/application/errors.js';
import { Sender } from '../../src/application/sending/sender.js';
import { ADDRESS, anInclusion, aReceipt, aRequest, aSlot, MARKET, NOW, POLICY } from '../domain/sending/builders.js';
import { memoryStore } from './store/stores.js';
import { UNOBSERVED } from './unobserved.js';

// Faults too rare for the quick seeds to meet every time, each staged alone.

/** A sender with a call at nonce 5 and another at 6, on a node that answers as told. */
async function stage(answers) {
  const store = memoryStore();
  const { queue, slots } = store.onChain(1);
  await store.lane((intents) => intents.submit([aRequest('intent-5'), aRequest('intent-6')]));
  await slots.claim([aSlot(5), aSlot(6)], null);

  let heads = 0;
  const chain = {
    chainId: 1,
    head: async () => ({ number: 110, hash: `0x${++heads}`, gasLimit: 30_000_000n }),
    finalNumber: async () => null,
    market: async () => MARKET,
    account: async () => ({ nonce: 5, balance: 10n ** 18n, delegated: false }),
    broadcast: async () => 'accepted',
    ...answers,
  };
  const signer = { address: ADDRESS, sign: async ({ nonce }) => ({ raw: `0x0${nonce}`, hash: `0xc${nonce}` }) };
  const sender = new Sender({
    clock: { now: () => NOW },
    ...UNOBSERVED,
    chain,
    intents: queue,
    slots,
    pools: [{ name: 'relay', signers: [signer], dailyBudget: null }],
    policy: POLICY,
  });
  return { sender, lane: store.lane, slots: () => slots.ofWallet(ADDRESS, 0) };
}

test('a hash remembered from a lost fork neither hides a receipt nor passes for a reorg', async () => {
  const inclusion = anInclusion('0x01');
  const { sender, slots } = await stage({
    account: async () => ({ nonce: 6, balance: 10n ** 18n, delegated: false }),
    receipt: async () => ({ ...aReceipt(), inclusion }),
    findNonceUse: async () => inclusion,
    blockHash: async (_, options) => (options?.fresh ? inclusion.blockHash : '0xdead'),
  });
  await sender.run();
  await sender.run();
  expect((await slots())[0]).toMatchObject({ stage: 'confirmed', receipt: { success: true }, version: 1 });
});

test('a no-op that the node will not estimate holds up nothing else', async () => {
  const { sender, lane, slots } = await stage({
    async estimate(_, { data }) {
      if (data === '0x') throw new Unavailable('insufficient funds for transfer');
      return { ok: true, gas: 100_000n };
    },
  });
  await lane((intents) => intents.withdraw(['intent-5']));
  await lane((intents) => intents.submit([aRequest('new')]));
  await sender.run();
  expect((await slots()).map(({ lastSend }) => lastSend?.result)).toEqual([undefined, 'accepted', 'accepted']);
});
