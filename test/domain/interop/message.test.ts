import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { over, UNTRIED } from '../../../src/domain/delivery/delivery.js';
import { applyRelayVerdict, followRelayReport } from '../../../src/domain/interop/message.js';
import { messageNotices } from '../../../src/domain/interop/notices.js';
import { reconcile } from '../../../src/domain/interop/reconcile.js';
import { reconcileRefund } from '../../../src/domain/interop/refund.js';
import { check } from '../cctp/builders.js';
import {
  AROUND,
  authorized,
  claimed,
  HASH,
  message,
  NOW,
  OURS,
  POLICY,
  receipt,
  relayed,
  sent,
  THEIRS,
} from './builders.js';

const key = `interop:relay:${HASH}:1`;
const queued = applyRelayVerdict(message(), { kind: 'send', funding: null }, POLICY, NOW);
const follow = (before, report) => followRelayReport(before, { key, txHash: HASH, ...report }, 'why', POLICY, NOW);
const inFlight = follow(queued, { state: 'sent', waitingFor: null });
const failed = message({ status: 'failed', error: 'no', delivery: over({ tries: 3, retries: 3 }) });
const relayedBy = (by) => reconcile(inFlight, [sent(1), relayed(by)], AROUND);
const unpaid = message({}, { waitingFor: { code: 'sponsorship', detail: null, since: 0 }, dueAt: 2 * NOW });
const again = { status: 'pending', error: null, relay: null, delivery: { kind: 'held', dueAt: NOW } };
const atRest = { kind: 'over', key: null, dueAt: null };
const trying = { kind: 'trying', key, isSent: true };

describe('reconcile', () => {
  it.each([
    ['makes a new message due', null, [sent(1)], { ...again, root: HASH, depth: 0 }],
    ['skips a destination outside the set', null, [sent(1, 5)], { status: 'skipped', delivery: atRest }],
    ['leaves a failed message alone', failed, [sent(1), authorized()], { status: 'failed', delivery: atRest }],
    [
      'restores the retries at a resend',
      failed,
      [sent(1), sent(2)],
      { ...again, delivery: { ...again.delivery, retries: 0 }, emission: sent(2).place },
    ],
    [
      'keeps a try whose emission stands',
      inFlight,
      [sent(1), sent(2)],
      { status: 'submitted', delivery: trying, triedEmission: sent(1).place },
    ],
    ['drops a try whose emission moved', inFlight, [sent(2)], { ...again, emission: sent(2).place }],
    ['orphans a message with no emission', inFlight, [], { status: 'orphaned', delivery: atRest }],
    ['revives an orphan whose block returns', reconcile(inFlight, [], AROUND), [sent(1)], again],
    ['lets a relay win over failure', failed, [sent(1), relayed(OURS)], { status: 'relayed', error: null }],
    [
      "drops our try at someone else's relay",
      inFlight,
      [sent(1), relayed(THEIRS)],
      { delivery: atRest, relay: { ours: false } },
    ],
    [
      'follows our try again when its relay is gone',
      relayedBy(OURS),
      [sent(1)],
      { status: 'submitted', delivery: trying, relay: null },
    ],
    ['starts again when their relay is gone', relayedBy(THEIRS), [sent(1)], again],
    ['looks again at an authorization', unpaid, [sent(1), authorized()], { delivery: { dueAt: NOW } }],
  ])('%s', (_, known, events, expected) => {
    expect(reconcile(known, events, AROUND)).toMatchObject(expected);
  });

  it('comes to the same message and refund in whatever order events are indexed', () => {
    const all = [sent(1), sent(2), sent(3), authorized(), relayed(OURS), receipt(20), claimed()];
    const step = ([known, refund], events) => [
      reconcile(known, events, AROUND),
      reconcileRefund(refund, events, [OURS], NOW),
    ];
    check(
      fc.property(fc.shuffledSubarray(all, { minLength: 1 }), (order) => {
        const oneByOne = order.reduce((state, _, at) => step(state, order.slice(0, at + 1)), [null, null]);
        expect(oneByOne).toEqual(
          step(
            [null, null],
            all.filter((event) => order.includes(event)),
          ),
        );
      }),
    );
  });
});

