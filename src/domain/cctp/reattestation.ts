import { EXPIRED } from './reverts.js';
import type { PollPolicy } from './poll-schedule.js';
import { failed, requeued, type Attested, type Transfer } from './transfer.js';

const ASK_AGAIN_MS = 3_600_000;

/** Iris serves the stale bytes for a while after a request, which is no reason to repeat it. */
export function needsRequest({ stale }: Transfer, now: number): boolean {
  return stale !== null && (stale.askedAt === null || now - stale.askedAt >= ASK_AGAIN_MS);
}

export function afterRequest(transfer: Transfer, accepted: boolean, now: number): Transfer {
  return transfer.stale ? { ...transfer, stale: { ...transfer.stale, askedAt: now, refused: !accepted } } : transfer;
}

/** A transfer after Iris has served `bytes` for its nonce. The same object if that changes nothing. */
export function afterServing(transfer: Transfer, bytes: Attested, now: number, policy: PollPolicy): Transfer {
  const { stale } = transfer;
  if (!stale) return transfer;
  if (bytes.message !== transfer.message || bytes.attestation !== transfer.attestation) {
    return { ...requeued(transfer, now), message: bytes.message, attestation: bytes.attestation };
  }
  // An expired burn is sure to be signed again. A refused signature is final once Iris has no other.
  const patienceMs = stale.reason === EXPIRED ? policy.pendingTimeoutMs : stale.refused ? 0 : policy.timeoutMs;
  const hopeless = stale.askedAt !== null && now - stale.since >= patienceMs;
  return hopeless ? failed(transfer, `Gas estimation failed: ${stale.reason}`, now) : transfer;
}
