import { describe, expect, it } from 'vitest';
import { startTry } from '../../../src/domain/delivery/delivery.js';
import { claimSubject, followClaimReport, reconcileRefund } from '../../../src/domain/interop/refund.js';
import { amountToReserve, claimGas, spendable } from '../../../src/domain/interop/tank.js';
import { claimed, NOW, OURS, POLICY, receipt, THEIRS } from './builders.js';

const after = (known, ...events) => reconcileRefund(known, events, [OURS], NOW);
const owed = after(null, receipt(20));
const asked = { ...owed, delivery: startTry(owed.delivery, claimSubject(owed)) };
const { key } = asked.delivery;

describe('a refund', () => {
  it("is not made of someone else's receipt", () => {
    expect(after(null, receipt(20, THEIRS))).toBeNull();
  });

  it.each([
    [
      'is due at our receipt',
      null,
      [receipt(20)],
      { status: 'pending', amount: 4n, chainId: 901, delivery: { dueAt: NOW } },
    ],
    ['drops its claim when the receipt is gone', asked, [], { receipt: null, delivery: { kind: 'held', dueAt: null } }],
    ['starts again when the receipt moves', asked, [receipt(21)], { delivery: { kind: 'held', dueAt: NOW, tries: 1 } }],
    ['is claimed by anyone', owed, [receipt(20), claimed()], { status: 'claimed', delivery: { dueAt: null } }],
    ['is not claimed on another chain', owed, [receipt(20), claimed(902)], { status: 'pending' }],
    [
      'is due again when their claim is gone',
      after(owed, receipt(20), claimed()),
      [receipt(20)],
      { status: 'pending', delivery: { dueAt: NOW } },
    ],
    [
      'follows our claim again when it is gone',
      after(asked, receipt(20), claimed()),
      [receipt(20)],
      { status: 'pending', delivery: { kind: 'trying', key, dueAt: null } },
    ],
  ])('%s', (_, known, events, expected) => {
    expect(after(known, ...events)).toMatchObject(expected);
  });

  it.each([
    [
      'is claimed when our claim succeeds',
      0,
      { state: 'succeeded', txHash: '0x01' },
      '',
      { status: 'claimed', txHash: '0x01' },
    ],
    [
      'fails at once on a short tank',
      0,
      { state: 'reverted' },
      'InsufficientBalance',
      { status: 'failed', delivery: { dueAt: null } },
    ],
    [
      'takes an underflow for a short tank',
      0,
      { state: 'reverted' },
      'Panic(17)',
      { error: 'the gas tank is short (Panic(17))' },
    ],
    [
      'backs off after another revert',
      1,
      { state: 'reverted' },
      'MessageNotAuthorized',
      { delivery: { retries: 2, dueAt: NOW + 200 } },
    ],
    [
      'fails after its last retry',
      2,
      { state: 'reverted' },
      'InvalidOrigin',
      { status: 'failed', error: 'InvalidOrigin' },
    ],
    [
      "stays open until someone else's claim is indexed",
      2,
      { state: 'reverted' },
      'AlreadyClaimed',
      { status: 'pending', delivery: { dueAt: NOW + 400 } },
    ],
    [
      'spends no retry on a withdrawn claim',
      0,
      { state: 'dropped', cause: 'withdrawn' },
      '',
      { delivery: { retries: 0, dueAt: NOW + 100 } },
    ],
    ['ignores an older claim', 0, { key: 'older', state: 'reverted' }, 'InsufficientBalance', asked],
  ])('%s', (_, retries, report, problem, expected) => {
    const next = followClaimReport(
      { ...asked, delivery: { ...asked.delivery, retries } },
      { key, ...report },
      problem,
      POLICY,
      NOW,
    );
    expect(next).toMatchObject(expected);
  });
});

describe('a tank', () => {
  const account = { balance: 2_000_000n, pendingWithdrawal: 0n, baseFee: 2n, claimL1Fee: 0n };
  const nothing = { unclaimed: 0n, receipts: 0, nestedMessages: 0, inFlight: 0n };

  it.each([
    ['all of its balance', {}, {}, 2_000_000n],
    ['none of a pending withdrawal', { pendingWithdrawal: 500_000n }, {}, 1_500_000n],
    ['nothing that relays in flight need', {}, { inFlight: 7n }, 1_999_993n],
    ['nothing that receipts and their claims need', {}, { unclaimed: 200n, receipts: 2 }, 798_000n],
    ['less when a receipt has a nested message', {}, { receipts: 1, nestedMessages: 1 }, 1_329_000n],
    ['never less than nothing', { pendingWithdrawal: 2n ** 255n }, {}, 0n],
  ])('can spend %s', (_, changes, owing, expected) => {
    expect(spendable({ ...account, ...changes }, { ...nothing, ...owing })).toBe(expected);
  });

  it('sets aside a quarter more than the relay and its claim', () => {
    expect([0, 1, 2, 3, 100].map(claimGas)).toEqual([300_450n, 335_500n, 370_300n, 405_466n, 3_783_204n]);
    expect(amountToReserve({ relayCost: 329_000n, nestedMessages: 1 }, account)).toBe(1_250_000n);
  });
});

it("a claim's L1 fee is set aside for each receipt and each new relay", () => {
  const account = { balance: 1000n, pendingWithdrawal: 0n, baseFee: 0n, claimL1Fee: 100n };
  expect(spendable(account, { unclaimed: 0n, receipts: 3, nestedMessages: 0, inFlight: 0n })).toBe(700n);
  expect(amountToReserve({ relayCost: 100n, nestedMessages: 0 }, account)).toBe(250n);
});
