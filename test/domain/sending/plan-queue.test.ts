import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { sum } from '../../../src/domain/bigint.js';
import { POOL_PAYS } from '../../../src/domain/sending/intent.js';
import { gasLimitFor, planQueue, roomOf } from '../../../src/domain/sending/plan-queue.js';
import { forAll, views, wei } from './arbitraries.js';
import { ADDRESS, anAttempt, anIntent, aSlot, aView, fees, NOW, POLICY } from './builders.js';

/** At this price an intent costs its gas limit. */
const FEES = fees(1n, 1n);
const queueOf = (costs) => costs.map((gasLimit, index) => anIntent(`${index}`, { gasLimit }));
const ofPool = (budget) => new Map(budget ? [[POOL_PAYS, budget]] : []);
const room = (address, changes = {}) => ({ address, nextNonce: 5, free: 4, spendable: 100n, stuck: false, ...changes });

test.each([
  [100_000n, 120_000n],
  [900_000n, 1_000_000n],
  [1_000_001n, null],
])('an estimate of %s gets a gas limit of %s', (gas, limit) => expect(gasLimitFor(gas, 1_000_000n)).toBe(limit));

describe("a wallet's room", () => {
  const refused = aSlot(5, { lastSend: { result: 'no_funds', at: NOW } });
  test.each([
    ["starts at the chain's count", [aSlot(2)], {}, { nextNonce: 5, free: 4, stuck: false }],
    ['starts above our highest, and counts holes', [aSlot(7)], {}, { nextNonce: 8, free: 1 }],
    ['is never negative', [aSlot(9)], {}, { free: 0 }],
    ['ignores a slot that is out of reach', [aSlot(20)], { balance: 7n }, { nextNonce: 5, free: 4, spendable: 7n }],
    ['ends at a stranded slot', [aSlot(7, { stranded: true })], {}, { nextNonce: 5, free: 2 }],
    [
      'sets aside rollup fees',
      [aSlot(5, { attempts: [anAttempt({ rollupFee: 9n })] })],
      { balance: 21_000_010n },
      { spendable: 1n },
    ],
    ['is one for a delegated account', [], { delegated: true }, { free: 1 }],
    ['is none once the node refuses the wallet', [refused], {}, { free: 0 }],
    ['sets aside what is in flight', [aSlot(4), aSlot(5)], { balance: 21_000_001n }, { spendable: 1n }],
    ['is stuck once passed over', [aSlot(5)], { headNumber: 101, now: NOW + POLICY.bumpAfterMs }, { stuck: true }],
    ['stays stuck after a bump', [aSlot(5, { attempts: [anAttempt(), anAttempt()] })], {}, { stuck: true }],
  ])('%s', (_, slots, chain, expected) => expect(roomOf(ADDRESS, aView(slots, chain))).toMatchObject(expected));

  test('never offers a nonce that a row or the chain has', () => {
    forAll(views, (view) => {
      const { nextNonce, free } = roomOf(ADDRESS, view);
      return (
        nextNonce >= view.chain.account.nonce &&
        view.slots.every(({ nonce }) => nonce < nextNonce || nonce >= nextNonce + free)
      );
    });
  });
});

