import { backoff } from '../waiting.js';
import { SOURCE_DOMAINS } from './domains.js';
import type { Job } from './job.js';

// Iris allows 30 requests a second, so polls are spent where an attestation is likeliest to have come.
//
// - While the rate covers every job at each interval, every job is polled at each interval.
// - Past that, a hash that Iris does not know backs off, and the burns that it has seen share the rate by their age:
//   1. Before its source's standard time, a burn may still be fast, or have been posted late. Its pauses grow quickly.
//   2. Within that time, the chance that it is ready rises towards the end, and the pauses shrink with the time that
//      is left. Each poll is then as likely to find it as any other.
//   3. After it, or where that time is not known, the burn is late and may stay so for days. Its pauses grow again.

/** How many jobs are being polled, and how many of them Iris has seen. */
export interface PollLoad {
  open: number;
  seen: number;
}

export interface PollRate {
  intervalMs: number;
  requestsPerSecond: number;
}

const HOUR_MS = 3_600_000;
/** A request counts against the rate until a second after its reply, so only this share of the rate can be used. */
const USABLE_SHARE = 0.85;

/** These factors scale a round: the time in which the rate would poll each seen burn once. */
const EARLY = { growthPerRoundMs: 1 / 12_000, youngestMs: 4000, mostRounds: 12 };
const DUE = { mostRounds: 0.6, leastRounds: 0.1 };
const LATE = { growthPerRoundMs: 1 / 120_000, mostRounds: 2 };

export function pollDelay(job: Job, now: number, { intervalMs, requestsPerSecond }: PollRate, load: PollLoad): number {
  const ageMs = now - job.pollingSince;
  const roundOf = (jobs: number) => (1000 * jobs) / requestsPerSecond;
  const hasRoomFor = (jobs: number) => roundOf(jobs) <= USABLE_SHARE * intervalMs;
  if (!job.incomplete || (job.seenAt === null && !hasRoomFor(load.open))) return backoff(ageMs, intervalMs);
  // After an hour a few seconds no longer matter to anyone, so even a lone job slows to a poll a minute.
  const leastMs = backoff(ageMs - HOUR_MS, intervalMs);
  if (hasRoomFor(load.seen)) return leastMs;
  // Clients have half of the rate to themselves, and a fast burn is soon over, so a crowd must not slow either much.
  const mostMs = job.claims.length > 0 || job.speed === 'fast' ? backoff(ageMs, intervalMs) : Infinity;
  return Math.max(leastMs, Math.min(Math.round(sharedDelay(job, ageMs, roundOf(load.seen))), mostMs));
}

function sharedDelay({ sourceDomain }: Job, ageMs: number, roundMs: number): number {
  const endMs = 1000 * (SOURCE_DOMAINS.get(sourceDomain)?.standardSeconds ?? 0);
  // Chains that wait for Ethereum take 13 to 19 minutes, and Linea 6 to 32 hours.
  const startMs = endMs * (endMs > HOUR_MS ? 6 / 32 : 13 / 19);
  if (ageMs >= endMs)
    return roundMs * Math.min(DUE.leastRounds + (ageMs - endMs) * LATE.growthPerRoundMs, LATE.mostRounds);
  if (ageMs >= startMs) {
    const shareLeft = (endMs - ageMs) / (endMs - startMs);
    return Math.min(roundMs * Math.max(DUE.mostRounds * shareLeft, DUE.leastRounds), endMs - ageMs);
  }
  const rounds = Math.max(ageMs, EARLY.youngestMs) * EARLY.growthPerRoundMs;
  return Math.min(roundMs * Math.min(rounds, EARLY.mostRounds), startMs - ageMs + roundMs * DUE.mostRounds);
}
