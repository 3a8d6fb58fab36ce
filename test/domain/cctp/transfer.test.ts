import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { maySearch, recheckAt } from '../../../src/domain/cctp/settling.js';
import { mayFallBack, needsRequest, tryKeyOf } from '../../../src/domain/cctp/transfer.js';
import { transition } from '../../../src/domain/cctp/transition.js';
import { fromRow, toRow } from '../../../src/infrastructure/postgres/cctp/transfer-row.js';
import { aTransfer, check, DAY, HOUR, MINUTE, ROUTE, T0, word } from './builders.js';
import { receiptReader } from '../../../src/infrastructure/evm/cctp/read-receipt.js';
import { FORWARD_TOPICS, RECOVERED_TOPIC } from '../../../src/infrastructure/evm/cctp/router-abi.js';

const POLICY = { intervalMs: 2000, maxRetries: 3, confirmations: 1, fallbackHoldMs: 10 * MINUTE };
const [TX, BUMPED, THEIRS] = [word(0xa), word(0xb), word(0xc)];

const READY = { kind: 'ready', remoteDomain: 10001, fallback: null };
const PAUSED = { ...READY, fallback: 'paused' };
const WAIT = { kind: 'wait', code: 'transmitter_paused', reason: 'Pausable: paused' };
const EXPIRED = { kind: 'reattest', reason: 'Message expired and must be re-signed' };
const UNSIGNED = { kind: 'reattest', reason: 'Invalid signature: not attester' };
const UNEXPLAINED = { kind: 'unexplained', reason: 'boom' };
const FINAL = { kind: 'final', reason: 'zero fallback' };
const SETTLEMENT = {
  txHash: THEIRS,
  blockNumber: 50,
  final: false,
  outcome: 'fallback',
  recovered: false,
  received: 9n,
};
const SETTLED = { kind: 'settled', settlement: SETTLEMENT };

const QUEUED = { state: 'queued', waitingFor: null };
const SENT = { state: 'sent', txHash: TX, waitingFor: null };
const REVERTED = { state: 'reverted', txHash: TX, data: 'boom' };
const LOGS = [
  { address: ROUTE.contract, topics: [RECOVERED_TOPIC, word(1)], data: word(9) },
  { address: ROUTE.contract, topics: [FORWARD_TOPICS[0]], data: word(9) },
];
const SUCCEEDED = { state: 'succeeded', txHash: TX, blockNumber: 7, logs: LOGS, final: false };

const receiver = receiptReader(() => null);
/** Revert data is written here as what it decodes to. */
function reported(transfer, news) {
  const report = { key: tryKeyOf(transfer), ...news };
  const settlement = report.state === 'succeeded' ? receiver.settlementIn(report, transfer) : null;
  return { kind: 'reported', report, settlement, revertReason: report.data ?? null };
}

/** The tests look at stored rows, so each step also passes through the mapping to columns. */
function step(row, event, now, policy = POLICY) {
  const before = fromRow(row);
  const after = transition(before, event, now, policy);
  return after === before ? row : toRow(after);
}
const examine = (row, assessment, now, policy) => step(row, { kind: 'examined', assessment }, now, policy);
const postponed = (row, now) => step(row, { kind: 'outage', detail: 'down' }, now);
const follow = (row, report, now = T0) => step(row, reported(fromRow(row), report), now);
const served = (row, bytes, now) => step(row, { ...bytes, kind: 'served' }, now);
const requested = (row, accepted) => step(row, { kind: 'reattestation_asked', accepted }, T0);
const searched = (row, settlement, now, headNumber = 50, search = 'made') =>
  step({ ...row, searching: row.status !== 'confirmed' }, { kind: 'searched', settlement, headNumber, search }, now);
/** A transfer that the router calls settled also goes through its search. */
function plan(row, assessment, now = T0) {
  const planned = examine(row, assessment, now);
  return planned.searching ? searched(planned, assessment.settlement, now) : planned;
}

const fresh = toRow(aTransfer());
const trying = plan(fresh, READY);
const submitted = follow(trying, SENT, T0 + 1);
const confirmed = follow(submitted, SUCCEEDED, T0 + 2);