describe('dealing the queue', () => {
  const budget = { limit: 50n, spent: 20n };
  test.each([
    [
      'fills the emptiest wallet',
      [1n, 1n, 1n],
      [room('a', { free: 3 }), room('b')],
      null,
      ['0 b5', '1 a5', '2 b6'],
      null,
    ],
    ['stops when the wallets are full', [1n, 1n], [room('a', { free: 1 })], null, ['0 a5'], null],
    ['passes a wallet that cannot pay', [60n, 60n], [room('a'), room('b', { free: 1 })], null, ['0 a5', '1 b5'], null],
    ['keeps cheap intents behind one that waits for funds', [101n, 1n], [room('a')], null, [], 'funds'],
    ['waits for a moving wallet', [1n, 1n], [room('a', { stuck: true }), room('b', { free: 1 })], null, ['0 b5'], null],
    ['uses a stuck wallet if there is no other', [1n], [room('a', { stuck: true })], null, ['0 a5'], null],
    ['spends the budget to the last wei', [30n, 1n], [room('a')], budget, ['0 a5'], 'budget'],
    ['keeps cheap intents behind one that waits for budget', [31n, 1n], [room('a')], budget, [], 'budget'],
    ['passes one that no day could pay for', [51n, 1n], [room('a')], budget, ['1 a5'], 'budget'],
  ])('%s', (_, costs, rooms, budget, expected, shortOf) => {
    const plan = planQueue(queueOf(costs), rooms, FEES, ofPool(budget));
    expect(plan.assignments.map(({ intent, address, nonce }) => `${intent.key} ${address}${nonce}`)).toEqual(expected);
    const lacksBudget = plan.spentOut.size > 0 || plan.setAside.some(({ lacks }) => lacks === 'budget');
    expect(plan.lacksFunds ? 'funds' : lacksBudget ? 'budget' : null).toBe(shortOf);
  });

  test.each([
    [
      'has the first payer with room pay',
      [
        [20n, 'shop', 'bank'],
        [20n, 'shop', 'bank'],
      ],
      ['shop', 'bank'],
    ],
    [
      'lets another payer go on past one that has run out',
      [
        [31n, 'shop'],
        [1n, 'shop'],
        [1n, 'bank'],
      ],
      ['bank'],
    ],
    [
      "never charges a client for the pool's intent",
      [
        [31n, POOL_PAYS],
        [30n, 'shop'],
      ],
      ['shop'],
    ],
    ['sets no limit for a payer that has none', [[90n, 'shop', 'rich']], ['rich']],
  ])('%s', (_, intents, payers) => {
    const queue = intents.map(([gasLimit, ...payers], index) => anIntent(`${index}`, { gasLimit, payers }));
    const budgets = new Map(['shop', 'bank', POOL_PAYS].map((payer) => [payer, budget]));
    expect(planQueue(queue, [room('a')], FEES, budgets).assignments.map(({ payer }) => payer)).toEqual(payers);
  });

  test.each([
    ['keeps an intent with the wallet that it was simulated as', 40n, 'a'],
    ['moves it to one that can also pay its rollup fee', 41n, 'b'],
  ])('%s', (_, rollupFee, address) => {
    const rooms = [room('a', { free: 1 }), room('b', { spendable: 200n })];
    const plan = planQueue(queueOf([60n]), rooms, FEES, ofPool(null), new Map([['0', { from: 'a', rollupFee }]]));
    expect(plan.assignments).toMatchObject([{ address }]);
  });

  test('gives each intent one nonce, in order and with no gap, within room, funds and budget', () => {
    const wallets = fc
      .array(fc.record({ nextNonce: fc.nat(9), free: fc.nat(4), spendable: wei(200n), stuck: fc.boolean() }), {
        maxLength: 3,
      })
      .map((parts) => parts.map((part, index) => Object.freeze(room(`0x${index}`, part))));
    const budgets = fc.option(fc.record({ limit: wei(300n), spent: wei(100n) }));
    const costOf = (assignments) => sum(assignments.map(({ intent }) => intent.gasLimit));

    forAll(fc.array(wei(80n)).map(queueOf), wallets, budgets, (queue, rooms, budget) => {
      const { assignments } = planQueue(queue, rooms, FEES, ofPool(budget));
      const dealt = assignments.map(({ intent }) => intent);
      expect(dealt).toEqual(queue.filter((intent) => dealt.includes(intent)));
      if (budget && dealt.length > 0) expect(budget.spent + costOf(assignments)).toBeLessThanOrEqual(budget.limit);
      for (const { address, nextNonce, free, spendable } of rooms) {
        const own = assignments.filter((assignment) => assignment.address === address);
        expect(own.map(({ nonce }) => nonce)).toEqual(own.map((_, index) => nextNonce + index));
        expect(own.length).toBeLessThanOrEqual(free);
        expect(costOf(own)).toBeLessThanOrEqual(spendable);
      }
    });
  });
});
