import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { followReport } from '../../../src/domain/cctp/follow-report.js';
import { planTransfer, postponed, recheckSettlement, watchForClaim } from '../../../src/domain/cctp/plan-transfer.js';
import { afterRequest, afterServing, needsRequest } from '../../../src/domain/cctp/reattestation.js';
import { transferIdIn } from '../../../src/domain/cctp/transfer.js';
import { aTransfer, check, DAY, HOUR, MINUTE, POLLING, T0, word } from './builders.js';

const POLICY = { intervalMs: 2000, maxRetries: 3, fallbackHoldMs: 10 * MINUTE };
const [TX, BUMPED, THEIRS] = [word(0xa), word(0xb), word(0xc)];

const READY = { kind: 'ready', remoteDomain: 10001, xReservePaused: false };
const PAUSED = { ...READY, xReservePaused: true };
const WAIT = { kind: 'wait', code: 'transmitter_paused', reason: 'Pausable: paused' };
const EXPIRED = { kind: 'reattest', reason: 'Message expired and must be re-signed' };
const UNSIGNED = { kind: 'reattest', reason: 'Invalid signature: not attester' };
const UNEXPLAINED = { kind: 'unexplained', reason: 'boom' };
const FINAL = { kind: 'final', reason: 'zero fallback' };
const SETTLEMENT = { txHash: THEIRS, blockNumber: 50, final: false, outcome: 'fallback', recovered: false };
const SETTLED = { kind: 'settled', settlement: SETTLEMENT };

const QUEUED = { state: 'queued', waitingFor: null };
const SENT = { state: 'sent', txHash: TX, waitingFor: null };
const REVERTED = { state: 'reverted', txHash: TX, data: 'boom' };
const LOGS = [
  { kind: 'recovered', nonce: word(1) },
  { kind: 'outcome', outcome: 'forwarded' },
];
const SUCCEEDED = { state: 'succeeded', txHash: TX, blockNumber: 7, logs: LOGS, final: false };

/** Logs and revert data are written here as what they decode to. */
const decoder = { events: (logs) => logs, revertReason: (data) => data };
const plan = (transfer, finding, now = T0) => planTransfer(transfer, finding, now, POLICY);
const follow = (transfer, report, now = T0) =>
  followReport(transfer, { key: transfer.intentKey, ...report }, decoder, now, 2000);

const fresh = aTransfer();
const trying = plan(fresh, READY);
const submitted = follow(trying, SENT, T0 + 1);
const confirmed = follow(submitted, SUCCEEDED, T0 + 2);

describe('planning a transfer', () => {
  it('gives each try a key of its own, which leads back to the transfer', () => {
    const again = plan(follow(trying, REVERTED), READY);
    expect(trying).toMatchObject({ status: 'attested', dueAt: null, remoteDomain: 10001 });
    expect(again).toMatchObject({ setback: null, ethTxHash: TX });
    expect(again.intentKey).not.toBe(trying.intentKey);
    expect([trying.intentKey, again.intentKey].map(transferIdIn)).toEqual([fresh.id, fresh.id]);
  });

  it.each([
    ['a simulated revert', fresh, FINAL, 'Gas estimation failed: zero fallback'],
    ['a mined revert', follow(submitted, REVERTED), FINAL, `Tx reverted: ${TX}`],
    ['a spent nonce', fresh, { kind: 'final', reason: 'Nonce already used' }, 'Nonce already used'],
  ])('fails at once on %s that is final', (_name, transfer, finding, error) => {
    expect(plan(transfer, finding)).toMatchObject({ status: 'failed', error, dueAt: T0, waitingFor: null });
  });

  it('still names a mined revert when later tries fail in simulation', () => {
    const again = follow(plan(plan(follow(submitted, REVERTED), UNEXPLAINED), READY), QUEUED);
    const simulated = follow(again, { ...REVERTED, txHash: null });
    expect(plan(plan(simulated, UNEXPLAINED), UNEXPLAINED)).toMatchObject({ status: 'failed', ethTxHash: TX });
  });

  it('fails on the third unexplained revert, waiting longer after each', () => {
    const first = plan(fresh, UNEXPLAINED);
    const second = plan(first, UNEXPLAINED);
    const error = 'Gas estimation failed: boom';
    expect(first).toMatchObject({ status: 'attested', error, dueAt: T0 + 2000, waitingFor: { code: 'retry' } });
    expect(second.status).toBe('attested');
    expect(second.dueAt).toBeGreaterThan(first.dueAt);
    expect(plan(second, UNEXPLAINED)).toMatchObject({ status: 'failed', error, retries: 3 });
  });

  it.each([
    ['a pause', (transfer, now) => plan(transfer, WAIT, now), 'transmitter_paused'],
    ['an outage', (transfer, now) => postponed(transfer, 'down', now, POLICY), 'node_unavailable'],
  ])('waits out %s for free, looking less often as it lasts', (_name, meet, code) => {
    const first = meet(fresh, T0);
    const later = meet(first, T0 + DAY);
    expect(first.dueAt).toBe(T0 + 2000);
    expect(later).toMatchObject({ status: 'attested', retries: 0, error: null, waitingFor: { code, since: T0 } });
    expect(later.dueAt).toBe(T0 + DAY + MINUTE);
  });

  it('keeps a revert to be explained, and a confirmation, through an outage', () => {
    expect(postponed(follow(submitted, REVERTED), 'down', T0, POLICY).setback).toEqual({ reason: 'boom', txHash: TX });
    const theirs = plan(fresh, SETTLED);
    expect(postponed(theirs, 'down', T0 + 5, POLICY)).toEqual({ ...theirs, dueAt: T0 + 2005 });
  });
});