describe('planning a transfer', () => {
  it('gives each try a key of its own, in the format that the last release parses', () => {
    const again = plan(follow(trying, REVERTED), READY, T0 + HOUR);
    expect(trying).toMatchObject({ status: 'attested', dueAt: null, remoteDomain: 10001 });
    expect(again).toMatchObject({ revert: null, ethTxHash: TX });
    expect(again.intentKey).not.toBe(trying.intentKey);
    expect([trying.intentKey, again.intentKey]).toEqual([`cctp:${fresh.id}:1`, `cctp:${fresh.id}:2`]);
  });

  it.each([
    ['a simulated revert', fresh, FINAL, 'Gas estimation failed: zero fallback'],
    ['a mined revert', follow(submitted, REVERTED), FINAL, `Tx reverted: ${TX}`],
    ['a spent nonce', fresh, { kind: 'final', reason: 'Nonce already used' }, 'Nonce already used'],
  ])('fails at once on %s that is final', (_name, transfer, finding, error) => {
    expect(plan(transfer, finding)).toMatchObject({ status: 'failed', error, dueAt: T0, waitingFor: null });
  });

  it('still names a mined revert when later tries fail in simulation', () => {
    const again = follow(plan(plan(follow(submitted, REVERTED), UNEXPLAINED), READY, T0 + HOUR), QUEUED);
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
    ['an outage', (transfer, now) => postponed(transfer, now), 'node_unavailable'],
  ])('waits out %s for free, looking less often as it lasts', (_name, meet, code) => {
    const first = meet(fresh, T0);
    const later = meet(first, T0 + DAY);
    expect(first.dueAt).toBe(T0 + 2000);
    expect(later).toMatchObject({ status: 'attested', retries: 0, error: null, waitingFor: { code, since: T0 } });
    expect(later.dueAt).toBe(T0 + DAY + MINUTE);
  });

  it('keeps a revert to be explained, and a confirmation, through an outage', () => {
    expect(postponed(follow(submitted, REVERTED), T0).revert).toEqual({ reason: 'boom', txHash: TX });
    const theirs = plan(fresh, SETTLED);
    expect(postponed(theirs, T0 + 5)).toEqual({ ...theirs, dueAt: T0 + 2005 });
  });
});

it('books the fee of the try that won, and not that of a later one', () => {
  const later = plan(follow(submitted, REVERTED), { ...READY, relayFee: 14n }, T0 + DAY);
  const settlement = { ...SETTLEMENT, received: fresh.amount - 7n };
  const report = { ...SUCCEEDED, key: trying.intentKey };
  expect(step(later, { kind: 'reported', report, settlement, revertReason: null }, T0)).toMatchObject({ relayFee: 7n });
});

describe('a release', () => {
  const release = (row) => step(row, { kind: 'release' }, T0);

  it.each([
    ['not_allowed', false],
    ['forwarding', false],
    ['budget', true],
    ['gas_limit', true],
  ])('from %s lifts the gas limit and the budget: %s', (code, released) => {
    expect(release({ ...fresh, waitingFor: { code, detail: null, since: T0 } })).toMatchObject({
      approved: true,
      released,
    });
  });

  it('is needed after three mined reverts of a wrapper, and buys only three more', () => {
    const wasteThree = (start) =>
      [1, 2, 3].reduce((row, day) => follow(follow(plan(row, READY, T0 + day * 2 * DAY), SENT), REVERTED), start);
    const held = plan(wasteThree({ ...fresh, routeKind: 'wrapper' }), READY, T0 + 99 * DAY);
    expect(held).toMatchObject({ status: 'attested', intentKey: null, waitingFor: { code: 'gas_limit' } });
    const again = plan(wasteThree(release(held)), READY, T0 + 99 * DAY);
    expect(again).toMatchObject({ tries: 6, released: false, waitingFor: { code: 'gas_limit' } });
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
    const recalled = follow(plan(held, READY, end - 1), { state: 'dropped', cause: 'withdrawn' });
    expect(plan(recalled, PAUSED, end + HOUR)).toMatchObject({ intentKey: null, pausedSince: end + HOUR });
  });

  it.each(['unregistered', 'blocklisted'])('holds nothing for a cause that lasts: %s', (fallback) => {
    const sent = plan(fresh, { ...READY, fallback });
    expect([sent.intentKey === null, mayFallBack(fromRow(sent), POLICY), mayFallBack(fromRow(trying), POLICY)]).toEqual(
      [false, true, false],
    );
  });

  it('holds nothing when the hold is zero', () => {
    expect(examine(fresh, PAUSED, T0, { ...POLICY, fallbackHoldMs: 0 }).intentKey).not.toBeNull();
  });
});

