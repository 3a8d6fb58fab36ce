import { isHex, toHex, type Address, type Hex } from '../hex.js';
import { waitFor } from '../waiting.js';
import type { Deployment } from './deployment.js';
import { ATTESTATION_TIMEOUT, type BurnTx, type Job, type JobSummary } from './job.js';
import { newTransfer, type Transfer } from './transfer.js';
import { validateMessage } from './validation.js';

/** A job of the SQLite indexer, which knew one message for each hash. */
export interface LegacyJob extends BurnTx, JobSummary {
  createdAt: number;
  message: string | null;
  attestation: string | null;
  ethBlockNumber: number | null;
}

export interface ImportTerms {
  deployment: Deployment & { tokenMessenger: Address };
  /** How long a hash that Iris has never known is polled. */
  timeoutMs: number;
  now: number;
}

export type NewJob = Omit<Job, 'id'>;

/** Null if the job has no bytes that xrelay would have accepted from Iris. */
export function legacyTransfer(old: LegacyJob, { deployment, now }: ImportTerms): Transfer | null {
  const { status, outcome, error, ethTxHash, ethBlockNumber, submittedAt, confirmedAt } = old;
  if (status === 'pending' || status === 'polling' || hasTimedOut(old)) return null;
  const [message, attestation] = [bytesOf(old.message), bytesOf(old.attestation)];
  if (!message || !attestation) return null;
  const checked = validateMessage(message, deployment);
  if (!checked.valid) return null;

  const transfer = {
    ...newTransfer({ ...deployment, txHash: old.txHash, traceparent: null }, { message, attestation }, checked, now),
    status,
    error,
    ethTxHash,
    attestedAt: old.attestedAt ?? old.createdAt,
    submittedAt,
  };
  if (hasEnded(old)) {
    return { ...transfer, outcome, ethBlockNumber, confirmedAt, finalized: status === 'confirmed', dueAt: null };
  }
  // One that waits is simulated before anything else, so a relay that was mined is found, not held or sent again.
  return { ...transfer, waitingFor: waitFor(null, status === 'submitted' ? 'mining' : 'queue', null, now) };
}

/** It shows what the old job showed, until Iris or the chain has news. */
export function importedJob(old: LegacyJob, hasTransfer: boolean, { deployment, timeoutMs, now }: ImportTerms): NewJob {
  const { sourceDomain, txHash, status, outcome, error, ethTxHash, createdAt, attestedAt, submittedAt } = old;
  const shown = { sourceDomain, txHash, status, outcome, error, ethTxHash, createdAt, attestedAt, submittedAt };
  const job: NewJob = {
    ...shown,
    confirmedAt: old.confirmedAt,
    chainId: deployment.chainId,
    router: deployment.router,
    traceparent: null,
    sequence: 0,
    incomplete: false,
    pollingSince: now,
    polls: status === 'pending' ? 0 : 1,
    nextPollAt: null,
    seenAt: attestedAt,
    pollError: status === 'failed' && !hasTransfer ? error : null,
    pollWait: null,
  };
  // Due at its deadline and no earlier: one "not found" ends it, a pending burn gets the long wait,
  // and it queues behind every job that is still within its time.
  if (hasTimedOut(old)) return { ...job, incomplete: true, nextPollAt: now, pollingSince: now - timeoutMs };
  return hasEnded(old) || hasTransfer ? job : { ...job, incomplete: true, nextPollAt: now };
}

const hasEnded = ({ status }: LegacyJob): boolean => status === 'confirmed' || status === 'failed';
const hasTimedOut = ({ status, error }: LegacyJob): boolean => status === 'failed' && error === ATTESTATION_TIMEOUT;
const bytesOf = (text: string | null): Hex | null => (text && text !== '0x' && isHex(text) ? toHex(text) : null);
