import type { Waiting } from '../waiting.js';
import { isSameDeployment, type Deployment } from './deployment.js';
import { SOURCE_DOMAINS } from './domains.js';
import { shownTransfer, type Job } from './job.js';
import type { Transfer } from './transfer.js';
import type { WaitCode } from './wait-codes.js';

export interface WaitingView extends Waiting<WaitCode> {
  /** When the wait should be over; null if it depends on someone's action. */
  expectedBy: number | null;
}

export interface WaitContext {
  deployment: Deployment;
  fallbackHoldMs: number;
}

/** Three of Ethereum's slots. */
const MINING_MS = 36_000;

const view = (code: WaitCode, since: number): WaitingView => ({ code, detail: null, since, expectedBy: null });

export function transferWaiting(transfer: Transfer, context: WaitContext): WaitingView | null {
  if (transfer.status === 'confirmed' || transfer.status === 'failed') return null;
  if (!isSameDeployment(transfer, context.deployment)) return view('other_router', transfer.attestedAt);
  const { waitingFor, pausedSince, submittedAt } = transfer;
  if (waitingFor?.code === 'xreserve_paused' && pausedSince !== null) {
    return { ...waitingFor, expectedBy: pausedSince + context.fallbackHoldMs };
  }
  if (waitingFor) return { ...waitingFor, expectedBy: waitingFor.code === 'retry' ? transfer.dueAt : null };
  if (transfer.status === 'attested' || submittedAt === null) return view('queue', transfer.attestedAt);
  return { ...view('mining', submittedAt), expectedBy: submittedAt + MINING_MS };
}

/** `irisBlocked` is Iris's cool-down, if one is running. */
export function jobWaiting(
  job: Job,
  transfers: Transfer[],
  context: WaitContext & { irisBlocked: { since: number; until: number } | null },
): WaitingView | null {
  if (!job.incomplete) {
    const shown = shownTransfer(transfers);
    return shown ? transferWaiting(shown, context) : null;
  }
  if (!isSameDeployment(job, context.deployment)) return view('other_router', job.createdAt);
  if (context.irisBlocked) {
    const { since, until } = context.irisBlocked;
    return { code: 'iris_unavailable', detail: 'rate limited', since, expectedBy: until };
  }
  const waiting = job.pollWait ?? view('attestation', job.pollingSince);
  const seconds = waiting.code === 'attestation' ? SOURCE_DOMAINS.get(job.sourceDomain)?.standardSeconds : null;
  return { ...waiting, expectedBy: seconds ? job.pollingSince + seconds * 1000 : null };
}
