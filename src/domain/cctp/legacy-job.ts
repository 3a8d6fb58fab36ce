import { dueAt, over, UNTRIED } from '../delivery/delivery.js';
import { type Hex, isHex, toHex } from '../hex.js';
import { waitFor } from '../waiting.js';
import { ATTESTATION_TIMEOUT, type BurnTx, type Job, type JobSummary } from './job.js';
import { routeMessage, type RouteRule } from './route.js';
import { newTransfer, type Transfer, type TransferState } from './transfer.js';
import type { WaitCode } from './wait-codes.js';

/** A job of the SQLite indexer, which knew one message for each hash. */
export interface LegacyJob extends BurnTx, JobSummary {
  createdAt: number;
  message: string | null;
  attestation: string | null;
  ethBlockNumber: number | null;
}

export interface ImportTerms {
  /** The SQLite indexer knew only the default route. */
  route: RouteRule;
  /** How long a hash that Iris has never known is polled. */
  timeoutMs: number;
  now: number;
}

export type NewJob = Omit<Job, 'id'>;

/** Builds an imported job's transfer, or gives null if xrelay would not have accepted its message from Iris. */
export function legacyTransfer(old: LegacyJob, { route, now }: ImportTerms): Transfer | null {
  const { status, error, submittedAt } = old;
  if (status === 'pending' || status === 'polling' || hasTimedOut(old)) return null;
  const [message, attestation] = [bytesOf(old.message), bytesOf(old.attestation)];
  if (!message || !attestation) return null;
  const checked = routeMessage(message, [route], []);
  if (!checked.valid) return null;

  return {
    ...newTransfer({ txHash: old.txHash, traceparent: null, claims: [] }, { message, attestation }, checked, now),
    state: legacyState(old, now),
    lastError: status === 'failed' ? null : error,
    attestedAt: old.attestedAt ?? old.createdAt,
    submittedAt,
  };
}

function legacyState(old: LegacyJob, now: number): TransferState {
  const { status, outcome, ethTxHash: txHash, ethBlockNumber: blockNumber, confirmedAt } = old;
  if (status === 'failed') return { kind: 'failed', delivery: over(UNTRIED), txHash, reason: old.error };
  if (status === 'confirmed') {
    const settlement = { outcome, recovered: false, received: null, txHash, blockNumber, final: true };
    return { kind: 'settled', delivery: over(UNTRIED), settlement, confirmedAt };
  }
  // A waiting transfer is simulated first, so a relay that was mined is found, and is not held or sent again.
  const waitingFor = waitFor<WaitCode>(null, status === 'submitted' ? 'mining' : 'queue', null, now);
  const delivery = { ...dueAt<WaitCode>(UNTRIED, now), waitingFor };
  return { kind: status === 'submitted' ? 'imported' : 'held', delivery, txHash };
}

/** An imported job shows what the old job showed, until Iris or the chain has news. */
export function importedJob(old: LegacyJob, hasTransfer: boolean, { route, timeoutMs, now }: ImportTerms): NewJob {
  const { sourceDomain, txHash, status, outcome, error, ethTxHash, createdAt, attestedAt, submittedAt } = old;
  const shown = { sourceDomain, txHash, status, outcome, error, ethTxHash, createdAt, attestedAt, submittedAt };
  const job: NewJob = {
    ...shown,
    confirmedAt: old.confirmedAt,
    chainId: route.chainId,
    contract: route.contract,
    traceparent: null,
    sequence: 0,
    incomplete: false,
    pollingSince: now,
    polls: status === 'pending' ? 0 : 1,
    nextPollAt: null,
    seenAt: attestedAt,
    pollError: status === 'failed' && !hasTransfer ? error : null,
    pollWait: null,
    speed: null,
    recheckAt: null,
    routedUnder: null,
    unadmitted: false,
    claims: [],
    transferCount: Number(hasTransfer),
    announced: null,
    held: false,
    poster: null,
  };
  // An imported job that timed out is polled once more: "not found" ends it, and a pending burn gets the long wait.
  // The job queues behind every job that has not reached its deadline.
  if (hasTimedOut(old)) return { ...job, incomplete: true, nextPollAt: now, pollingSince: now - timeoutMs };
  return hasEnded(old) || hasTransfer ? job : { ...job, incomplete: true, nextPollAt: now };
}

const hasEnded = ({ status }: LegacyJob): boolean => status === 'confirmed' || status === 'failed';
const hasTimedOut = ({ status, error }: LegacyJob): boolean => status === 'failed' && error === ATTESTATION_TIMEOUT;
const bytesOf = (text: string | null): Hex | null => (text && text !== '0x' && isHex(text) ? toHex(text) : null);
