import type { Deployment } from '../../domain/cctp/deployment.js';
import type { Job, JobStatus } from '../../domain/cctp/job.js';
import type { WaitCode } from '../../domain/cctp/wait-codes.js';
import type { Hex } from '../../domain/hex.js';
import type { Page } from '../page.js';

/** A job matches if any one of these does. */
export interface JobClues {
  burnTxHash: string | null;
  /** An Ethereum transaction, a CCTP nonce, a sender, or a fallback or remote recipient. */
  word: Hex | null;
  transferIds: Hex[];
}

export interface JobFilter {
  clues?: JobClues;
  status?: JobStatus;
  waitingFor?: WaitCode;
  cursor?: string;
  limit: number;
}

export interface WaitGroup {
  code: WaitCode;
  jobs: number;
  oldestSince: number;
}

export interface ActivityMinute {
  at: number;
  confirmed: number;
  /** From attestation to confirmation, which is the part that is ours. Null when there were none. */
  medianSeconds: number | null;
  p95Seconds: number | null;
}

/** Questions across jobs, for operators. No decision rests on it. */
export interface JobIndex {
  /** Newest first. */
  search(deployment: Deployment, filter: JobFilter, now: number): Promise<Page<Job>>;
  /** Longest wait first. */
  waits(deployment: Deployment, now: number): Promise<WaitGroup[]>;
  /** Oldest first, with the minutes in which nothing happened. */
  activity(now: number, minutes: number): Promise<ActivityMinute[]>;
  webhookBacklog(): Promise<{ events: number; oldestAt: number | null }>;
}