describe('a paused xReserve', () => {
  const held = plan(fresh, PAUSED, T0 + HOUR);
  const end = T0 + HOUR + 10 * MINUTE;

  it('holds a transfer from when it first met the pause, then lets it fall back', () => {
    const last = plan(held, PAUSED, end - 1);
    expect(last).toMatchObject({ intentKey: null, dueAt: end, waitingFor: { code: 'xreserve_paused' } });
    expect(plan(last, PAUSED, end)).toMatchObject({ intentKey: expect.any(String), waitingFor: null });
  });

  it('does not start the hold again after another wait', () => {
    expect(plan(plan(held, WAIT, end - 1), PAUSED, end).intentKey).not.toBeNull();
  });

  it('gives a later pause a hold of its own', () => {
    const released = plan(held, READY, end - 1);
    expect(plan(released, PAUSED, end + HOUR)).toMatchObject({ intentKey: null, pausedSince: end + HOUR });
  });

  it('holds nothing when the hold is zero', () => {
    expect(planTransfer(fresh, PAUSED, T0, { ...POLICY, fallbackHoldMs: 0 }).intentKey).not.toBeNull();
  });
});

describe("someone else's settlement", () => {
  const theirs = plan(fresh, SETTLED);
  const recheck = (settlement, headNumber) => recheckSettlement(theirs, { settlement, headNumber }, T0 + 9, POLICY);

  it('confirms with their hash and outcome, and is checked again until final', () => {
    expect(theirs).toMatchObject({ status: 'confirmed', ethTxHash: THEIRS, outcome: 'fallback', dueAt: T0 + 2000 });
    expect(recheck({ ...SETTLEMENT, final: true }, 200)).toEqual({ ...theirs, finalized: true, dueAt: null });
  });

  it('returns the transfer to attested when a reorg removes it', () => {
    expect(recheck(null, 50)).toEqual({ ...fresh, dueAt: T0 + 9 });
  });

  it('stands when the node has not reached its block', () => {
    expect(recheck(null, 49)).toEqual({ ...theirs, dueAt: T0 + 2009 });
  });
});

describe("following the sender's reports", () => {
  it('shows the latest attempt, then the mined one, and keeps the first times', () => {
    const bumped = follow(submitted, { ...SENT, txHash: BUMPED }, T0 + 5);
    expect(bumped).toMatchObject({ status: 'submitted', ethTxHash: BUMPED, submittedAt: T0 + 1 });
    const mined = follow(bumped, SUCCEEDED, T0 + 6);
    expect(mined).toMatchObject({ status: 'confirmed', ethTxHash: TX, outcome: 'forwarded', recovered: true });
    expect(mined).toMatchObject({ ethBlockNumber: 7, finalized: false, submittedAt: T0 + 1, confirmedAt: T0 + 6 });
    expect(follow(mined, { ...SUCCEEDED, final: true }, T0 + 7)).toEqual({ ...mined, finalized: true });
  });

  it('has a time of submission even if the first news is of success', () => {
    expect(follow(trying, SUCCEEDED, T0 + 3).submittedAt).toBe(T0 + 3);
  });

  it('returns to submitted after a reorg, with no trace of the outcome', () => {
    expect(follow(confirmed, SENT, T0 + 9)).toEqual(submitted);
  });

  it('shows why the sender waits', () => {
    const waitingFor = { code: 'funds', detail: null, since: T0 };
    expect(follow(submitted, { ...QUEUED, waitingFor })).toMatchObject({ status: 'attested', waitingFor });
    expect(follow(trying, { ...SENT, waitingFor })).toMatchObject({ status: 'submitted', waitingFor });
  });

  it.each([
    [REVERTED, { setback: { reason: 'boom', txHash: TX }, submittedAt: T0 }],
    [
      { ...REVERTED, txHash: null, data: null },
      { setback: { reason: null, txHash: null }, submittedAt: null },
    ],
    [
      { state: 'too_costly', gas: '3000000' },
      { waitingFor: { code: 'gas_limit' }, dueAt: T0 + 2000 },
    ],
    [{ state: 'dropped', cause: 'withdrawn' }, { setback: null }],
    [{ state: 'dropped', cause: 'invalid' }, { setback: { txHash: null } }],
  ])('hands the transfer back to the submitter on %j', (report, expected) => {
    const idle = { status: 'attested', intentKey: null, dueAt: T0, retries: 0 };
    expect(follow(trying, report)).toMatchObject({ ...idle, ...expected });
  });

  it.each([QUEUED, SENT, REVERTED])('ignores $state from an earlier try', (report) => {
    expect(follow(confirmed, { ...report, key: 'earlier' })).toBe(confirmed);
  });

  it('lets the success of an earlier try win over a failure', () => {
    const revived = follow(plan(fresh, FINAL), { ...SUCCEEDED, key: 'earlier' });
    expect(revived).toMatchObject({ status: 'confirmed', error: null, intentKey: 'earlier' });
  });
});

