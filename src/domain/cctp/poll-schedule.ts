import { backoff, waitFor } from '../waiting.js';
import { ATTESTATION_TIMEOUT, type Job } from './job.js';

export interface PollPolicy {
  intervalMs: number;
  /** For a hash that Iris has never known. */
  timeoutMs: number;
  /** For a burn that it has. */
  pendingTimeoutMs: number;
}

/** What one poll showed. `rejection` is the first message's reason, when none was ours. */
export type PollResult =
  | { kind: 'unavailable'; detail: string }
  | { kind: 'not_found' }
  | { kind: 'pending'; delayReason: string | null }
  | { kind: 'complete'; rejection: string | null };

const deadlineOf = (job: Job, policy: PollPolicy): number =>
  job.pollingSince + (job.seenAt === null ? policy.timeoutMs : policy.pendingTimeoutMs);

/** Set before the request is made, so that a crash or a lost reply costs one interval. */
export function beforePoll(job: Job, now: number, policy: PollPolicy): Job {
  const untilDeadline = deadlineOf(job, policy) - now;
  const delay = backoff(now - job.pollingSince, policy.intervalMs);
  const nextPollAt = now + (untilDeadline > 0 ? Math.min(delay, untilDeadline) : delay);
  return { ...job, polls: job.polls + 1, nextPollAt };
}

/** Only a fresh answer from Iris can time a job out: its outages never do. */
export function afterPoll(job: Job, result: PollResult, now: number, policy: PollPolicy): Job {
  if (!job.incomplete) return job;
  if (result.kind === 'unavailable') {
    return { ...job, pollWait: waitFor(job.pollWait, 'iris_unavailable', result.detail, now) };
  }
  // A timed-out burn that turns out to be on its way gets a whole wait.
  const revived = job.pollError !== null &&
    result.kind === 'pending' && { pollingSince: now, nextPollAt: now + policy.intervalMs };
  const polled = {
    ...job,
    ...revived,
    pollError: null,
    seenAt: job.seenAt ?? (result.kind === 'not_found' ? null : now),
  };
  const ended = { ...polled, incomplete: false, pollWait: null };
  if (result.kind === 'complete') return { ...ended, pollError: result.rejection };
  if (now >= deadlineOf(polled, policy)) return { ...ended, pollError: ATTESTATION_TIMEOUT };

  const code = polled.seenAt === null ? 'burn_not_found' : 'attestation';
  return {
    ...polled,
    pollWait: waitFor(job.pollWait, code, result.kind === 'pending' ? result.delayReason : null, now),
  };
}

/** The jobs that are due, in queues that share Iris's rate. A job may stand in two. */
export interface DueJobs<Item> {
  /** Known to Iris, longest overdue first. */
  seen: Item[];
  /** Never polled, newest first. */
  fresh: Item[];
  /** Polled but unknown, newest first: a real burn is unknown for its first seconds. */
  recent: Item[];
  /** Unknown, longest overdue first, so that a stream of newer ones starves none. */
  overdue: Item[];
}

/** Takes from each queue in turn. `turn` rotates the start, which keeps it fair when there is room for only one. */
export function shareRate<Item>(due: DueJobs<Item>, room: number, turn: number): Item[] {
  const queues = [due.seen, due.fresh, due.recent, due.overdue].map((queue) => [...queue]);
  const chosen = new Set<Item>();
  for (let at = turn; chosen.size < room && queues.some((queue) => queue.length > 0); at++) {
    const item = queues[at % queues.length]?.shift();
    if (item !== undefined) chosen.add(item);
  }
  return [...chosen];
}
