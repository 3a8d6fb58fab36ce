import { type Hex, ZERO_ADDRESS } from '../hex.js';
import type { Waiting } from '../waiting.js';
import { isLeftToCircle } from './backstop.js';
import type { Claim, Client } from './client.js';
import type { Speed } from './domains.js';
import type { Outcome } from './outcomes.js';
import type { Route } from './route.js';
import {
  CANCELLED,
  type Deployment,
  isCheapToCause,
  isSameDeployment,
  reattestationOf,
  type Transfer,
  TRANSFER_STATUSES,
  type TransferView,
  viewOf,
} from './transfer.js';
import type { WaitCode } from './wait-codes.js';

export const JOB_STATUSES = ['pending', 'polling', ...TRANSFER_STATUSES] as const;
export type JobStatus = (typeof JOB_STATUSES)[number];

export const ATTESTATION_TIMEOUT = 'attestation_timeout';

export const DISPLACED = 'displaced';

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

/** A replica with no default route ties its jobs to this, and any replica polls them. */
export const NO_ROUTER: Deployment = { chainId: 0, contract: ZERO_ADDRESS };

/** What one replica serves. */
export interface Serving {
  /** New jobs are tied to the default route's router, so that they wait for it if ROUTER_ADDRESS changes. */
  home: Deployment;
  /** The version changes with the routes of the file and with the wallets, and is empty if the file has none. */
  routesVersion: string;
  routes: Route[];
  clients: Client[];
}

/** Routes can take burns of any job, so a replica that has some polls jobs whatever router they are tied to. */
export const isPolledBy = ({ home, routesVersion }: Serving, job: Job): boolean =>
  routesVersion !== '' || isSameDeployment(job, home) || isSameDeployment(job, NO_ROUTER);

export const isServedBy = ({ routes }: Serving, transfer: Transfer): boolean =>
  routes.some((route) => isSameDeployment(route, transfer));

/** A request to relay whatever one source transaction burnt for our routes. */
export interface Job extends BurnTx, JobSummary, Deployment {
  id: string;
  createdAt: number;
  /** The trace context of the request that made the job, while tracing is on. */
  traceparent: string | null;
  /** The sequence number of the job's latest event. */
  sequence: number;
  /** Iris may still have more messages for this job. */
  incomplete: boolean;
  /** The time from which the job's polling deadline is counted. */
  pollingSince: number;
  polls: number;
  nextPollAt: number | null;
  /** When Iris first knew the transaction. */
  seenAt: number | null;
  /** How soon Circle will attest, if the burn's log or Iris has shown it. */
  speed: Speed | null;
  /** Why polling failed. If the job is also `incomplete`, it timed out and says so while Iris is asked once more. */
  pollError: string | null;
  pollWait: Waiting<WaitCode> | null;
  /** When Iris is asked about a job whose polling has ended: one that was displaced, or one to be routed anew. */
  recheckAt: number | null;
  /** The version of the routes under which the job's messages were last routed. */
  routedUnder: string | null;
  /** Whether the job waits only with transfers that nothing admits. It can then be displaced, like an unknown hash. */
  unadmitted: boolean;
  /** Whether the spending policy holds all of the job's unfinished transfers. Such a job does not count as open. */
  held: boolean;
  /** The clients that have posted the job, in order. A job with any is never displaced or pruned. */
  claims: Claim[];
  /** The job's history is indexed anew whenever the number of its transfers changes. */
  transferCount: number;
  /** What the job's events have told of its transfers so far, or null before there was anything to tell. */
  announced: { holds: WaitCode[]; final: number; remote: number } | null;
  /** The group of IP addresses from which the job was posted, or null if no POST started the job. */
  poster: number | null;
}

/** Anyone can cause these waits and they may never end, so they must not fill `MAX_OPEN_JOBS`. */
function isHeldOrOver(transfer: Transfer): boolean {
  const { status, waitingFor } = viewOf(transfer);
  if (status !== 'attested' || !waitingFor) return status === 'confirmed' || status === 'failed';
  return ['gas_limit', 'budget', 'not_owner'].includes(waitingFor.code) || isCheapToCause(waitingFor.code, transfer);
}

const BLANK = { outcome: null, error: null, ethTxHash: null, attestedAt: null, submittedAt: null, confirmedAt: null };

/** Outcomes run from best to worst. An unknown one (null) counts as worse than `forwarded`, so it is never hidden. */
const BEST_TO_WORST: (Outcome | null)[] = ['executed', 'forwarded', 'minted', null, 'fallback', 'operator_routed'];

/** Polling ended before Iris had attested everything, so the job cannot be called confirmed. */
export const isCutShort = ({ pollError }: Job): boolean => pollError === ATTESTATION_TIMEOUT || pollError === CANCELLED;

/** One transaction can hold strangers' burns beside ours, so a job that has admitted transfers shows only those. */
export function visibleTransfers(transfers: Transfer[]): Transfer[] {
  const admitted = transfers.filter((transfer) => transfer.admitted);
  return admitted.length > 0 ? admitted : transfers;
}

