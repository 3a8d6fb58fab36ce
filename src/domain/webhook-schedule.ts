const HOUR_MS = 3_600_000;
const WEBHOOK_PATIENCE_MS = 7 * 24 * HOUR_MS;

/**
 * Gives the time at which to deliver again after a failure, or null to give up.
 * `jitter` is from 0 to 1, and keeps a backlog from returning all at once.
 */
export function nextDeliveryAt(
  failure: { createdAt: number; now: number; retryAfterMs: number | null; jitter: number },
  intervalMs: number,
): number | null {
  const { createdAt, now, retryAfterMs, jitter } = failure;
  if (now - createdAt >= WEBHOOK_PATIENCE_MS) return null;
  const grown = ((now - createdAt) * (1 + jitter)) / 4;
  return now + Math.max(intervalMs, Math.round(Math.min(Math.max(grown, retryAfterMs ?? 0), HOUR_MS)));
}
