import fc from 'fast-check';
import { expect, it } from 'vitest';
import { afterAnswer, beforePoll, expiryOf, shareRate } from '../../../src/domain/cctp/poll-schedule.js';
import { aJob, DAY, MINUTE, POLLING, T0 } from './builders.js';

const ROUND_TRIP_MS = 125;
const STEP_MS = 250;
const POLICY = { ...POLLING, timeoutMs: DAY };

/**
 * Runs the poller's rules on a simulated clock, with `open` burns under way at any time, each ready 13 to 19 minutes
 * after its post. It gives how late each was noticed, once the first ones have gone.
 */
function noticeDelays(open, junk) {
  const readyAfter = fc.sample(fc.noBias(fc.integer({ min: 13 * MINUTE, max: 19 * MINUTE })), {
    seed: 1,
    numRuns: 3 * open,
  });
  const unknown = Array.from({ length: junk }, (_, id) => ({ job: aJob({ id }), readyAt: null }));
  let [burns, grants, turn, posted] = [[], [], 0, 0];
  const delays = [];
  for (let now = T0; now < T0 + 32 * MINUTE; now += STEP_MS) {
    while ((posted * 16 * MINUTE) / open <= now - T0) {
      burns.push({ job: aJob({ pollingSince: now, nextPollAt: now }), readyAt: now + readyAfter[posted++] });
    }
    // Each request frees its place at its own moment, which a step of the clock would round up.
    const freed = grants.filter((at) => at <= now);
    const room = POLICY.requestsPerSecond - grants.length + freed.length;
    grants = grants.filter((at) => at > now);
    const due = burns.filter(({ job }) => job.nextPollAt <= now).sort((a, b) => a.job.nextPollAt - b.job.nextPollAt);
    const [seen, fresh] = [due.filter(({ job }) => job.seenAt), due.filter(({ job }) => !job.seenAt).reverse()];
    // Junk always has more due than it is given, in both of its queues.
    const junkQueues = { recent: unknown.slice(0, room), overdue: unknown.slice(room, 2 * room) };
    const share = shareRate(
      { seen, fresh, ...junkQueues, displaced: [], newOfClients: [], overdueOfClients: [] },
      room,
      turn,
    );
    turn = share.turn;
    const load = { open: burns.length + junk, seen: burns.length - fresh.length };
    for (const [place, polled] of share.chosen.entries()) {
      const startedAt = freed[place] ?? now;
      grants.push(expiryOf({ startedAt, endedAt: startedAt + ROUND_TRIP_MS }));
      if (polled.readyAt === null) continue;
      polled.job = afterAnswer(
        beforePoll(polled.job, now, POLICY, load),
        { kind: 'pending', delayReason: null },
        now,
        POLICY,
        load,
      );
      if (now < polled.readyAt) continue;
      burns = burns.filter((burn) => burn !== polled);
      if (now > T0 + 20 * MINUTE) delays.push(now + ROUND_TRIP_MS - polled.readyAt);
    }
  }
  return delays.sort((a, b) => a - b);
}

it('notices each of about 40 open burns within an interval and a round trip', () => {
  const delays = noticeDelays(40, 0);
  expect(delays.length).toBeGreaterThan(25);
  expect(delays.at(-1)).toBeLessThanOrEqual(POLICY.intervalMs + ROUND_TRIP_MS);
});

it('notices half of 2,000 open burns within ten seconds, beside 5,000 junk hashes', () => {
  const delays = noticeDelays(2000, 5000);
  expect(delays.length).toBeGreaterThan(1400);
  expect(delays[delays.length >> 1]).toBeLessThan(10_000);
  expect(delays.at(-1)).toBeLessThan(MINUTE);
});