describe("someone else's settlement", () => {
  it.for([
    [0, POLICY.intervalMs],
    [20 * MINUTE, 2 * MINUTE],
    [2 * HOUR, 12 * MINUTE],
    [DAY, 15 * MINUTE],
  ])('that has not been final for %d ms is checked again after %d ms', ([age, pause]) => {
    expect(recheckAt(T0 - age, T0, POLICY)).toBe(T0 + pause);
  });

  const theirs = plan(fresh, SETTLED);
  const recheck = (settlement, headNumber) => searched(theirs, settlement, T0 + 9, headNumber, 'none');

  it('is not confirmed before its search, nor without its confirmations', () => {
    const waiting = examine(fresh, SETTLED, T0);
    expect(waiting).toMatchObject({ status: 'attested', searching: true, waitingFor: { code: 'settlement' } });
    const chain = { settlement: SETTLEMENT, headNumber: 50, search: 'made' };
    const tooNew = step(waiting, { kind: 'searched', ...chain }, T0, { ...POLICY, confirmations: 2 });
    expect(tooNew).toMatchObject({ status: 'attested', searching: true, waitingFor: { code: 'mining' } });
    expect(searched(waiting, null, T0)).toMatchObject({ status: 'attested', searching: false });
  });

  it('is searched for again ever more rarely, and never after a search that used up its windows', () => {
    const unfound = { ...SETTLEMENT, txHash: null, outcome: null, final: true };
    const once = searched(fresh, unfound, T0);
    expect([7999, 8000].map((ms) => maySearch(fromRow(once), T0 + ms, POLICY))).toEqual([false, true]);
    expect(once.dueAt).not.toBeNull();
    expect(searched(fresh, unfound, T0, 50, 'exhausted')).toMatchObject({ status: 'confirmed', dueAt: null });
  });

  it('confirms with their hash and outcome, and is checked again until final', () => {
    expect(theirs).toMatchObject({ status: 'confirmed', ethTxHash: THEIRS, outcome: 'fallback', dueAt: T0 + 2000 });
    expect(recheck({ ...SETTLEMENT, final: true }, 200)).toEqual({ ...theirs, finalized: true, dueAt: null });
  });

  it('returns the transfer to attested when a reorg removes it', () => {
    expect(recheck(null, 50)).toEqual({ ...fresh, dueAt: T0 + 9, reorged: true });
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
    expect(follow(confirmed, SENT, T0 + 9)).toEqual({ ...submitted, reorged: true });
  });

  it('shows why the sender waits', () => {
    const waitingFor = { code: 'funds', detail: null, since: T0 };
    expect(follow(submitted, { ...QUEUED, waitingFor })).toMatchObject({ status: 'attested', waitingFor });
    expect(follow(trying, { ...SENT, waitingFor })).toMatchObject({ status: 'submitted', waitingFor });
  });

  it.each([
    [REVERTED, { revert: { reason: 'boom', txHash: TX }, submittedAt: T0 }],
    [
      { ...REVERTED, txHash: null, data: null },
      { revert: { reason: null, txHash: null }, submittedAt: null },
    ],
    [
      { state: 'too_costly', gas: '3000000' },
      { waitingFor: { code: 'gas_limit' }, dueAt: T0 + 2000 },
    ],
    [{ state: 'dropped', cause: 'withdrawn' }, { revert: null }],
    [
      { state: 'dropped', cause: 'invalid', words: 'no' },
      { revert: null, waitingFor: { code: 'refused', detail: 'no' } },
    ],
    [
      { ...SUCCEEDED, logs: [] },
      { revert: { reason: 'transfer settled' }, outcome: null },
    ],
  ])('hands the transfer back to the submitter on %j', (report, expected) => {
    const idle = { status: 'attested', intentKey: null, dueAt: T0, retries: 0 };
    expect(follow(trying, report)).toMatchObject({ ...idle, ...expected });
  });

  it('keeps a known outcome when a later reading of the same receipt shows less', () => {
    for (const logs of [[], LOGS.slice(0, 1)]) {
      expect(follow(confirmed, { ...SUCCEEDED, logs, final: true })).toEqual({ ...confirmed, finalized: true });
    }
  });

  it('waits four times as long after each try that cost gas for nothing, up to a day', () => {
    let [transfer, now] = [trying, T0];
    const waits = Array.from({ length: 9 }, () => {
      const reverted = follow(transfer, REVERTED, now);
      const wait = reverted.wasted.retryAt - now;
      expect(plan(reverted, READY, now + wait - 1)).toMatchObject({ intentKey: null, dueAt: now + wait });
      transfer = plan(reverted, READY, (now += wait));
      return wait / 1000;
    });
    expect(waits).toEqual([8, 32, 128, 512, 2048, 8192, 32_768, 86_400, 86_400]);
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
  const asked = (finding, accepted) => requested(plan(fresh, finding), accepted);

  it('asks Iris once, and again only after an hour', () => {
    const waiting = plan(asked(EXPIRED, true), EXPIRED, T0 + 5);
    expect(waiting).toMatchObject({ status: 'attested', retries: 0, waitingFor: { code: 'reattestation' } });
    expect([fresh, plan(fresh, EXPIRED), waiting].map((one) => needsRequest(fromRow(one), T0 + 9))).toEqual([
      false,
      true,
      false,
    ]);
    expect(needsRequest(fromRow(waiting), T0 + HOUR)).toBe(true);
  });

  it.each([{ message: '0x01' }, { attestation: '0x02' }])('goes on at once with new bytes %j', (change) => {
    const renewed = served(asked(EXPIRED, true), { ...fresh, ...change }, T0 + 5);
    expect(renewed).toEqual({ ...fresh, ...change, dueAt: T0 + 5 });
  });

  it('never swaps the bytes of a transfer that did not ask', () => {
    expect(served(submitted, { message: '0x01', attestation: '0x02' }, T0)).toBe(submitted);
    expect(requested(submitted, true)).toBe(submitted);
  });

  it.each([EXPIRED, UNSIGNED])('never gives up on "$reason", even if Iris refuses the request', (finding) => {
    const transfer = asked(finding, false);
    expect(served(transfer, fresh, T0 + 365 * DAY)).toBe(transfer);
  });
});

it('never strands a transfer, repeats a key, or fails without a revert, in any history', () => {
  const move = fc.record({
    finding: fc.constantFrom(READY, READY, READY, PAUSED, WAIT, EXPIRED, UNEXPLAINED, SETTLED, FINAL, 'outage'),
    report: fc.constantFrom(QUEUED, SENT, REVERTED, SUCCEEDED, { state: 'dropped', cause: 'withdrawn' }),
    ms: fc.nat(5 * MINUTE),
  });
  check(
    fc.property(fc.array(move, { maxLength: 40, size: 'max' }), (history) => {
      let [transfer, now, unexplained] = [fresh, T0, 0];
      const keys = new Set();
      for (const { finding, report, ms } of history) {
        now += ms;
        if (transfer.intentKey) transfer = follow(transfer, report, now);
        else if (finding === 'outage') transfer = postponed(transfer, now);
        else if (transfer.status === 'confirmed') {
          transfer = searched(transfer, null, now);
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
  const watchedAt = (now, settlement = null) => searched(dead, settlement, now);
  expect(watchedAt(T0 + 29 * 24 * HOUR)).toMatchObject({ status: 'failed', dueAt: T0 + (29 * 24 + 1) * HOUR });
  expect(watchedAt(T0 + 31 * 24 * HOUR)).toMatchObject({ status: 'failed', dueAt: null });
  expect(watchedAt(T0 + HOUR, SETTLEMENT)).toMatchObject({ status: 'confirmed', error: null });
});

it('moves along the arrows of the diagram in docs/architecture.md, all of them and no others', () => {
  const events = (transfer) => [
    ...[READY, WAIT, EXPIRED, UNEXPLAINED, FINAL, SETTLED].map((assessment) => ({ kind: 'examined', assessment })),
    ...[true, false].map((isSettled) => ({ kind: 'watched', isSettled })),
    ...[SETTLEMENT, null].map((settlement) => ({ kind: 'searched', settlement, headNumber: 50, search: 'made' })),
    ...[QUEUED, SENT, REVERTED, SUCCEEDED].map((news) =>
      reported(transfer, { key: tryKeyOf(transfer) ?? 'earlier', ...news }),
    ),
    ...[true, false].map((admitted) => ({ kind: 'routed', route: ROUTE, admitted })),
    { kind: 'unrouted', reason: 'gone' },
    { kind: 'outage', detail: 'down' },
    { kind: 'fallback_foreseen', cause: 'paused' },
    { kind: 'reattestation_asked', accepted: true },
    { kind: 'served', message: '0x01', attestation: '0x02', amount: 1n, forwardState: null },
    ...['retry', 'release', 'cancel'].map((kind) => ({ kind })),
  ];
  const arrows = new Set();
  const shapeOf = ({ state }) =>
    [state.kind, state.interrupted?.kind, state.delivery?.isSent, !state.delivery?.key].join();
  const reached = new Map([aTransfer(), aTransfer({ status: 'submitted' })].map((start) => [shapeOf(start), start]));
  for (const before of reached.values()) {
    for (const event of events(before)) {
      const after = transition(before, event, T0 + DAY, POLICY);
      expect(fromRow(toRow(after))).toEqual(after);
      if (after.state.kind !== before.state.kind) arrows.add(`${before.state.kind} --> ${after.state.kind}`);
      if (!reached.has(shapeOf(after))) reached.set(shapeOf(after), after);
    }
  }
  const drawn = readFileSync('docs/architecture.md', 'utf8').match(/^ {2}\w+ --> \w+(?=:)/gm);
  expect(drawn.map((arrow) => arrow.trim()).sort()).toEqual([...arrows].sort());
});
