import type { Deployment } from '../../domain/cctp/deployment.js';
import type { JobEvent } from '../../domain/cctp/job-event.js';
import type { BurnTx, Job, JobStatus } from '../../domain/cctp/job.js';
import type { DueJobs } from '../../domain/cctp/poll-schedule.js';
import type { FeeRates } from '../../domain/cctp/quote.js';
import type { Transfer } from '../../domain/cctp/transfer.js';
import type { WaitCode } from '../../domain/cctp/wait-codes.js';
import type { Hex } from '../../domain/hex.js';
import type { AdminLog } from '../admin-log.js';
import type { Intents } from '../sending/intents.js';
import type { Transaction } from '../unit-of-work.js';

export interface JobStore {
  /** False if there already is a job for this domain and hash. */
  create(burn: BurnTx, deployment: Deployment, now: number, traceparent: string | null): Promise<boolean>;
  /** One for each domain that the hash was posted under. */
  withHash(txHash: string): Promise<Job[]>;
  /** Ids, at most `limit` in each queue. */
  due(deployment: Deployment, now: number, limit: number, except: string[]): Promise<DueJobs<string>>;
  countByStatus(): Promise<Partial<Record<JobStatus, number>>>;
  /** Those that are neither confirmed nor failed. */
  countOpen(): Promise<number>;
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
  anyWaitsFor(deployment: Deployment, code: WaitCode): Promise<boolean>;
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

export interface Undelivered {
  /** The receiver's key against duplicates. */
  id: string;
  event: JobEvent;
  job: Pick<Job, 'sourceDomain' | 'txHash' | 'createdAt'>;
}

export interface EventStore {
  append(events: JobEvent[]): Promise<void>;
  /** For each job id, its events after a sequence number, in order. */
  after(cursors: Map<string, number>): Promise<JobEvent[]>;
  /** Webhooks that are due, longest overdue first. */
  undelivered(now: number, limit: number): Promise<Undelivered[]>;
  /** Null takes the event out of the outbox, for good. */
  scheduleDelivery(event: JobEvent, at: number | null): Promise<void>;
}

export interface StoredFees {
  rates: FeeRates | null;
  fetchedAt: number | null;
  wanted: boolean;
}

/** Circle's fees by source domain: any replica wants them, and the poller answers. */
export interface FeeStore {
  read(sourceDomain: number): Promise<StoredFees>;
  want(sourceDomain: number): Promise<void>;
  wanted(): Promise<number[]>;
  /** Null keeps the rates that were known. */
  answer(sourceDomain: number, rates: FeeRates | null, now: number): Promise<void>;
}

/** What a transaction of the CCTP lane can touch. */
export interface CctpPorts {
  jobs: JobStore;
  transfers: TransferStore;
  events: EventStore;
  intents: Intents;
  adminLog: AdminLog;
}

export type CctpTransaction = Transaction<CctpPorts>;
