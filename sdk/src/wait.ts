import { ApiError, type Burn, type Xrelay } from './client.js';
import type { RelayJob, RelayTransfers } from './generated/index.js';
import { sleep, withDeadline } from './timers.js';

/** A job, its transfers, and what it is waiting for. */
export type Progress = RelayJob & RelayTransfers;

export interface WaitOptions {
  /** A reorg can undo `confirmed`, the default, but not `finalized`. */
  until?: 'confirmed' | 'finalized';
  /** Rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Rejects with a WaitTimeoutError. Default: none, since an attestation can take more than a day. */
  timeoutMs?: number;
  /** Between polls. Default: 2 seconds. */
  intervalMs?: number;
  /** Called with the first state and with each change. */
  onUpdate?: (progress: Progress) => void;
  /** Called with each failure that will be retried. */
  onRetry?: (error: ApiError) => void;
}

/** Only the wait has ended: the relay goes on. */
export class WaitTimeoutError extends Error {
  override readonly name = 'WaitTimeoutError';

  constructor(
    timeoutMs: number,
    /** Null if the service never answered. */
    readonly last: Progress | null,
    cause?: ApiError,
  ) {
    const state = last ? `the job is ${last.status}` : 'the service has not shown the job';
    super(`Stopped waiting after ${timeoutMs} ms: ${state}`, { cause });
  }
}

const MAX_BACKOFF_MS = 30_000;

/**
 * Resolves when the job is `confirmed` or `failed`; see `status` and `outcome`. A burn that the service does not have
 * yet, or has displaced, is posted, so that neither a lost request nor a flood can leave it unrelayed. Outages and
 * rate limits are waited out. With a key, the burn is always posted once.
 */
export function waitForRelay(xrelay: Xrelay, burn: Burn, options: WaitOptions = {}): Promise<Progress> {
  const { until = 'confirmed', timeoutMs = Infinity, intervalMs = 2000 } = options;
  let last: Progress | null = null;
  let failure: ApiError | undefined;
  const late = () => new WaitTimeoutError(timeoutMs, last, failure);
  // A job that someone else has posted is neither admitted nor linked to this client until the client posts it too.
  let mustPost = xrelay.hasKey;
  async function look(signal: AbortSignal): Promise<Progress> {
    if (mustPost) await xrelay.relay(burn, { signal });
    mustPost = false;
    return poll(xrelay, burn, signal);
  }

  return withDeadline({ ms: timeoutMs, late, parent: options.signal }, async (signal) => {
    for (let failures = 0; ;) {
      const answer = await look(signal).catch(keepRetryable);
      signal.throwIfAborted();
      if (answer instanceof ApiError) {
        failure = answer;
        options.onRetry?.(answer);
        await sleep(Math.max(answer.retryAfterMs ?? 0, backoff(intervalMs, failures++)), signal);
        continue;
      }
      if (JSON.stringify(answer) !== JSON.stringify(last)) options.onUpdate?.(answer);
      [last, failure, failures] = [answer, undefined, 0];
      if (hasEnded(answer, until)) return answer;
      await sleep(intervalMs, signal);
    }
  });
}

async function poll(xrelay: Xrelay, burn: Burn, signal: AbortSignal): Promise<Progress> {
  let job = await xrelay.job(burn, { signal }).catch((error: unknown) => {
    if (!(error instanceof ApiError && error.status === 404)) throw error;
  });
  if (!job || isDisplaced(job)) {
    await xrelay.relay(burn, { signal });
    job = await xrelay.job(burn, { signal });
  }
  return { ...job, ...(await xrelay.transfers(burn, { signal })) };
}

const isDisplaced = ({ error }: Pick<RelayJob, 'error'>): boolean => error === 'displaced';

function keepRetryable(error: unknown): ApiError {
  if (error instanceof ApiError && error.retryable) return error;
  throw error;
}

/** With jitter, so that the clients of a service that comes back do not all return at once. */
function backoff(intervalMs: number, failures: number): number {
  return Math.min(Math.max(intervalMs, 1) * 2 ** failures, MAX_BACKOFF_MS) * (1 + Math.random() / 4);
}

/** The transfers were read after the job, so they show a reorg that came between the two. */
function hasEnded({ status, error, transfers }: Progress, until: 'confirmed' | 'finalized'): boolean {
  if (status !== 'confirmed') return status === 'failed' && !isDisplaced({ error });
  return transfers.every(
    (transfer) => transfer.status === 'confirmed' && (until === 'confirmed' || transfer.finalized),
  );
}
