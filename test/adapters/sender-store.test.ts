import { setTimeout as sleep } from 'node:timers/promises';
import { beforeEach, describe, expect, test } from 'vitest';
import { keyOf, POOL_PAYS } from '../../src/domain/sending/intent.js';
import { strandedSlots } from '../../src/domain/sending/plan-wallet.js';
import { newSlot, reopened } from '../../src/domain/sending/slot.js';
import {
  ADDRESS,
  anAttempt,
  anInclusion,
  anIntent,
  aReceipt,
  aRequest,
  aTry,
  aView,
  fees,
  NOW,
} from '../domain/sending/builders.js';
import { memoryStore, postgresStore } from '../simulation/store/stores.js';
import { openDatabase } from '../support/database.js';

// One contract for both stores, so that what the simulation shows in memory holds for PostgreSQL.

const COST = 21_000_000n;
const STORES = { memory: async () => memoryStore(), PostgreSQL: async () => postgresStore(await openDatabase()) };

function slotFor(key, nonce, address = ADDRESS) {
  const attempt = anAttempt({ hash: `0xc${nonce}` });
  return newSlot({ chainId: 1, address }, nonce, 'relay', key && anIntent(key), attempt);
}

describe.each(Object.keys(STORES))('the sender store in %s', (name) => {
  let store, queue, slots;
  const submit = (...requests) => store.lane((intents) => intents.submit(requests, NOW));
  const withdraw = (...keys) => store.lane((intents) => intents.withdraw(keys));
  const read = async (limit = 100) =>
    (await store.lane((intents) => intents.read('relay', limit))).sort((a, b) => a.key.localeCompare(b.key));
  const due = async (now = NOW, limit = 100) => (await queue.due('relay', now, limit)).map(({ key }) => key);
  const nonces = async (from = 0) => (await slots.ofWallet(ADDRESS, from)).map(({ nonce }) => nonce);
  const stored = async (nonce) => (await slots.ofWallet(ADDRESS, 0)).find((slot) => slot.nonce === nonce);
  const claim = (...claimed) => slots.claim(claimed, []);
  const advance = async (nonce, stage, inclusion, receipt = null) =>
    slots.advance([{ ...(await stored(nonce)), stage, inclusion, receipt }]);
  const change = (key, changes) => ({ key, gasLimit: null, retryAt: null, ending: null, waitingFor: null, ...changes });

  beforeEach(async () => {
    store = await STORES[name]();
    ({ queue, slots } = store.onChain(1));
    await submit(aRequest('a'), aRequest('b'), aRequest('c'));
  });

  describe('the queue', () => {
    test('keeps an intent whole, and ignores a key that it knows', async () => {
      const accessList = [{ address: '0xc0', storageKeys: ['0x01'] }];
      const expectation = { address: '0xc0', topics: ['0x01'], group: 'g', ifUnmet: 'end', ifUnrehearsed: 'end' };
      const limits = { priority: 2n ** 200n, maxGas: 2n ** 60n, notAfter: NOW + 1 };
      const details = { ...limits, accessList, expectation, subject: { kind: 'lane:kind', id: '7' }, number: 3 };
      await submit(aRequest('d', details), aRequest('d'));
      await submit(aRequest('d', { data: '0xff' }));
      expect(await queue.due('relay', NOW, 1)).toEqual([anIntent('d', details)]);
    });

    test('serves its own chain and pool, by priority and then age', async () => {
      await submit(aRequest('d', { priority: 1n }), aRequest('e', { pool: 'claim' }), aRequest('f', { chainId: 2 }));
      expect(await due()).toEqual(['d', 'a', 'b', 'c']);
      expect(await due(NOW, 2)).toEqual(['d', 'a']);
      expect(await queue.openWork(NOW)).toEqual({ pools: ['claim', 'relay'], stopped: false, watching: false });
    });

    test('holds an intent back until its retry', async () => {
      await queue.update([change('a', { retryAt: NOW + 1 })]);
      expect(await due()).toEqual(['b', 'c']);
      expect(await due(NOW + 1)).toEqual(['a', 'b', 'c']);
    });

    test('ends stopped intents by their cause, unless they hold a nonce', async () => {
      await submit(aRequest('d', { notAfter: NOW }));
      await claim(slotFor('c', 5));
      await withdraw('a', 'b', 'c', 'unknown');
      expect(await due()).toEqual([]);
      expect(await queue.openWork(NOW)).toEqual({ pools: [], stopped: true, watching: true });
      await queue.endStopped(NOW);
      const causes = (await read()).map(({ state, cause }) => cause ?? state);
      expect(causes).toEqual(['withdrawn', 'withdrawn', 'sent', 'expired']);
    });

    test('lets a late simulation change only what is still queued', async () => {
      await claim(slotFor('a', 5));
      await queue.update([change('b', { ending: { state: 'too_costly', gas: '9' } })]);
      const ending = { state: 'reverted', txHash: null, data: null };
      await queue.update(['a', 'b', 'c'].map((key) => change(key, { ending })));
      expect((await read()).map(({ state }) => state)).toEqual(['sent', 'too_costly', 'reverted']);
    });

    test('explains a wait once, and keeps its start', async () => {
      await claim(slotFor('a', 5), slotFor('b', 6));
      await advance(5, 'mined', anInclusion('0xc5'));
      expect(await queue.explain({ pool: 'relay' }, 'node_unavailable', NOW)).toBe(1);
      expect(await queue.explain('unmined', 'node_unavailable', NOW + 1)).toBe(1);
      expect((await read()).map(({ waitingFor }) => waitingFor?.since)).toEqual([undefined, NOW + 1, NOW]);
      expect(await queue.explain({ key: 'b' }, null, NOW)).toBe(1);
      expect(await read()).toEqual([{ ...aTry('b'), state: 'sent', txHash: '0xc6', waitingFor: null }]);
    });
  });

  describe('a claim', () => {
    test('stores the bytes and takes the intent off the queue', async () => {
      expect(await claim(slotFor('a', 5), slotFor(null, 6))).toBe(true);
      const assigned = { ...slotFor('a', 5), intent: anIntent('a', { state: 'assigned' }) };
      expect(await slots.ofWallet(ADDRESS, 0)).toEqual([assigned, slotFor(null, 6)]);
      expect(await due()).toEqual(['b', 'c']);
      expect(await store.onChain(2).slots.ofWallet(ADDRESS, 0)).toEqual([]);
    });

    test.each([
      ['a nonce is taken', slotFor('c', 5)],
      ['an intent has a nonce', slotFor('a', 7)],
      ['an intent has a nonce in another wallet', slotFor('a', 7, '0xa2')],
      ['it names a nonce twice', slotFor('c', 6)],
      ['it names an intent twice', slotFor('b', 7)],
      ['an intent is withdrawn', slotFor('withdrawn', 7)],
      ['an intent has ended', slotFor('ended', 7)],
    ])('takes nothing when %s', async (_, spoiler) => {
      await submit(aRequest('withdrawn'), aRequest('ended'));
      await withdraw('withdrawn');
      await queue.update([change('ended', { ending: { state: 'too_costly', gas: '9' } })]);
      await claim(slotFor('a', 5));
      expect(await claim(slotFor('b', 6), spoiler)).toBe(false);
      expect(await nonces()).toEqual([5]);
      expect(await due()).toEqual(['b', 'c']);
    });

    test('has one winner among rivals for a nonce, or for an intent', async () => {
      const forNonce = await Promise.all(['a', 'b'].map((key) => claim(slotFor(key, 5))));
      const forIntent = await Promise.all([6, 7, 8, 9].map((nonce) => claim(slotFor('c', nonce))));
      expect([forNonce, forIntent].map((won) => won.filter(Boolean).length)).toEqual([1, 1]);
    });

    test('has one winner among rivals that take the same intents in opposite orders', async () => {
      const keys = Array.from({ length: 500 }, (_, index) => `key-${index}`);
      await submit(...keys.map((key) => aRequest(key)));
      // Open both connections first, so that the claims really meet.
      await Promise.all([read(), read()]);
      const rivals = Object.entries({ '0xa1': keys, '0xa2': keys.toReversed() });
      const claims = rivals.map(([address, order]) => order.map((key, nonce) => slotFor(key, nonce, address)));
      expect((await Promise.all(claims.map((claimed) => claim(...claimed)))).sort()).toEqual([false, true]);
    });

    test('keeps to the budget among rivals', async () => {
      const budget = { pool: 'relay', payer: POOL_PAYS, since: NOW - 1, limit: 3n * COST };
      const claims = Array.from({ length: 12 }, (_, nonce) => slots.claim([slotFor(null, nonce)], [budget]));
      expect((await Promise.all(claims)).filter(Boolean)).toHaveLength(3);
      expect(await slots.spent('relay', NOW - 1, POOL_PAYS)).toBe(3n * COST);
    });
  });

  describe('a slot', () => {
    const bump = anAttempt({ hash: '0xd5', ...fees(420n, 20n) });
    beforeEach(() => claim(slotFor('a', 5)));

    test('takes one of several rival attempts, after the first', async () => {
      const slot = await stored(5);
      const results = await Promise.all([1, 2, 3].map(() => slots.addAttempt(slot, bump)));
      expect(results.filter(Boolean)).toEqual([await stored(5)]);
      expect(await stored(5)).toMatchObject({ attempts: [...slot.attempts, bump], version: 1 });
    });

    test('ignores whoever read it before its last change', async () => {
      const stale = await stored(5);
      const current = await slots.addAttempt(stale, bump);
      await slots.advance([{ ...stale, stage: 'final', inclusion: anInclusion('0xff') }]);
      await slots.noteSends([{ ...stale, lastSend: { result: 'invalid', at: NOW } }]);
      expect(await stored(5)).toEqual(current);
    });

    test('notes a send without a new version or a report', async () => {
      await read();
      const noted = { ...(await stored(5)), lastSend: { result: 'accepted', at: NOW } };
      await slots.noteSends([noted]);
      expect(await stored(5)).toEqual(noted);
      expect(await read()).toEqual([]);
    });

    test('counts the rollup fee of its attempt', async () => {
      await slots.addAttempt(await stored(5), { ...bump, rollupFee: 2n ** 70n });
      expect((await stored(5)).attempts[1].rollupFee).toBe(2n ** 70n);
      expect(await slots.spent('relay', NOW - 1, POOL_PAYS)).toBe(2n * COST + 2n ** 70n);
    });

    test('reports the first abandonment at once, even of a withdrawn intent, and ends with it', async () => {
      const ending = { state: 'dropped', cause: 'invalid', words: 'denied' };
      await withdraw('a');
      await read();
      for (const key of ['a', 'b']) await queue.abandon(key, ending);
      await queue.abandon('a', { state: 'dropped', cause: 'stranded' });
      expect(await read()).toEqual([{ ...aTry('a'), ...ending }]);
      await advance(5, 'final', anInclusion('0xff'));
      await queue.endStopped(NOW);
      expect(await read()).toEqual([{ ...aTry('a'), ...ending }]);
      expect(await due()).toEqual(['b', 'c']);
    });

    test('is neither watched nor tended while it is stranded, but is still read with its wallet', async () => {
      await slots.advance([{ ...(await stored(5)), stranded: true }]);
      expect([(await queue.openWork(NOW)).watching, await slots.busyWallets(100)]).toEqual([false, []]);
      expect(await queue.explain('unmined', 'node_unavailable', NOW)).toBe(2);
      expect(await stored(5)).toMatchObject({ stranded: true });
    });

    test('is not taken for stranded when a count falls back by thousands of mined nonces', async () => {
      const past = Array.from({ length: 2000 }, (_, index) => slotFor(null, 6 + index));
      await claim(...past, slotFor('b', 2006));
      await slots.advance(past.map((slot) => ({ ...slot, stage: 'final', inclusion: anInclusion('0xff') })));
      expect(strandedSlots(aView(await slots.ofWallet(ADDRESS, 4)))).toEqual([]);
    });

    test('cannot be mined in no block', async () => {
      await expect(advance(5, 'mined', null)).rejects.toThrow();
    });

    test("frees its intent only when another's transaction is final", async () => {
      await advance(5, 'confirmed', anInclusion('0xff'));
      expect(await claim(slotFor('a', 6))).toBe(false);
      await advance(5, 'final', anInclusion('0xff'));
      expect(await read()).toEqual([{ ...aTry('a'), state: 'queued', waitingFor: null }]);
      expect(await claim(slotFor('a', 6))).toBe(true);
      expect(await read()).toMatchObject([{ state: 'sent', txHash: '0xc6' }]);
    });

    test('keeps its intent for good when its own call is final', async () => {
      await advance(5, 'final', anInclusion('0xc5'), aReceipt());
      expect(await claim(slotFor('a', 6))).toBe(false);
      expect(await read()).toMatchObject([{ state: 'succeeded', final: true }]);
      expect((await queue.openWork(NOW)).watching).toBe(false);
    });

    test('counts at its worst until there is a receipt, and again after a reorg', async () => {
      await slots.addAttempt(await stored(5), bump);
      expect(await slots.spent('relay', NOW - 1, POOL_PAYS)).toBe(2n * COST);
      await advance(5, 'confirmed', anInclusion('0xc5'), aReceipt({ cost: 2n ** 70n }));
      expect(await slots.spent('relay', NOW - 1, POOL_PAYS)).toBe(2n ** 70n);
      await slots.advance([reopened(await stored(5))]);
      expect(await slots.spent('relay', NOW - 1, POOL_PAYS)).toBe(2n * COST);
      expect([await slots.spent('relay', NOW, POOL_PAYS), await slots.spent('claim', 0, POOL_PAYS)]).toEqual([0n, 0n]);
    });

    test('is watched until it is final, and tended until it has a receipt', async () => {
      await claim(slotFor('b', 6), slotFor('c', 7), slotFor(null, 8));
      await advance(5, 'final', anInclusion('0xc5', 101), aReceipt());
      await advance(6, 'confirmed', anInclusion('0xc6', 101), aReceipt());
      await advance(7, 'confirmed', anInclusion('0xc7', 102), aReceipt());
      await advance(8, 'mined', anInclusion('0xc8', 102));
      const blocks = await slots.watchedBlocks();
      expect(blocks).toEqual([
        { number: 101, hash: '0xb101', confirmed: true },
        { number: 102, hash: '0xb102', confirmed: false },
      ]);
      expect(await slots.inBlock(blocks[0])).toEqual([await stored(6)]);
      expect([await nonces(9), await slots.busyWallets(102)]).toEqual([[8], [ADDRESS]]);

      await advance(8, 'mined', anInclusion('0xc8', 102), aReceipt());
      expect([await nonces(9), await slots.busyWallets(102), await slots.busyWallets(101)]).toEqual([
        [],
        [],
        [ADDRESS],
      ]);
    });
  });

  describe('a lane', () => {
    test('reads each change once, oldest intent first', async () => {
      expect(await read()).toEqual([]);
      await claim(slotFor('b', 5), slotFor('a', 6));
      expect(await store.lane((intents) => intents.read('claim', 9))).toEqual([]);
      expect([await read(1), await read(1), await read(1)]).toMatchObject([[{ key: 'a' }], [{ key: 'b' }], []]);
    });

    test('undoes its reads, submissions and withdrawals by a rollback', async () => {
      await claim(slotFor('a', 5));
      const work = store.lane(async (intents) => {
        await intents.read('relay', 9);
        await intents.submit([aRequest('d')], NOW);
        await intents.withdraw(['b']);
        throw new Error('rolled back');
      });
      await expect(work).rejects.toThrow('rolled back');
      expect(await read()).toMatchObject([{ key: 'a' }]);
      expect(await due()).toEqual(['b', 'c']);
    });

    test('does not miss a change that is made while it reads', async () => {
      await claim(slotFor('a', 5));
      const mined = { ...(await stored(5)), stage: 'confirmed', inclusion: anInclusion('0xc5'), receipt: aReceipt() };
      let advancing;
      await store.lane(async (intents) => {
        await intents.read('relay', 9);
        advancing = slots.advance([mined]);
        await sleep(100);
      });
      await advancing;
      expect(await read()).toMatchObject([{ state: 'succeeded' }]);
    });
  });
});

test.each([
  ['cctp:42:1', { kind: 'cctp', id: '42' }, 1],
  ['interop:relay:0xab:12', { kind: 'interop:relay', id: '0xab' }, 12],
])('an intent that version 0.1.0 inserts with only the key %s gets its subject', async (key, subject, number) => {
  const database = await openDatabase();
  await database.manager.query(
    `INSERT INTO sender_intent (key, chain_id, pool, target, data, access_list, priority, created_at)
     VALUES ($1, 1, 'relay', '0xc0', '0x01', '[]', 0, now())`,
    [key],
  );
  const { queue } = postgresStore(database).onChain(1);
  expect(await queue.due('relay', NOW, 9)).toMatchObject([{ key, subject, number }]);
  expect(keyOf({ subject, number })).toBe(key);
});
