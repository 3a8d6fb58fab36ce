import { waitFor } from '../waiting.js';
import { type Speed, spellingsOf } from './domains.js';
import { ATTESTATION_TIMEOUT, DISPLACED, type Job } from './job.js';
import { pollDelay, type PollLoad, type PollRate } from './poll-delay.js';

export interface PollPolicy extends PollRate {
  /** How long a hash that Iris has never known is polled. */
  timeoutMs: number;
  /** How long a burn that Iris knows is polled. */
  pendingTimeoutMs: number;
}

/** The result of one poll of Iris. If no message had a route, `rejection` says why the first was not. */
export type PollResult =
  | { kind: 'unavailable'; detail: string }
  | { kind: 'not_found' }
  | { kind: 'pending'; delayReason: string | null; speed?: Speed | null }
  | { kind: 'complete'; rejection: string | null; routesVersion: string };

/** A real burn is unknown to Iris for its first seconds, so only a later "not found" ends a displaced job's rechecks. */
const RECHECK_UNTIL_AGE_MS = 60_000;
const UNANSWERED_MS = 60_000;

const deadlineOf = (job: Job, policy: PollPolicy): number =>
  job.pollingSince + (job.seenAt === null ? policy.timeoutMs : policy.pendingTimeoutMs);

/** The next poll is set before the request is made, so that a crash or a lost reply costs a minute at most. */
export function beforePoll(job: Job, now: number, policy: PollPolicy, load: PollLoad): Job {
  const polls = job.polls + 1;
  if (job.incomplete || job.nextPollAt !== null)
    return { ...scheduled(job, now, policy, load, UNANSWERED_MS), polls, recheckAt: null };
  return { ...job, polls, recheckAt: now + pollDelay(job, now, policy, load) };
}

function scheduled(job: Job, now: number, policy: PollPolicy, load: PollLoad, mostMs = Infinity): Job {
  const [untilDeadline, delay] = [deadlineOf(job, policy) - now, Math.min(pollDelay(job, now, policy, load), mostMs)];
  return { ...job, nextPollAt: now + (untilDeadline > 0 ? Math.min(delay, untilDeadline) : delay) };
}

/** Only an answer earns a pause of over a minute, or puts a burn that Iris has just shown to be real on its schedule. */
export function afterAnswer(job: Job, result: PollResult, now: number, policy: PollPolicy, load: PollLoad): Job {
  const after = afterPoll(job, result, now, policy);
  if (result.kind !== 'pending' || !after.incomplete) return after;
  const own = scheduled(after, now, policy, load);
  return (own.nextPollAt ?? 0) > now + (job.seenAt === null ? policy.intervalMs : UNANSWERED_MS) ? own : after;
}

/**
 * Circle does not say whether Iris wants a Starknet hash with its leading zeros. Polls therefore start with the posted
 * spelling and take turns with the shortest and the longest, so that no poster can choose one that is never found.
 */
export function hashToPoll(job: Job): string {
  const spellings = spellingsOf(job);
  const turns = [...new Set([job.txHash, spellings[0], spellings.at(-1)])];
  // Each turn lasts two polls, because a re-attestation takes every other one.
  return turns[Math.floor(job.polls / 2) % turns.length] ?? job.txHash;
}

/** Applies a poll's result to a job. Only an answer from Iris can time a job out, so an outage never does. */
export function afterPoll(job: Job, result: PollResult, now: number, policy: PollPolicy): Job {
  if (job.pollError === DISPLACED) return afterRecheck(job, result, now, policy);
  if (!job.incomplete) {
    if (result.kind === 'unavailable') return job;
    return {
      ...job,
      recheckAt: null,
      routedUnder: result.kind === 'complete' ? result.routesVersion : job.routedUnder,
    };
  }
  if (result.kind === 'unavailable') {
    return { ...job, pollWait: waitFor(job.pollWait, 'iris_unavailable', result.detail, now) };
  }
  // A timed-out burn that turns out to be on its way gets a whole wait.
  const revived = job.pollError !== null &&
    result.kind === 'pending' && { pollingSince: now, nextPollAt: now + policy.intervalMs };
  const seenAt = job.seenAt ?? (result.kind === 'not_found' ? null : now);
  const polled = { ...job, ...revived, pollError: null, seenAt };
  const ended = { ...polled, incomplete: false, pollWait: null };
  if (result.kind === 'complete') return { ...ended, pollError: result.rejection, routedUnder: result.routesVersion };
  if (now >= deadlineOf(polled, policy)) return { ...ended, pollError: ATTESTATION_TIMEOUT };

  const code = polled.seenAt === null ? 'burn_not_found' : 'attestation';
  const detail = result.kind === 'pending' ? result.delayReason : null;
  const speed = (result.kind === 'pending' ? result.speed : null) ?? job.speed;
  return { ...polled, speed, pollWait: waitFor(job.pollWait, code, detail, now) };
}

