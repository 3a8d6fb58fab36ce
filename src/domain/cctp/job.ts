import type { Hex } from '../hex.js';
import type { Waiting } from '../waiting.js';
import { isSameDeployment, type Deployment } from './deployment.js';
import type { Outcome } from './outcome.js';
import { TRANSFER_STATUSES, type Transfer } from './transfer.js';
import type { WaitCode } from './wait-codes.js';

export const JOB_STATUSES = ['pending', 'polling', ...TRANSFER_STATUSES] as const;
export type JobStatus = (typeof JOB_STATUSES)[number];

export const ATTESTATION_TIMEOUT = 'attestation_timeout';
export const CANCELLED = 'cancelled';

/** What a job shows of its polling and its transfers. */
export interface JobSummary {
  status: JobStatus;
  outcome: Outcome | null;
  error: string | null;
  ethTxHash: Hex | null;
  attestedAt: number | null;
  submittedAt: number | null;
  confirmedAt: number | null;
}

export interface BurnTx {
  sourceDomain: number;
  txHash: string;
}

/** A request to relay whatever one source transaction burnt for the router. */
export interface Job extends BurnTx, JobSummary, Deployment {
  id: string;
  createdAt: number;
  /** Of the request that made it, while tracing is on. */
  traceparent: string | null;
  /** Of its latest event. */
  sequence: number;
  /** Iris may still have more messages for it. */
  incomplete: boolean;
  /** Where its deadline starts. */
  pollingSince: number;
  polls: number;
  nextPollAt: number | null;
  /** When Iris first knew the transaction. */
  seenAt: number | null;
  /** Why polling ended badly. With `incomplete`, a timeout that stands while Iris is asked once more. */
  pollError: string | null;
  pollWait: Waiting<WaitCode> | null;
}

const BLANK = { outcome: null, error: null, ethTxHash: null, attestedAt: null, submittedAt: null, confirmedAt: null };

/** An unknown outcome ranks above `forwarded`, which it must not be reported as. */
const BEST_TO_WORST: (Outcome | null)[] = ['forwarded', null, 'fallback', 'operator_routed'];

/** Polling ended before Iris had attested everything, so the job cannot be called confirmed. */
export const isCutShort = ({ pollError }: Job): boolean => pollError === ATTESTATION_TIMEOUT || pollError === CANCELLED;

export function summarize(job: Job, transfers: Transfer[]): JobSummary {
  if (job.incomplete && job.pollError === null) return { ...BLANK, status: job.polls === 0 ? 'pending' : 'polling' };
  const shown = shownTransfer(transfers);
  if (!shown || (shown.status === 'confirmed' && isCutShort(job))) {
    return { ...BLANK, status: 'failed', error: job.pollError };
  }
  const { status, outcome, error, ethTxHash, attestedAt, submittedAt, confirmedAt } = shown;
  return { status, outcome, error, ethTxHash, attestedAt, submittedAt, confirmedAt };
}

/** The least advanced; when all have ended, a failed one, else the one with the worst outcome. */
export function shownTransfer(transfers: Transfer[]): Transfer | undefined {
  const rank = ({ status }: Transfer) => ['attested', 'submitted', 'failed', 'confirmed'].indexOf(status);
  return transfers.toSorted(
    (a, b) =>
      rank(a) - rank(b) ||
      BEST_TO_WORST.indexOf(b.outcome) - BEST_TO_WORST.indexOf(a.outcome) ||
      (b.confirmedAt ?? 0) - (a.confirmedAt ?? 0) ||
      a.id.localeCompare(b.id),
  )[0];
}

/** The job in step with its transfers. It is polled for as long as it or one of them needs Iris. */
export function refreshed(job: Job, transfers: Transfer[], now: number): Job {
  const needsIris = job.incomplete || transfers.some((transfer) => transfer.stale);
  // Polling that starts anew, for a re-attestation, also starts its backoff anew.
  const polling = !needsIris ? { nextPollAt: null } : job.nextPollAt === null && { nextPollAt: now, pollingSince: now };
  return { ...job, ...summarize(job, transfers), ...polling };
}

/** Posting again restarts a job that timed out, or that found nothing for a router which is no longer ours. */
export function canRestart(job: Job, deployment: Deployment): boolean {
  if (job.pollError === CANCELLED) return false;
  if (isSameDeployment(job, deployment)) return job.pollError === ATTESTATION_TIMEOUT;
  return job.attestedAt === null && job.status !== 'confirmed';
}

export function restarted(job: Job, { chainId, router }: Deployment, now: number): Job {
  const polling = { incomplete: true, pollingSince: now, polls: 0, nextPollAt: now, pollError: null, pollWait: null };
  return { ...job, ...polling, chainId, router };
}

/** Of the jobs for one hash, the one that a caller means. Anyone can post a hash under a wrong domain. */
export function chooseJob(jobs: Job[], sourceDomain?: number): Job | undefined {
  if (sourceDomain !== undefined) return jobs.find((job) => job.sourceDomain === sourceDomain);
  const rank = (job: Job) =>
    (job.attestedAt === null ? 0 : 4) +
    (job.seenAt === null ? 0 : 2) +
    (job.status === 'confirmed' || job.status === 'failed' ? 0 : 1);
  return jobs.toSorted((a, b) => rank(b) - rank(a) || b.createdAt - a.createdAt || Number(b.id) - Number(a.id))[0];
}
