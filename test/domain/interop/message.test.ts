import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { applyVerdict, followRelayReport } from '../../../src/domain/interop/plan-message.js';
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

const intent = { key: `interop:relay:${HASH}:1`, emission: sent(1).place };
const inFlight = message({ status: 'submitted', intent, tries: 1, dueAt: null });
const failed = message({ status: 'failed', error: 'no', retries: 3, dueAt: null });
const relayedBy = (by) => reconcile(inFlight, [sent(1), relayed(by)], AROUND);
const unpaid = message({ waitingFor: { code: 'sponsorship', detail: null, since: 0 }, dueAt: 2 * NOW });
const again = { status: 'pending', error: null, relay: null, intent: null, dueAt: NOW };

describe('reconcile', () => {
  it.each([
    ['makes a new message due', null, [sent(1)], { ...again, root: HASH, depth: 0 }],
    ['skips a destination outside the set', null, [sent(1, 5)], { status: 'skipped', dueAt: null }],
    ['leaves a failed message alone', failed, [sent(1), authorized()], { status: 'failed', dueAt: null }],
    ['restores the retries at a resend', failed, [sent(1), sent(2)], { ...again, retries: 0, emission: sent(2).place }],
    ['keeps a try whose emission stands', inFlight, [sent(1), sent(2)], { status: 'submitted', intent }],
    ['drops a try whose emission moved', inFlight, [sent(2)], { ...again, emission: sent(2).place }],
    ['orphans a message with no emission', inFlight, [], { status: 'orphaned', intent: null, dueAt: null }],
    ['revives an orphan whose block returns', reconcile(inFlight, [], AROUND), [sent(1)], again],
    ['lets a relay win over failure', failed, [sent(1), relayed(OURS)], { status: 'relayed', error: null }],
    [
      "drops our try at someone else's relay",
      inFlight,
      [sent(1), relayed(THEIRS)],
      { intent: null, relay: { ours: false } },
    ],
    [
      'follows our try again when its relay is gone',
      relayedBy(OURS),
      [sent(1)],
      { status: 'submitted', intent, relay: null },
    ],
    ['starts again when their relay is gone', relayedBy(THEIRS), [sent(1)], again],
    ['looks again at an authorization', unpaid, [sent(1), authorized()], { dueAt: NOW }],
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

describe('applyVerdict', () => {
  const reverted = { kind: 'reverted', reason: 'no' };
  const wait = (code) => ({ kind: 'wait', code, detail: null });
  const unindexed = applyVerdict(message(), { kind: 'executed' }, POLICY, NOW);

  it.each([
    [
      'numbers each try',
      message({ tries: 4 }),
      { kind: 'send', funding: null },
      { dueAt: null, intent: { key: `interop:relay:${HASH}:5` } },
    ],
    [
      'backs off after a revert',
      message(),
      reverted,
      { tries: 1, retries: 1, dueAt: NOW + 100, waitingFor: { code: 'retry' } },
    ],
    ['doubles the pause', message({ retries: 1 }), reverted, { status: 'pending', dueAt: NOW + 200 }],
    ["counts the sender's revert once", message({ tries: 1, setback: 'no' }), reverted, { tries: 1, setback: null }],
    ['fails after the last retry', message({ retries: 2 }), reverted, { status: 'failed', error: 'no', dueAt: null }],
    [
      'spends no retry on an outage',
      message({ setback: 'no' }),
      wait('node_unavailable'),
      { retries: 0, setback: 'no' },
    ],
    ['keeps a relay through an outage', unindexed, wait('node_unavailable'), { status: 'relayed', waitingFor: null }],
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
      { status: 'relayed', dueAt: NOW + 100 },
    ],
    ['seldom looks at what nobody pays for', message(), wait('sponsorship'), { dueAt: NOW + 3_600_000 }],
    ['ends an expired message', message(), { kind: 'expired' }, { status: 'expired', dueAt: null }],
    [
      'states the cap',
      message(),
      { kind: 'too_costly', gas: 501n },
      { status: 'skipped', error: 'it needs 501 gas, and the cap is 500' },
    ],
  ])('%s', (_, before, verdict, expected) => {
    expect(applyVerdict(before, verdict, POLICY, NOW)).toMatchObject(expected);
  });
});

describe("the sender's report", () => {
  it.each([
    [
      'of a revert is checked before it counts',
      inFlight,
      { state: 'reverted' },
      { ...again, setback: 'why', retries: 0 },
    ],
    [
      'of a withdrawal spends no retry',
      inFlight,
      { state: 'dropped', cause: 'withdrawn' },
      { setback: null, dueAt: NOW + 100 },
    ],
    ["of an older try's revert is ignored", inFlight, { key: 'older', state: 'reverted' }, inFlight],
    ["of an older try's success wins", failed, { key: 'older', state: 'succeeded' }, { status: 'relayed', dueAt: NOW }],
    ['does not undo an indexed relay', relayedBy(OURS), { state: 'reverted' }, { status: 'relayed', intent: null }],
  ])('%s', (_, before, report, expected) => {
    expect(followRelayReport(before, { key: intent.key, ...report }, 'why', POLICY, NOW)).toMatchObject(expected);
  });
});

describe('when its send is reorged', () => {
  it('a relay that the follower has not seen is no longer believed', () => {
    const relay = { txHash: HASH, ours: true, indexed: false };
    const reported = message({ status: 'relayed', relay, intent: { key: 'k', emission: sent(1).place }, dueAt: null });
    expect(reconcile(reported, [], AROUND)).toMatchObject({ status: 'orphaned', relay: null });
    expect(reconcile(reported, [sent(2)], AROUND)).toMatchObject({ status: 'pending', dueAt: NOW });
  });

  it('a late report of success does not bring it back', () => {
    const gone = reconcile(message({ intent: { key: 'k', emission: sent(1).place } }), [], AROUND);
    expect(followRelayReport(gone, { key: 'k', state: 'succeeded', txHash: HASH }, '', POLICY, NOW)).toMatchObject({
      status: 'orphaned',
    });
  });

  it('a cancel stands until a real resend', () => {
    const cancelled = message({ status: 'failed', error: 'cancelled', dueAt: null });
    const moved = reconcile(reconcile(cancelled, [], AROUND), [sent(2)], AROUND);
    expect(moved).toMatchObject({ status: 'failed', error: 'cancelled' });
    expect(reconcile(moved, [sent(2), sent(3)], AROUND)).toMatchObject({ status: 'pending' });
  });
});