describe('re-attestation', () => {
  const asked = (finding, accepted) => afterRequest(plan(fresh, finding), accepted, T0);
  const sameBytes = (transfer, now) => afterServing(transfer, fresh, now, POLLING);

  it('asks Iris once, and again only after an hour', () => {
    const waiting = plan(asked(EXPIRED, true), EXPIRED, T0 + 5);
    expect(waiting).toMatchObject({ status: 'attested', retries: 0, waitingFor: { code: 'reattestation' } });
    expect([fresh, plan(fresh, EXPIRED), waiting].map((one) => needsRequest(one, T0 + 9))).toEqual([
      false,
      true,
      false,
    ]);
    expect(needsRequest(waiting, T0 + HOUR)).toBe(true);
  });

  it.each([{ message: '0x01' }, { attestation: '0x02' }])('goes on at once with new bytes %j', (change) => {
    const renewed = afterServing(asked(EXPIRED, true), { ...fresh, ...change }, T0 + 5, POLLING);
    expect(renewed).toEqual({ ...fresh, ...change, dueAt: T0 + 5 });
  });

  it('never swaps the bytes of a transfer that did not ask', () => {
    expect(afterServing(submitted, { message: '0x01', attestation: '0x02' }, T0, POLLING)).toBe(submitted);
    expect(afterRequest(submitted, true, T0)).toBe(submitted);
  });

  it.each([
    ['an expired burn', EXPIRED, false, 7 * DAY],
    ['a bad signature that Iris agreed to replace', UNSIGNED, true, 30 * MINUTE],
  ])('gives up on %s only when its patience ends', (_name, finding, accepted, patienceMs) => {
    const transfer = asked(finding, accepted);
    expect(sameBytes(transfer, T0 + patienceMs - 1)).toBe(transfer);
    const error = `Gas estimation failed: ${finding.reason}`;
    expect(sameBytes(transfer, T0 + patienceMs)).toMatchObject({ status: 'failed', error });
  });

  it('fails a bad signature when Iris has no other, but never before asking', () => {
    expect(sameBytes(asked(UNSIGNED, false), T0).status).toBe('failed');
    expect(sameBytes(plan(fresh, UNSIGNED), T0 + 30 * DAY).status).toBe('attested');
  });
});

it('never strands a transfer, repeats a key, or fails without a revert, in any history', () => {
  const step = fc.record({
    finding: fc.constantFrom(READY, READY, READY, PAUSED, WAIT, EXPIRED, UNEXPLAINED, SETTLED, FINAL, 'outage'),
    report: fc.constantFrom(QUEUED, SENT, REVERTED, SUCCEEDED, { state: 'dropped', cause: 'withdrawn' }),
    ms: fc.nat(5 * MINUTE),
  });
  check(
    fc.property(fc.array(step, { maxLength: 40, size: 'max' }), (history) => {
      let [transfer, now, unexplained] = [fresh, T0, 0];
      const keys = new Set();
      for (const { finding, report, ms } of history) {
        now += ms;
        if (transfer.intentKey) transfer = follow(transfer, report, now);
        else if (finding === 'outage') transfer = postponed(transfer, 'down', now, POLICY);
        else if (transfer.status === 'confirmed') {
          transfer = recheckSettlement(transfer, { settlement: null, headNumber: 50 }, now, POLICY);
        } else {
          transfer = plan(transfer, finding, now);
          if (finding === UNEXPLAINED) unexplained++;
          expect(transfer.status === 'failed').toBe(finding === FINAL || unexplained === 3);
          expect(keys.has(transfer.intentKey)).toBe(false);
          if (transfer.intentKey) keys.add(transfer.intentKey);
        }
        const { status, intentKey, dueAt, outcome, confirmedAt, retries } = transfer;
        const owners = [intentKey, dueAt].filter((owner) => owner !== null).length;
        expect([retries, owners]).toEqual([unexplained, 1]);
        expect([outcome !== null, confirmedAt !== null]).toEqual([status === 'confirmed', status === 'confirmed']);
        if (status === 'failed') return;
      }
    }),
  );
});

it('watches a failed transfer for a claim, at least hourly, for thirty days', () => {
  const HOUR = 60 * MINUTE;
  const dead = plan(fresh, FINAL);
  const watchedAt = (now, settlement = null) => watchForClaim(dead, settlement, now, POLICY);
  expect(watchedAt(T0 + 29 * 24 * HOUR)).toMatchObject({ status: 'failed', dueAt: T0 + (29 * 24 + 1) * HOUR });
  expect(watchedAt(T0 + 31 * 24 * HOUR)).toMatchObject({ status: 'failed', dueAt: null });
  expect(watchedAt(T0 + HOUR, SETTLEMENT)).toMatchObject({ status: 'confirmed', error: null });
});
