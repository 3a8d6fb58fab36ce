import type { Waiting } from '../waiting.js';
import { backstopOf } from './backstop.js';
import { FAST_TRANSFER_SECONDS, SOURCE_DOMAINS } from './domains.js';
import { isPolledBy, type Job, type Serving, shownTransfer } from './job.js';
import {
  DEFAULT_ROUTE,
  deliveryOf,
  isOpen,
  isSameDeployment,
  type RelayPolicy,
  type Transfer,
  viewOf,
} from './transfer.js';
import type { WaitCode } from './wait-codes.js';

export interface WaitingView extends Waiting<WaitCode> {
  /** When the wait should be over, or null if that is not known, or depends on someone's action. */
  expectedBy: number | null;
}

/** A transaction is expected to be mined within three of Ethereum's slots. No other CCTP chain is slower. */
const MINING_MS = 36_000;

const view = (code: WaitCode, since: number): WaitingView => ({ code, detail: null, since, expectedBy: null });

export function transferWaiting(transfer: Transfer, { routes }: Serving): WaitingView | null {
  if (!isOpen(transfer)) return null;
  const served = routes.filter((route) => isSameDeployment(route, transfer));
  const route = served.find(({ name }) => name === transfer.route) ?? served[0];
  if (!route) return view(transfer.route === DEFAULT_ROUTE ? 'other_router' : 'route_removed', transfer.attestedAt);
  const { status, waitingFor, submittedAt } = viewOf(transfer);
  if (waitingFor) return { ...waitingFor, expectedBy: endOf(waitingFor.code, transfer, route.policy) };
  if (status === 'attested' || submittedAt === null) return view('queue', transfer.attestedAt);
  return { ...view('mining', submittedAt), expectedBy: submittedAt + MINING_MS };
}

function endOf(code: WaitCode, transfer: Transfer, policy: RelayPolicy): number | null {
  const { fallbackForeseenAt, wasted } = transfer;
  if (code === 'xreserve_paused' && fallbackForeseenAt !== null) return fallbackForeseenAt + policy.fallbackHoldMs;
  if (code === 'forwarding') return backstopOf(transfer, policy)?.until ?? null;
  const { dueAt } = deliveryOf(transfer);
  return code === 'retry' ? dueAt && Math.max(dueAt, wasted?.retryAt ?? 0) : null;
}

/** Says what a job is waiting for. `irisBlocked` is set while Iris blocks us for exceeding its rate limit. */
export function jobWaiting(
  job: Job,
  transfers: Transfer[],
  serving: Serving,
  irisBlocked: { since: number; until: number } | null,
  now: number,
): WaitingView | null {
  // A job that has timed out is still `incomplete` while Iris is asked once more.
  if (job.status === 'failed') return null;
  if (!job.incomplete) {
    const shown = shownTransfer(transfers);
    return shown ? transferWaiting(shown, serving) : null;
  }
  if (!isPolledBy(serving, job)) return view('other_router', job.createdAt);
  if (irisBlocked) {
    const { since, until } = irisBlocked;
    return { code: 'iris_unavailable', detail: 'rate limited', since, expectedBy: until };
  }
  const waiting = job.pollWait ?? view('attestation', job.pollingSince);
  const seconds = waiting.code === 'attestation' ? attestationSeconds(job, now) : null;
  return { ...waiting, expectedBy: seconds ? job.pollingSince + seconds * 1000 : null };
}

/** A burn that has waited this long is being attested at standard speed, whatever it asked for. */
const FAST_OVER_SECONDS = 3 * FAST_TRANSFER_SECONDS;

/** Iris seldom shows a pending burn's speed. It is taken to be fast until the wait itself shows that it is not. */
function attestationSeconds({ sourceDomain, speed, pollingSince }: Job, now: number): number | null {
  const standard = SOURCE_DOMAINS.get(sourceDomain)?.standardSeconds ?? null;
  const isQuickAnyway = standard !== null && standard <= FAST_OVER_SECONDS;
  const isSlow = speed === 'standard' || now - pollingSince > FAST_OVER_SECONDS * 1000;
  return isSlow || isQuickAnyway ? standard : FAST_TRANSFER_SECONDS;
}
