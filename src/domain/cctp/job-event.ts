import { JOB_STATUSES, type Job, type JobSummary } from './job.js';

export const JOB_EVENT_TYPES = [...JOB_STATUSES.map((status) => `relay.${status}` as const), 'relay.reorged'] as const;

/** A change in what a job shows. */
export interface JobEvent {
  jobId: string;
  /** From 1, with no gaps. */
  sequence: number;
  type: (typeof JOB_EVENT_TYPES)[number];
  at: number;
  summary: JobSummary;
}

function summaryOf({ status, outcome, error, ethTxHash, attestedAt, submittedAt, confirmedAt }: Job): JobSummary {
  return { status, outcome, error, ethTxHash, attestedAt, submittedAt, confirmedAt };
}

/** Null if a caller could not tell the two apart. */
export function eventBetween(before: Job, after: Job, now: number): JobEvent | null {
  const summary = summaryOf(after);
  if (JSON.stringify(summary) === JSON.stringify(summaryOf(before))) return null;
  // A job can also pass from one settling transaction to another between two looks at the chain.
  const moved = before.ethTxHash !== null && before.ethTxHash !== after.ethTxHash;
  const reorged = before.status === 'confirmed' && (after.status !== 'confirmed' || moved);
  return {
    jobId: after.id,
    sequence: before.sequence + 1,
    type: reorged ? 'relay.reorged' : `relay.${after.status}`,
    at: now,
    summary,
  };
}
