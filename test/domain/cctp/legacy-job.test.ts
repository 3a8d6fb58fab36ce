import { describe, expect, test } from 'vitest';
import { burnMessage } from '../../../sandbox/messages.js';
import { refreshed, summarize } from '../../../src/domain/cctp/job.js';
import { importedJob, legacyTransfer } from '../../../src/domain/cctp/legacy-job.js';
import { afterPoll, beforePoll } from '../../../src/domain/cctp/poll-schedule.js';
import { fromRow, toRow } from '../../../src/infrastructure/postgres/cctp/transfer-row.js';
import { DAY, POLLING, ROUTE, T0, word } from './builders.js';

const NOW = T0 + 400 * DAY;
const TERMS = { route: ROUTE, timeoutMs: POLLING.timeoutMs, now: NOW };

const BLANK = { outcome: null, error: null, ethTxHash: null, attestedAt: null, submittedAt: null, confirmedAt: null };
const attested = { ...BLANK, status: 'attested', attestedAt: T0 + 1 };
const submitted = { ...attested, status: 'submitted', ethTxHash: word(0xe7), submittedAt: T0 + 2 };
const confirmed = { ...submitted, status: 'confirmed', outcome: 'fallback', confirmedAt: T0 + 3 };
const timedOut = { ...BLANK, status: 'failed', error: 'attestation_timeout' };

function imported(summary, changes = {}) {
  const bytes = summary.attestedAt ? { message: burnMessage(), attestation: '0xa77e57' } : {};
  const base = { sourceDomain: 6, txHash: word(1), createdAt: T0, message: null, attestation: null };
  const old = { ...base, ethBlockNumber: null, ...bytes, ...summary, ...changes };
  const transfer = legacyTransfer(old, TERMS);
  return { job: { id: '1', ...importedJob(old, transfer !== null, TERMS) }, transfer: transfer && toRow(transfer) };
}

describe('a job of the SQLite indexer', () => {
  test.for([
    { ...BLANK, status: 'pending' },
    { ...BLANK, status: 'polling' },
    { ...attested, error: 'Gas estimation failed: timeout' },
    submitted,
    confirmed,
    { ...confirmed, outcome: null },
    { ...submitted, status: 'failed', error: 'transfer settled' },
    { ...BLANK, status: 'failed', error: 'message too short' },
    timedOut,
  ])('shows the same when $status ($error), also once it is worked out anew', (summary) => {
    const { job, transfer } = imported(summary);
    expect(job).toMatchObject({ ...summary, createdAt: T0, sequence: 0 });
    expect(summarize(job, transfer ? [fromRow(transfer)] : [])).toEqual(summary);
  });

  test('is never looked at again once it has ended, with or without its bytes', () => {
    for (const summary of [confirmed, { ...submitted, status: 'failed', error: 'Tx reverted' }]) {
      expect(imported(summary)).toMatchObject({ job: { nextPollAt: null }, transfer: { dueAt: null } });
      expect(imported(summary, { message: null })).toMatchObject({ job: { nextPollAt: null }, transfer: null });
    }
  });

  test('goes to the submitter, and not to Iris, with valid bytes', () => {
    expect(imported(submitted)).toMatchObject({
      job: { incomplete: false, nextPollAt: null },
      transfer: { dueAt: NOW, intentKey: null, retries: 0, waitingFor: { code: 'mining' } },
    });
  });

  test.for([
    { message: 'junk' },
    { message: '0x00' },
    { message: burnMessage({ router: 'spec' }) },
    { attestation: 'PENDING' },
    { attestation: '0x' },
  ])('goes back to Iris, with a fresh deadline, when its bytes are of no use (%#)', (bytes) => {
    expect(imported(attested, bytes)).toMatchObject({
      job: { incomplete: true, nextPollAt: NOW, pollingSince: NOW },
      transfer: null,
    });
  });

  describe('that timed out', () => {
    const polled = (job, result, now = NOW) =>
      refreshed(afterPoll(beforePoll(job, now, POLLING, { open: 1, seen: 1 }), result, now, POLLING), [], now);

    test('ends with one "not found", and outlasts an outage of Iris', () => {
      const waiting = polled(imported(timedOut).job, { kind: 'unavailable', detail: '503' });
      expect(waiting).toMatchObject({ ...timedOut, incomplete: true });
      expect(polled(waiting, { kind: 'not_found' })).toMatchObject({ ...timedOut, nextPollAt: null });
    });

    test('waits for days if Iris says that it is pending', () => {
      const pending = { kind: 'pending', delayReason: null };
      const job = polled(imported(timedOut).job, pending);
      expect(polled(job, pending, NOW + 6 * DAY)).toMatchObject({ status: 'polling', error: null });
    });
  });
});
