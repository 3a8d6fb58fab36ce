import { isCutShort, isServedBy, type Job, restarted, type Serving } from './job.js';
import {
  CANCELLED,
  DEFAULT_ROUTE,
  isHeldFromFallback,
  isOpen,
  isReleasable,
  type Transfer,
  viewOf,
} from './transfer.js';

export const JOB_ACTIONS = ['retry', 'release', 'cancel'] as const;
export type JobAction = (typeof JOB_ACTIONS)[number];

const isPolling = (job: Job): boolean => job.incomplete && job.pollError === null;

/** Says why a job's state does not allow an operator's action, or gives null if it does. */
export function objectionTo(action: JobAction, job: Job, transfers: Transfer[], serving: Serving): string | null {
  const state = `the job is ${job.status}`;
  if (action === 'cancel') return isPolling(job) || transfers.some(isOpen) ? null : `Cannot cancel: ${state}`;
  const isStranded = (transfer: Transfer) => viewOf(transfer).status !== 'confirmed' && !isServedBy(serving, transfer);
  const stranded = transfers.find(isStranded);
  if (stranded?.route === DEFAULT_ROUTE) return `Cannot ${action}: the job was made for another router or chain`;
  if (stranded) return `Cannot ${action}: route ${stranded.route} is no longer configured`;
  if (action === 'release') {
    return transfers.some(isReleasable)
      ? null
      : `Cannot release: ${state}, and is not held by the spending policy or a paused xReserve${transfers.some(({ route }) => route !== DEFAULT_ROUTE) ? ', or by a rule of its route' : ''}`;
  }
  const hasFailure =
    job.status === 'failed' || isCutShort(job) || transfers.some((transfer) => viewOf(transfer).status === 'failed');
  return hasFailure ? null : `Cannot retry: ${state}, and nothing in it has failed`;
}

/** Lists the actions on a job that would change this transfer of it. */
export function actionsThatChange(transfer: Transfer): JobAction[] {
  const changes = {
    retry: viewOf(transfer).status === 'failed',
    release: isReleasable(transfer),
    cancel: isOpen(transfer),
  };
  return JOB_ACTIONS.filter((action) => changes[action]);
}

/** Says what a release would do that cannot be undone, so that the operator must ask for it. Otherwise gives null. */
export function harmOfRelease(transfers: Transfer[]): string | null {
  const held = transfers.find(isHeldFromFallback);
  if (!held) return null;
  return held.routeKind === 'xreserve'
    ? 'xReserve is paused, so it would fall back'
    : 'its hook fails, so it would be minted and the hook would never run';
}

export function actOnJob(action: JobAction, job: Job, serving: Serving, now: number): Job {
  if (action === 'retry' && job.pollError !== null) return restarted(job, serving, now);
  if (action === 'cancel' && isPolling(job)) return { ...job, incomplete: false, pollError: CANCELLED, pollWait: null };
  return job;
}