/** A job that a flood pushed out of `MAX_OPEN_JOBS` starts again by itself if Iris turns out to know its burn. */
function afterRecheck(job: Job, result: PollResult, now: number, policy: PollPolicy): Job {
  if (result.kind === 'unavailable') return job;
  if (result.kind === 'not_found') {
    return now - job.pollingSince >= RECHECK_UNTIL_AGE_MS ? { ...job, recheckAt: null } : job;
  }
  const polling = { incomplete: true, pollError: null, pollingSince: now, nextPollAt: now + policy.intervalMs };
  return afterPoll({ ...job, ...polling, recheckAt: null }, result, now, policy);
}

/** The jobs that are due for a poll, in queues that share Iris's rate limit. A job may be in two queues. */
export interface DueJobs<Item> {
  /** The jobs whose transaction Iris knows, longest overdue first. */
  seen: Item[];
  /** The jobs that were never polled, newest first. */
  fresh: Item[];
  /** The jobs that Iris did not know, newest first, because a real burn is unknown for its first seconds. */
  recent: Item[];
  /** The jobs that Iris did not know, longest overdue first, so that a stream of newer ones starves none. */
  overdue: Item[];
  /** The jobs that were displaced and may still prove real, or are to be routed anew, longest overdue first. */
  displaced: Item[];
  /** The clients' jobs, newest first. */
  newOfClients: Item[];
  /** The clients' jobs, longest overdue first. */
  overdueOfClients: Item[];
}

/**
 * Seen burns and first polls get four turns each for every turn of the other queues, since they are the likeliest to find
 * an attestation. A turn that is not used passes on.
 */
const FIRST_TURNS = Array.from({ length: 4 }, () => ['seen', 'fresh']).flat();
const TURNS = ['recent', 'overdue', 'recent', 'displaced', 'recent'].flatMap((queue) => [...FIRST_TURNS, queue]);

/**
 * Picks jobs to poll from each queue in turn. Every other turn is the clients', so they have half of the rate whatever
 * strangers post. It gives the next turn too, so that the shares hold even when only one job fits at a time.
 */
export function shareRate<Item>(due: DueJobs<Item>, room: number, turn: number): { chosen: Item[]; turn: number } {
  const left = new Map(Object.entries(due).map(([name, queue]: [string, Item[]]) => [name, [...queue]]));
  const ofClients = (at: number) => (at % 2 === 0 ? 'newOfClients' : 'overdueOfClients');
  const turns = TURNS.flatMap((queue, at) => [ofClients(at), queue]);
  const chosen = new Set<Item>();
  for (; chosen.size < room && [...left.values()].some((queue) => queue.length > 0); turn++) {
    const item = left.get(turns[turn % turns.length] ?? '')?.shift();
    if (item !== undefined) chosen.add(item);
  }
  return { chosen: [...chosen], turn: turn % turns.length };
}

/** A request to Iris that still counts against its rate limit. */
export interface Grant {
  startedAt: number;
  endedAt: number | null;
}

const WINDOW_MS = 1000;
/** A request is assumed to reach Iris within this time, so that a hung one does not use up the rate limit for good. */
const TRAVEL_MS = 300;

/** Says when a request stops counting against Iris's rate limit. Iris may have counted it as late as its reply. */
export function expiryOf({ startedAt, endedAt }: Grant): number {
  return Math.min(endedAt ?? Infinity, startedAt + TRAVEL_MS) + WINDOW_MS + 1;
}

/** The longest time for which a request to Iris can count against its rate limit. */
export const RATE_MEMORY_MS = expiryOf({ startedAt: 0, endedAt: null });
