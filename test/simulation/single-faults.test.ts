import { expect, test } from 'vitest';
import { Unavailable } from '../../src/application/errors.js';
import { Sender } from '../../src/application/sending/sender.js';
import { ADDRESS, anInclusion, aReceipt, aRequest, aSlot, MARKET, NOW, POLICY } from '../domain/sending/builders.js';
import { memoryStore } from './store/stores.js';
import { UNOBSERVED } from './unobserved.js';

// Faults too rare for the quick seeds to meet every time, each staged alone.

/** A sender with a call at nonce 5 and another at 6, on a node that answers as told. */
async function stage(answers, { wallets = [ADDRESS], callerMatters = false, clock = { now: () => NOW } } = {}) {
  const store = memoryStore();
  const { queue, slots } = store.onChain(1);
  await store.lane((intents) => intents.submit([aRequest('intent-5'), aRequest('intent-6')]));
  await slots.claim([aSlot(5), aSlot(6)], []);

  let heads = 0;
  const chain = {
    chainId: 1,
    head: async () => ({ number: 110, hash: `0x${++heads}`, gasLimit: 30_000_000n }),
    finalNumber: async () => null,
    market: async () => MARKET,
    account: async () => ({ nonce: 5, balance: 10n ** 18n, delegated: false }),
    rollupFee: async () => 0n,
    broadcast: async () => ({ result: 'accepted', words: null }),
    ...answers,
  };
  const sign = async ({ nonce }) => ({ raw: `0x0${nonce}`, hash: `0xc${nonce}` });
  const sender = new Sender({
    clock: { ...clock, sleep: () => new Promise(() => {}) },
    ...UNOBSERVED,
    chain,
    intents: queue,
    slots,
    pools: [
      { name: 'relay', signers: wallets.map((address) => ({ address, sign })), dailyBudget: null, callerMatters },
    ],
    policy: POLICY,
  });
  return { sender, lane: store.lane, slots: (address = ADDRESS) => slots.ofWallet(address, 0) };
}

test('a hash remembered from a lost fork neither hides a receipt nor passes for a reorg', async () => {
  const inclusion = anInclusion('0x01');
  const { sender, slots } = await stage({
    account: async () => ({ nonce: 6, balance: 10n ** 18n, delegated: false }),
    receipt: async () => ({ ...aReceipt(), rollupFee: 0n, inclusion }),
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

/** A new key is the emptier wallet, so a call is first simulated as that. It returns which key took the call. */
async function dealBesideNewKey(answers, callerMatters = false) {
  const account = async (address) =>
    address === ADDRESS ? { nonce: 5, balance: 10n ** 18n } : { nonce: 0, balance: 30_000_000n };
  const estimate = async () => ({ ok: true, gas: 100_000n });
  const pool = { wallets: [ADDRESS, '0xa2'], callerMatters };
  const { sender, lane, slots } = await stage({ account, estimate, recount: async () => 0, ...answers }, pool);
  await lane((intents) => intents.submit([aRequest('new')]));
  await sender.run();
  const hasIt = async (address) => (await slots(address)).some(({ intent }) => intent.key === 'new');
  return (await hasIt(ADDRESS)) ? 'the old key' : (await hasIt('0xa2')) ? 'the new key' : 'no key';
}

test('a wallet that can pay for gas but not the L1 fee leaves the call to a richer one', async () => {
  expect(await dealBesideNewKey({})).toBe('the new key');
  expect(await dealBesideNewKey({ rollupFee: async () => 15_000_000n })).toBe('the old key');
});

test('a call that reverts as one wallet goes to another, but only where the caller matters', async () => {
  const estimate = async (from) => (from === ADDRESS ? { ok: true, gas: 100_000n } : { ok: false, revertData: null });
  expect(await dealBesideNewKey({ estimate }, true)).toBe('the old key');
  expect(await dealBesideNewKey({ estimate }, false)).toBe('no key');
});

test.each([
  [99, false],
  [100, true],
])('a low count at block %i strands the slots that were signed at block 100: %s', async (number, stranded) => {
  let now = NOW;
  const head = async () => ({ number, hash: '0x01', gasLimit: 30_000_000n });
  const answers = { head, account: async () => ({ nonce: 0, balance: 0n }), recount: async () => 0 };
  const { sender, slots } = await stage(answers, { clock: { now: () => now } });
  await sender.run();
  now += POLICY.intervalMs;
  await sender.run();
  expect(await slots()).toMatchObject([{ stranded }, { stranded }]);
});
