import type { Deployment } from '../../domain/cctp/deployment.js';
import type { BurnTx, Job, JobStatus } from '../../domain/cctp/job.js';
import type { DueJobs } from '../../domain/cctp/poll-schedule.js';
import type { Transfer } from '../../domain/cctp/transfer.js';
import type { Hex } from '../../domain/hex.js';
import type { Intents } from '../sending/intents.js';

export interface JobStore {
  /** False if there already is a job for this domain and hash. */
  create(burn: BurnTx, deployment: Deployment, now: number): Promise<boolean>;
  /** One for each domain that the hash was posted under. */
  withHash(txHash: string): Promise<Job[]>;
  /** Ids, at most `limit` in each queue. */
  due(deployment: Deployment, now: number, limit: number, except: string[]): Promise<DueJobs<string>>;
  countByStatus(): Promise<Partial<Record<JobStatus, number>>>;
  /** Until the transaction ends. Lock transfers first, never after: that order keeps writers from deadlock. */
  lock(ids: string[]): Promise<Job[]>;
  save(jobs: Job[]): Promise<void>;
}

export interface TransferStore {
  /** Ties transfers to a job, storing those that are new. Returns the new ones' ids. */
  add(entries: { jobId: string; transfer: Transfer }[]): Promise<Hex[]>;
  ofJobs(jobIds: string[]): Promise<Map<string, Transfer[]>>;
  jobIdsOf(ids: Hex[]): Promise<string[]>;
  /** Largest first. */
  due(deployment: Deployment, now: number, limit: number): Promise<Transfer[]>;
  /** Makes every held transfer due. */
  wakeHeld(deployment: Deployment, now: number): Promise<void>;
  /** The xReserve domains of unmined tries, leaving out those that met a pause before `pausedAfter`. */
  exposedDomains(deployment: Deployment, pausedAfter: number): Promise<number[]>;
  exposedTo(deployment: Deployment, remoteDomain: number, pausedAfter: number): Promise<Transfer[]>;
  lock(ids: Hex[]): Promise<Transfer[]>;
  /** Raises each one's version. */
  save(transfers: Transfer[]): Promise<void>;
}

export interface Cooldown {
  since: number;
  until: number;
}

/** Iris's block on us, which outlives a restart and binds every replica. */
export interface CooldownStore {
  current(now: number): Promise<Cooldown | null>;
  extend(cooldown: Cooldown): Promise<void>;
}

/** What a transaction of the CCTP lane can touch. */
export interface CctpTransaction {
  jobs: JobStore;
  transfers: TransferStore;
  intents: Intents;
}