export function summarize(job: Job, transfers: Transfer[]): JobSummary {
  if (job.incomplete && job.pollError === null) return { ...BLANK, status: job.polls === 0 ? 'pending' : 'polling' };
  // A finished job from the SQLite indexer may have no transfer, and goes on showing what it did.
  const isImported = transfers.length === 0 && (job.attestedAt !== null || job.status === 'confirmed');
  if (isImported && job.pollError !== ATTESTATION_TIMEOUT) return summaryOf(job);
  const transfer = shownTransfer(transfers);
  const shown = transfer && viewOf(transfer);
  const isDisplaced = job.pollError === DISPLACED && !transfer?.admitted;
  if (!shown || isDisplaced || (shown.status === 'confirmed' && isCutShort(job))) {
    return { ...BLANK, status: 'failed', error: job.pollError };
  }
  return summaryOf(shown);
}

/** A job shows its least advanced transfer. When all have ended, it shows a failed one, or else the worst outcome. */
export function shownTransfer(transfers: Transfer[]): Transfer | undefined {
  const rank = ({ status }: TransferView) => ['attested', 'submitted', 'failed', 'confirmed'].indexOf(status);
  return visibleTransfers(transfers).toSorted((first, second) => {
    const [a, b] = [viewOf(first), viewOf(second)];
    return (
      rank(a) - rank(b) ||
      BEST_TO_WORST.indexOf(b.outcome) - BEST_TO_WORST.indexOf(a.outcome) ||
      (b.confirmedAt ?? 0) - (a.confirmedAt ?? 0) ||
      first.id.localeCompare(second.id)
    );
  })[0];
}

/** Brings a job in step with its transfers. The job is polled for as long as it or a transfer needs Iris. */
export function refreshed(job: Job, transfers: Transfer[], now: number): Job {
  const awaitsCircle = (transfer: Transfer) =>
    viewOf(transfer).waitingFor?.code === 'forwarding' && isLeftToCircle(transfer);
  const needsIris = job.incomplete || transfers.some(reattestationOf) || transfers.some(awaitsCircle);
  // Polling that starts anew, for a re-attestation, also starts its backoff anew.
  const polling = !needsIris ? { nextPollAt: null } : job.nextPollAt === null && { nextPollAt: now, pollingSince: now };
  const summary = summarize(job, transfers);

  const isWaiting = summary.status === 'attested';
  const held = isWaiting && visibleTransfers(transfers).every(isHeldOrOver);
  const unadmitted = isWaiting && !transfers.some(({ admitted }) => admitted);
  return { ...job, ...summary, ...polling, held, unadmitted, transferCount: transfers.length };
}

/** Ends a job that Iris does not know, or that nothing admits, to give its place to a new one. */
export function displaced(job: Job, now: number): Job {
  return { ...job, incomplete: false, pollError: DISPLACED, pollWait: null, recheckAt: job.unadmitted ? null : now };
}

/** Posting again restarts a job that timed out, was displaced, or found nothing under other routes than today's. */
export function canRestart(job: Job, serving: Serving): boolean {
  if (job.pollError === CANCELLED) return false;
  const foundNothing = job.attestedAt === null && job.status !== 'confirmed';
  if (!isPolledBy(serving, job)) return foundNothing;
  if (job.pollError === ATTESTATION_TIMEOUT || job.pollError === DISPLACED) return true;
  const hasChanged = !isSameDeployment(job, serving.home) || (job.routedUnder ?? '') !== serving.routesVersion;
  return foundNothing && job.pollError !== null && hasChanged;
}

export function restarted(job: Job, { home }: Pick<Serving, 'home'>, now: number): Job {
  const polling = { incomplete: true, pollingSince: now, polls: 0, nextPollAt: now, pollError: null, pollWait: null };
  return { ...job, ...polling, ...home, recheckAt: null };
}

/** Says whether a job that has transfers may have another message, for a route that was added after its last poll. */
export function mayHaveNewRoute(job: Job, { routesVersion }: Serving): boolean {
  const hasEnded = !job.incomplete && job.pollError === null && job.recheckAt === null;
  return hasEnded && routesVersion !== '' && job.routedUnder !== routesVersion;
}

/**
 * Has Iris asked once more about a job whose routes have changed. The job shows no change unless a new transfer is
 * found. A finished job from the SQLite indexer may have no transfer, and must go on showing what it did.
 */
export function routedAnew(job: Job, transfers: Transfer[], serving: Serving, now: number): Job {
  return transfers.length > 0 && mayHaveNewRoute(job, serving) ? { ...job, recheckAt: now } : job;
}

/**
 * Picks the job that a caller means among those for one hash, since anyone can post a hash under a wrong domain.
 * Version 0.1.0 made a job for each spelling of a Starknet hash, and each of those still answers to its own.
 */
export function chooseJob(all: Job[], meant: { txHash: string; sourceDomain?: number }): Job | undefined {
  const { txHash, sourceDomain } = meant;
  const exact = new Set(all.filter((job) => job.txHash === txHash).map((job) => job.sourceDomain));
  const jobs = all
    .filter((job) => sourceDomain === undefined || job.sourceDomain === sourceDomain)
    .filter((job) => job.txHash === txHash || !exact.has(job.sourceDomain));
  const rank = (job: Job) =>
    (job.attestedAt === null ? 0 : 4) +
    (job.seenAt === null ? 0 : 2) +
    (job.status === 'confirmed' || job.status === 'failed' ? 0 : 1);
  return jobs.toSorted((a, b) => rank(b) - rank(a) || b.createdAt - a.createdAt || Number(b.id) - Number(a.id))[0];
}

export function summaryOf(shown: JobSummary): JobSummary {
  const { status, outcome, error, ethTxHash, attestedAt, submittedAt, confirmedAt } = shown;
  return { status, outcome, error, ethTxHash, attestedAt, submittedAt, confirmedAt };
}
