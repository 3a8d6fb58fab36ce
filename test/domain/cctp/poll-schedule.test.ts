import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { displaced, refreshed } from '../../../src/domain/cctp/job.js';
import {
  afterPoll,
  beforePoll,
  expiryOf,
  hashToPoll,
  RATE_MEMORY_MS,
  shareRate,
} from '../../../src/domain/cctp/poll-schedule.js';
import { aJob, check, DAY, HOUR, MINUTE, POLLING, T0 } from './builders.js';

const [ALONE, CROWDED] = [
  { open: 1, seen: 1 },
  { open: 1000, seen: 0 },
];
const NOT_FOUND = { kind: 'not_found' };
const PENDING = { kind: 'pending', delayReason: 'insufficient_fee' };
const DOWN = { kind: 'unavailable', detail: 'HTTP 500' };
const COMPLETE = { kind: 'complete', rejection: null };
const SEEN = { seenAt: T0 };

describe('the next poll', () => {
  it.each([
    ['one interval after the first', {}, 0, 2000],
    ['later for a job that has waited', {}, 5 * MINUTE, 30_000],
    ['within a minute however long it has waited', SEEN, DAY, MINUTE],
    ['at the deadline if that is sooner', {}, 30 * MINUTE - 500, 500],
    ['no sooner for being past the deadline', {}, HOUR, MINUTE],
  ])('is %s', (_name, job, age, delay) => {
    expect(beforePoll(aJob(job), T0 + age, POLLING, CROWDED)).toMatchObject({ polls: 1, nextPollAt: T0 + age + delay });
  });
});

describe("Iris's answer", () => {
  const waits = (code, detail = null) => ({ incomplete: true, pollError: null, pollWait: { code, detail } });
  const ends = (pollError) => ({ incomplete: false, pollError, pollWait: null });

  it.each([
    ['not found, before the deadline', {}, NOT_FOUND, 30 * MINUTE - 1, { ...waits('burn_not_found'), seenAt: null }],
    ['not found, at the deadline', {}, NOT_FOUND, 30 * MINUTE, ends('attestation_timeout')],
    ['not found, for a burn it once knew', SEEN, NOT_FOUND, 2 * DAY, { ...waits('attestation'), ...SEEN }],
    ['first pending after the short deadline', {}, PENDING, HOUR, waits('attestation', 'insufficient_fee')],
    ['still pending after a week', SEEN, PENDING, 7 * DAY, ends('attestation_timeout')],
    ['an outage, after every deadline', {}, DOWN, 30 * DAY, { ...waits('iris_unavailable', 'HTTP 500'), seenAt: null }],
    ['complete, after every deadline', {}, COMPLETE, 30 * DAY, { ...ends(null), seenAt: T0 + 30 * DAY }],
    ['complete, with nothing of ours', {}, { ...COMPLETE, rejection: 'why' }, 0, ends('why')],
  ])('%s', (_name, job, result, age, expected) => {
    expect(afterPoll(aJob(job), result, T0 + age, POLLING)).toMatchObject(expected);
  });

  it.each([NOT_FOUND, PENDING, DOWN])('$kind does not reopen or time out a complete job', (result) => {
    const job = aJob({ ...SEEN, incomplete: false });
    expect(afterPoll(job, result, T0 + 30 * DAY, POLLING)).toEqual(job);
  });

  it("sees Linea's 32 hours through with about a poll a minute, after the first hour", () => {
    let job = aJob({ sourceDomain: 11 });
    for (let now = T0; now < T0 + 32 * HOUR; now = job.nextPollAt) {
      job = afterPoll(beforePoll(job, now, POLLING, ALONE), PENDING, now, POLLING);
    }
    expect(job).toMatchObject({ incomplete: true, pollWait: { code: 'attestation', since: T0 } });
    expect(job.polls).toBeLessThan(1800 + 31 * 60 + 100);
  });
});

describe('a displaced job', () => {
  const job = beforePoll(refreshed(displaced(aJob(), T0), [], T0), T0, POLLING, CROWDED);

  it.each([
    ['is asked about again while it is under a minute old', NOT_FOUND, MINUTE - 1, { recheckAt: T0 + 2000 }],
    ['is left alone after a later "not found"', NOT_FOUND, MINUTE, { recheckAt: null, pollError: 'displaced' }],
    ["outlasts Iris's outage", DOWN, DAY, { recheckAt: T0 + 2000 }],
    [
      'starts again if Iris knows it',
      PENDING,
      5,
      { incomplete: true, pollError: null, seenAt: T0 + 5, recheckAt: null },
    ],
  ])('%s', (_name, result, age, expected) => {
    expect(afterPoll(job, result, T0 + age, POLLING)).toMatchObject(expected);
  });
});

it('asks Iris for a Starknet hash as posted, bare and padded, even on every other poll alone', () => {
  const asked = [1, 3, 5].map((polls) => hashToPoll(aJob({ sourceDomain: 25, txHash: '0x07', polls })));
  expect(asked).toEqual(['0x07', '0x7', `0x${'7'.padStart(64, '0')}`]);
});

describe('sharing the rate', () => {
  const queue = fc.uniqueArray(fc.nat(40), { maxLength: 30 });
  const none = fc.constant([]);
  const anyDue = fc.record({
    seen: queue,
    fresh: queue,
    recent: queue,
    overdue: queue,
    displaced: queue,
    newOfClients: none,
    overdueOfClients: none,
  });

  it('fills the room with due jobs, each once', () => {
    check(
      fc.property(anyDue, fc.nat(50), fc.nat(), (due, room, turn) => {
        const all = new Set(Object.values(due).flat());
        const { chosen } = shareRate(due, room, turn);
        expect(chosen).toHaveLength(Math.min(room, all.size));
        expect(chosen.every((job) => all.delete(job))).toBe(true);
      }),
    );
  });

  it('gives clients half of the room, however much strangers post', () => {
    const ofClients = Array.from({ length: 50 }, (_, job) => 100 + job);
    check(
      fc.property(anyDue, fc.nat(50), fc.nat(), (due, room, turn) => {
        const { chosen } = shareRate(
          { ...due, newOfClients: ofClients.toReversed(), overdueOfClients: ofClients },
          room,
          turn,
        );
        expect(chosen.filter((job) => job >= 100).length).toBeGreaterThanOrEqual(Math.floor(room / 2));
      }),
    );
  });

  it('serves every queue within 45 requests, even when there is room for only one at a time', () => {
    check(
      fc.property(anyDue, fc.nat(), (due, first) => {
        let turn = first;
        const served = Array.from({ length: 45 }).flatMap(() => {
          const share = shareRate(due, 1, turn);
          turn = share.turn;
          return share.chosen;
        });
        expect(served).toEqual(expect.arrayContaining(Object.values(due).flatMap((jobs) => jobs.slice(0, 1))));
      }),
    );
  });
});

describe('the rate window', () => {
  it('counts a request until over a second after it can have arrived', () => {
    check(
      fc.property(fc.nat(300), (ms) => {
        expect(expiryOf({ startedAt: T0, endedAt: T0 + ms })).toBeGreaterThan(T0 + ms + 1000);
        expect(expiryOf({ startedAt: T0, endedAt: null })).toBeGreaterThan(T0 + ms + 1000);
      }),
    );
  });

  it.each([null, T0 + 10_000])('is not held by a request that hangs (ended at %s)', (endedAt) => {
    expect(expiryOf({ startedAt: T0, endedAt })).toBe(T0 + RATE_MEMORY_MS);
    expect(RATE_MEMORY_MS).toBeLessThan(2000);
  });
});
