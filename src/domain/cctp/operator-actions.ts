import { isSameDeployment, type Deployment } from './deployment.js';
import { CANCELLED, isCutShort, restarted, type Job } from './job.js';
import { failed, requeued, revertedTxOf, type Transfer } from './transfer.js';
import type { WaitCode } from './wait-codes.js';

export const JOB_ACTIONS = ['retry', 'release', 'cancel'] as const;
export type JobAction = (typeof JOB_ACTIONS)[number];

/** The waits that are our own choice, and so an operator's to end. */
const HOLDS: (WaitCode | undefined)[] = ['below_minimum', 'gas_limit', 'budget', 'xreserve_paused'];

const isOpen = ({ status }: Transfer): boolean => status === 'attested' || status === 'submitted';
const isHeld = (transfer: Transfer): boolean =>
  transfer.status === 'attested' && HOLDS.includes(transfer.waitingFor?.code);
const isPolling = (job: Job): boolean => job.incomplete && job.pollError === null;

/** Why the job's state does not allow the action, or null if it does. */
export function objectionTo(action: JobAction, job: Job, transfers: Transfer[], deployment: Deployment): string | null {
  const state = `the job is ${job.status}`;
  if (action === 'cancel') return isPolling(job) || transfers.some(isOpen) ? null : `Cannot cancel: ${state}`;
  if (transfers.some((transfer) => !isSameDeployment(transfer, deployment))) {
    return `Cannot ${action}: the job was made for another router or chain`;
  }
  if (action === 'release') {
    return transfers.some(isHeld)
      ? null
      : `Cannot release: ${state}, and is not held by the spending policy or a paused xReserve`;
  }
  const hasFailure = job.status === 'failed' || isCutShort(job) || transfers.some(({ status }) => status === 'failed');
  return hasFailure ? null : `Cannot retry: ${state}, and nothing in it has failed`;
}

/** A fallback cannot be undone, so a release must ask for it by name: the hold may have changed since it was seen. */
export const releaseFallsBack = (transfers: Transfer[]): boolean =>
  transfers.some((transfer) => isHeld(transfer) && transfer.waitingFor?.code === 'xreserve_paused');

/** The same object if the action does not concern this transfer. */
export function actOnTransfer(action: JobAction, transfer: Transfer, now: number): Transfer {
  switch (action) {
    case 'retry':
      return transfer.status === 'failed'
        ? { ...requeued(transfer, now), error: null, retries: 0, pausedSince: null }
        : transfer;
    case 'cancel':
      return isOpen(transfer) ? { ...failed(transfer, CANCELLED, now), ethTxHash: revertedTxOf(transfer) } : transfer;
    case 'release':
      if (!isHeld(transfer)) return transfer;
      // Agreeing to pay for a transfer is not agreeing to let it fall back, nor the other way round.
      return {
        ...requeued(transfer, now),
        ...(transfer.waitingFor?.code === 'xreserve_paused' ? { pausedSince: 0 } : { released: true }),
      };
  }
}

export function actOnJob(action: JobAction, job: Job, deployment: Deployment, now: number): Job {
  if (action === 'retry' && job.pollError !== null) return restarted(job, deployment, now);
  if (action === 'cancel' && isPolling(job)) return { ...job, incomplete: false, pollError: CANCELLED, pollWait: null };
  return job;
}