describe('applyRelayVerdict', () => {
  const reverted = { kind: 'reverted', reason: 'no' };
  const wait = (code) => ({ kind: 'wait', code, detail: null });
  const unindexed = applyRelayVerdict(message(), { kind: 'executed' }, POLICY, NOW);

  const revert = { reason: 'no', txHash: null };

  it.each([
    [
      'numbers each try',
      message({}, { tries: 4 }),
      { kind: 'send', funding: null },
      { delivery: { dueAt: null, key: `interop:relay:${HASH}:5` } },
    ],
    [
      'backs off after a revert',
      message(),
      reverted,
      { delivery: { tries: 1, retries: 1, dueAt: NOW + 100, waitingFor: { code: 'retry' } } },
    ],
    ['doubles the pause', message({}, { retries: 1 }), reverted, { status: 'pending', delivery: { dueAt: NOW + 200 } }],
    [
      "counts the sender's revert once",
      message({}, { tries: 1, revert }),
      reverted,
      { delivery: { tries: 1, revert: null } },
    ],
    [
      'fails after the last retry',
      message({}, { retries: 2 }),
      reverted,
      { status: 'failed', error: 'no', delivery: atRest },
    ],
    [
      'spends no retry on an outage',
      message({}, { revert }),
      wait('node_unavailable'),
      { delivery: { retries: 0, revert } },
    ],
    [
      'keeps a relay through an outage',
      unindexed,
      wait('node_unavailable'),
      { status: 'relayed', delivery: { kind: 'over', dueAt: NOW + 100 } },
    ],
    [
      'gives up a relay that the contract no longer shows',
      unindexed,
      wait('order'),
      { status: 'pending', relay: null },
    ],
    [
      'keeps asking about a relay that is not indexed',
      message(),
      { kind: 'executed' },
      { status: 'relayed', delivery: { dueAt: NOW + 100 } },
    ],
    ['seldom looks at what nobody pays for', message(), wait('sponsorship'), { delivery: { dueAt: NOW + 3_600_000 } }],
    ['ends an expired message', message(), { kind: 'expired' }, { status: 'expired', delivery: atRest }],
    [
      'states the cap',
      message(),
      { kind: 'too_costly', gas: 501n },
      { status: 'skipped', error: 'it needs 501 gas, and the cap is 500' },
    ],
  ])('%s', (_, before, verdict, expected) => {
    expect(applyRelayVerdict(before, verdict, POLICY, NOW)).toMatchObject(expected);
  });
});

describe("the sender's report", () => {
  it.each([
    [
      'of a revert is checked before it counts',
      inFlight,
      { state: 'reverted' },
      { ...again, delivery: { ...again.delivery, revert: { reason: 'why' }, retries: 0 } },
    ],
    [
      'of a first refusal is checked like a revert',
      inFlight,
      { state: 'dropped', cause: 'invalid' },
      { delivery: { revert: { reason: 'why' } } },
    ],
    [
      'of a refusal after a retry fails the message',
      { ...inFlight, delivery: { ...inFlight.delivery, retries: 1 } },
      { state: 'dropped', cause: 'invalid' },
      { status: 'failed', error: 'why' },
    ],
    [
      'of a withdrawal spends no retry',
      inFlight,
      { state: 'dropped', cause: 'withdrawn' },
      { delivery: { revert: null, retries: 0, dueAt: NOW + 100 } },
    ],
    ["of an older try's revert is ignored", inFlight, { key: 'older', state: 'reverted' }, inFlight],
    [
      "of an older try's success wins",
      failed,
      { key: 'older', state: 'succeeded' },
      { status: 'relayed', delivery: { key: null, dueAt: NOW } },
    ],
    ['does not undo an indexed relay', relayedBy(OURS), { state: 'reverted' }, { status: 'relayed', delivery: atRest }],
  ])('%s', (_, before, report, expected) => {
    expect(follow(before, report)).toMatchObject(expected);
  });
});

describe('when its send is reorged', () => {
  it('a relay that the follower has not seen is no longer believed', () => {
    const reported = follow(inFlight, { state: 'succeeded' });
    expect(reconcile(reported, [], AROUND)).toMatchObject({ status: 'orphaned', relay: null });
    expect(reconcile(reported, [sent(2)], AROUND)).toMatchObject(again);
  });

  it('a late report of success does not bring it back', () => {
    expect(follow(reconcile(queued, [], AROUND), { state: 'succeeded' })).toMatchObject({ status: 'orphaned' });
  });

  it('a cancel stands until a real resend', () => {
    const cancelled = message({ status: 'failed', error: 'cancelled', delivery: over(UNTRIED) });
    const moved = reconcile(reconcile(cancelled, [], AROUND), [sent(2)], AROUND);
    expect(moved).toMatchObject({ status: 'failed', error: 'cancelled' });
    expect(reconcile(moved, [sent(2), sent(3)], AROUND)).toMatchObject({ status: 'pending' });
  });
});

it('a wait for the budget keeps its age through a renewed try, is announced once, and ends with the send', () => {
  const waitingFor = { code: 'budget', detail: null, since: 5 };
  const second = `interop:relay:${HASH}:2`;
  const steps = [
    (before) => follow(before, { state: 'queued', waitingFor }),
    (before) => follow(before, { state: 'dropped', cause: 'expired' }),
    (before) => applyRelayVerdict(before, { kind: 'send', funding: null }, POLICY, NOW),
    (before) => follow(before, { key: second, state: 'queued', waitingFor: null }),
    (before) => follow(before, { key: second, state: 'queued', waitingFor: { ...waitingFor, since: NOW } }),
    (before) => follow(before, { key: second, state: 'sent', waitingFor: null }),
  ];
  const states = steps.reduce((all, step) => [...all, step(all.at(-1))], [queued]);
  expect(states.map(({ delivery }) => delivery.waitingFor)).toEqual([null, ...Array(5).fill(waitingFor), null]);
  expect(states.slice(1).flatMap((after, at) => messageNotices(states[at], after))).toEqual([
    'interop.held',
    'interop.submitted',
  ]);
});
