import { DISPLACED, type Job, JOB_STATUSES, type JobSummary, summaryOf } from './job.js';
import { type Transfer, viewOf } from './transfer.js';
import type { WaitCode } from './wait-codes.js';

/** These events tell of a job's transfers, and leave what the job itself shows as it was. */
const NOTICE_TYPES = ['relay.held', 'relay.finalized', 'relay.remote_attested'] as const;
export const JOB_EVENT_TYPES = [
  ...JOB_STATUSES.map((status) => `relay.${status}` as const),
  'relay.reorged',
  ...NOTICE_TYPES,
] as const;
export type JobEventType = (typeof JOB_EVENT_TYPES)[number];

export const isNotice = (type: JobEventType): boolean => NOTICE_TYPES.some((notice) => notice === type);

export interface JobEvent {
  jobId: string;
  /** A job's events are numbered from 1, with no gaps. */
  sequence: number;
  type: JobEventType;
  at: number;
  summary: JobSummary;
}

/** These waits end by themselves, and soon. Any other needs the operator, the user or Circle to act. */
const PASSING_WAITS: WaitCode[] = [
  'reattestation',
  'retry',
  'queue',
  'mining',
  'settlement',
  'forwarding',
  'node_unavailable',
];

function holdOf(transfer: Transfer): WaitCode | null {
  const code = viewOf(transfer).waitingFor?.code;
  return code && !PASSING_WAITS.includes(code) ? code : null;
}

/**
 * Counts a job's final transfers, once none of the others is on its way. One that has failed or is held may stay so for
 * good, and must not keep the news of the rest from a ledger.
 */
function settledForGood(job: Job, transfers: Transfer[]): number {
  const isFinal = (transfer: Transfer) => viewOf(transfer).finalized;
  const isAtRest = (transfer: Transfer) =>
    isFinal(transfer) || viewOf(transfer).status === 'failed' || holdOf(transfer) !== null;
  return !job.incomplete && transfers.every(isAtRest) ? transfers.filter(isFinal).length : 0;
}

/**
 * Gives the type of event for a change in what a job shows, or null if there is none. A confirmed job can also open
 * again because it has gained a transfer, so `mayBeReorg` says whether one of its settlements was touched.
 */
function changeBetween(before: Job, after: Job, mayBeReorg: boolean): JobEventType | null {
  if (JSON.stringify(summaryOf(after)) === JSON.stringify(summaryOf(before))) return null;
  // A job can also pass from one settling transaction to another between two looks at the chain.
  const moved = before.ethTxHash !== null && before.ethTxHash !== after.ethTxHash;
  const reorged = mayBeReorg && before.status === 'confirmed' && (after.status !== 'confirmed' || moved);
  return reorged ? 'relay.reorged' : `relay.${after.status}`;
}

/** Gives the events that a job's change calls for, and the job as it is once they are stored. */
export function announce(
  before: Job,
  after: Job,
  { transfers, mayBeReorg, now }: { transfers: Transfer[]; mayBeReorg: boolean; now: number },
): { job: Job; events: JobEvent[] } {
  const told = after.announced ?? { holds: [], final: 0, remote: 0 };
  const holds = after.pollError === DISPLACED ? [] : transfers.flatMap((transfer) => holdOf(transfer) ?? []);
  const final = Math.max(told.final, settledForGood(after, transfers));
  const remote = transfers.filter((transfer) => transfer.remote?.attestation).length;
  const types = [
    changeBetween(before, after, mayBeReorg),
    holds.some((code) => !told.holds.includes(code)) && 'relay.held',
    final > told.final && 'relay.finalized',
    remote > told.remote && 'relay.remote_attested',
  ] as const;
  const events = types
    .flatMap((type) => type || [])
    .map((type, index) => ({
      jobId: after.id,
      sequence: before.sequence + index + 1,
      type,
      at: now,
      summary: summaryOf(after),
    }));
  // A hold is tried again from time to time, so it is told only once until the job has moved on.
  const kept = after.status === 'attested' ? told.holds : [];
  const announced = { holds: [...new Set([...kept, ...holds])], final, remote };
  const isBlank = announced.holds.length + final + remote === 0;
  return {
    job: { ...after, announced: isBlank ? null : announced, sequence: before.sequence + events.length },
    events,
  };
}

/** Describes a job as it is now, for a caller that has missed its events. It takes the number of the latest one. */
export function presentState(job: Job, transfers: Transfer[], now: number): JobEvent {
  const notice = settledForGood(job, transfers) > 0 ? 'relay.finalized' : transfers.some(holdOf) ? 'relay.held' : null;
  return {
    jobId: job.id,
    sequence: job.sequence,
    type: notice ?? `relay.${job.status}`,
    at: now,
    summary: summaryOf(job),
  };
}
