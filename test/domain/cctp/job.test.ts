import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { canRestart, chooseJob, refreshed, restarted, summarize } from '../../../src/domain/cctp/job.js';
import { viewOf } from '../../../src/domain/cctp/transfer.js';
import { aJob, aTransfer, check, DAY, OTHER_CHAIN, OTHER_ROUTER, SERVING, T0, word } from './builders.js';

const POLLED = { incomplete: false, polls: 1, seenAt: T0 };
const { txHash } = aJob();
const TIMED_OUT = { ...POLLED, status: 'failed', pollError: 'attestation_timeout', error: 'attestation_timeout' };

/** In the order in which a job prefers to show them. */
const TRANSFERS = [
  { status: 'attested' },
  { status: 'submitted', submittedAt: T0 + 1 },
  { status: 'failed', error: 'Nonce already used' },
  { status: 'confirmed', outcome: 'operator_routed', confirmedAt: T0 + 2 },
  { status: 'confirmed', outcome: 'fallback', confirmedAt: T0 + 3 },
  { status: 'confirmed', outcome: null, confirmedAt: T0 + 4 },
  { status: 'confirmed', outcome: 'forwarded', confirmedAt: T0 + 5 },
].map((fields, at) => aTransfer({ ...fields, ethTxHash: word(at) }, at));
const forwarded = TRANSFERS.at(-1);

describe("a job's summary", () => {
  it.each([
    ['pending before its first poll', {}, [], { status: 'pending' }],
    ['polling after it', { polls: 1 }, [], { status: 'polling' }],
    ['polling while Iris has an incomplete entry', { polls: 1 }, [forwarded], { status: 'polling', outcome: null }],
    ['failed when no message was ours', { ...POLLED, pollError: 'why' }, [], { status: 'failed', error: 'why' }],
    ['failed when an entry timed out', TIMED_OUT, [forwarded], { status: 'failed', error: 'attestation_timeout' }],
    ['live beside a timed-out entry', TIMED_OUT, [TRANSFERS[1]], { status: 'submitted', error: null }],
  ])('is %s', (_name, job, transfers, expected) => {
    expect(summarize(aJob(job), transfers)).toMatchObject(expected);
  });

  it('shows the least advanced transfer, then a failure, then the worst outcome, in any order', () => {
    check(
      fc.property(fc.shuffledSubarray(TRANSFERS, { minLength: 1 }), (transfers) => {
        const expected = viewOf(TRANSFERS.find((transfer) => transfers.includes(transfer)));
        const summary = summarize(aJob(POLLED), transfers);
        expect(summary.ethTxHash).toBe(expected.ethTxHash);
        expect(expected).toMatchObject(summary);
      }),
    );
  });

  it('is confirmed at the time of the last of equal transfers', () => {
    const later = aTransfer({ status: 'confirmed', outcome: 'forwarded', confirmedAt: T0 + 99 }, 99);
    expect(summarize(aJob(POLLED), [forwarded, later]).confirmedAt).toBe(T0 + 99);
  });
});

it.each([
  ['keeps its turn while incomplete', { nextPollAt: T0 + 5 }, {}, T0 + 5],
  ['is no longer polled once complete', POLLED, {}, null],
  ['is polled again when a transfer needs new bytes', { ...POLLED, nextPollAt: null }, { reattestation: {} }, T0 + 9],
])('a job %s', (_name, job, transfer, nextPollAt) => {
  expect(refreshed(aJob(job), [aTransfer(transfer)], T0 + 9).nextPollAt).toBe(nextPollAt);
});

describe('posting a job again', () => {
  const rejected = { ...POLLED, status: 'failed', pollError: 'message too short' };

  it.each([
    ['timed out', TIMED_OUT, true],
    ['still polling', { polls: 3, status: 'polling' }, false],
    ['rejected', rejected, false],
    ['rejected for another router', { ...rejected, ...OTHER_ROUTER }, true],
    ['waiting for another chain', OTHER_CHAIN, true],
    ['attested for another router', { ...POLLED, ...OTHER_ROUTER, status: 'attested', attestedAt: T0 }, false],
  ])('when it is %s', (_name, job, restarts) => {
    expect(canRestart(aJob(job), SERVING)).toBe(restarts);
  });

  it.each([
    ['rejected under the same routes', { ...rejected, routedUnder: 'new' }, false],
    ['rejected under other routes', { ...rejected, routedUnder: 'old' }, true],
    ['rejected before there were routes', rejected, true],
    ['still polling for another router', { ...OTHER_ROUTER, polls: 3, status: 'polling' }, false],
  ])('to a replica with routes, when it is %s', (_name, job, restarts) => {
    expect(canRestart(aJob(job), { ...SERVING, routesVersion: 'new' })).toBe(restarts);
  });

  it('makes it pending with a new deadline, for our router', () => {
    const now = T0 + DAY;
    const job = refreshed(restarted(aJob({ ...TIMED_OUT, ...OTHER_ROUTER }), SERVING, now), [], now);
    expect(job).toEqual(aJob({ pollingSince: now, nextPollAt: now, seenAt: T0 }));
  });
});

describe('choosing among the jobs for one hash', () => {
  const preferred = [
    { seenAt: T0, status: 'polling' },
    { seenAt: T0, status: 'confirmed', createdAt: T0 + 1 },
    { status: 'polling', createdAt: T0 + 3 },
    { status: 'pending', createdAt: T0 + 2 },
    { status: 'failed', createdAt: T0 + 4, id: '10' },
    { status: 'failed', createdAt: T0 + 4, id: '9' },
  ].map((fields, sourceDomain) => aJob({ ...fields, sourceDomain }));

  it('prefers one that Iris has seen, then a live one, then the newest', () => {
    check(
      fc.property(fc.shuffledSubarray(preferred), (jobs) => {
        expect(chooseJob(jobs, { txHash })).toBe(preferred.find((job) => jobs.includes(job)));
      }),
    );
  });

  it('takes the domain that the caller names, or none', () => {
    expect(chooseJob(preferred, { txHash, sourceDomain: 4 })).toBe(preferred[4]);
    expect(chooseJob(preferred, { txHash, sourceDomain: 99 })).toBeUndefined();
  });
});

it('prefers a job that Iris has attested to one that only a follower has seen', () => {
  const attested = aJob({ ...POLLED, id: '1', status: 'confirmed', attestedAt: T0 });
  expect(chooseJob([aJob({ id: '2', sourceDomain: 3, status: 'polling', seenAt: T0 }), attested], { txHash })).toBe(
    attested,
  );
});
