import { backoff, waitFor } from '../waiting.js';
import { NONCE_USED, type RevertMeaning } from './reverts.js';
import { confirmed, failed, intentKeyOf, requeued, type Settlement, type Transfer } from './transfer.js';
import type { WaitCode } from './wait-codes.js';

export interface RelayPolicy {
  intervalMs: number;
  maxRetries: number;
  relayFee: bigint;
  minAmount: bigint;
  maxGas: bigint;
  fallbackHoldMs: number;
}

/** What the chain says of a transfer that has no live try. */
export type Finding =
  | { kind: 'ready'; remoteDomain: number | null; xReservePaused: boolean; relayFee: bigint }
  | { kind: 'settled'; settlement: Settlement }
  | { kind: 'wait'; code: WaitCode; reason: string | null }
  | Exclude<RevertMeaning, { kind: 'settled' | 'wait' }>;

const HOUR_MS = 3_600_000;
const FAILED_WATCH_MS = 30 * 24 * HOUR_MS;

/** The transfer's next state. A new `intentKey` in it asks for a new try. */
export function planTransfer(transfer: Transfer, finding: Finding, now: number, policy: RelayPolicy): Transfer {
  switch (finding.kind) {
    case 'ready': {
      const paused = finding.xReservePaused ? holdForPause(transfer, now, policy) : null;
      if (paused) return paused;
      const tries = transfer.tries + 1;
      return {
        ...requeued(transfer, now),
        dueAt: null,
        tries,
        intentKey: intentKeyOf(transfer, tries),
        remoteDomain: finding.remoteDomain,
        relayFee: finding.relayFee,
        pausedSince: finding.xReservePaused ? (transfer.pausedSince ?? now) : null,
      };
    }
    case 'settled':
      return settledByAnother(transfer, finding.settlement, now, policy);
    case 'wait':
      return hold(transfer, finding.code, finding.reason, now, policy);
    case 'reattest': {
      const stale = transfer.stale ?? { reason: finding.reason, since: now, askedAt: null, refused: false };
      return { ...hold(transfer, 'reattestation', finding.reason, now, policy), stale };
    }
    case 'final':
      return failed(
        transfer,
        finding.reason === NONCE_USED ? NONCE_USED : describeRevert(transfer, finding.reason),
        now,
      );
    case 'unexplained':
      return spendRetry(transfer, describeRevert(transfer, finding.reason), now, policy);
  }
}

/** An outage says nothing about the transfer: it keeps all that it knew, and asks again. */
export function postponed(transfer: Transfer, detail: string, now: number, policy: RelayPolicy): Transfer {
  if (transfer.status === 'confirmed') return { ...transfer, dueAt: recheckAt(transfer.confirmedAt, now, policy) };
  if (isOnlyWatched(transfer)) return watchForClaim(transfer, null, now, policy);
  const waitingFor = waitFor(transfer.waitingFor, 'node_unavailable', detail, now);
  return { ...transfer, waitingFor, dueAt: recheckAt(waitingFor.since, now, policy) };
}

/** We can do nothing for a transfer that has failed, or whose try the sender holds. Its user may relay it themselves. */
export const isOnlyWatched = ({ status, intentKey }: Transfer): boolean => status === 'failed' || intentKey !== null;

export function watchForClaim(
  transfer: Transfer,
  settlement: Settlement | null,
  now: number,
  policy: RelayPolicy,
): Transfer {
  // If the settling transaction is our own, the sender is about to say so.
  const isOurs =
    transfer.intentKey !== null && transfer.ethTxHash !== null && settlement?.txHash === transfer.ethTxHash;
  if (settlement && !isOurs) return settledByAnother(transfer, settlement, now, policy);
  const waited = now - (transfer.waitingFor?.since ?? transfer.attestedAt);
  const over = transfer.status === 'failed' && waited > FAILED_WATCH_MS;
  return { ...transfer, dueAt: over ? null : now + backoff(waited, policy.intervalMs, HOUR_MS) };
}

/** A fallback cannot be undone, so a pause is given time to end. Null once that time is up. */
export function holdForPause(transfer: Transfer, now: number, policy: RelayPolicy): Transfer | null {
  const pausedSince = transfer.pausedSince ?? now;
  const until = pausedSince + policy.fallbackHoldMs;
  if (now >= until) return null;
  const held = hold(transfer, 'xreserve_paused', null, now, policy);
  return { ...held, pausedSince, dueAt: Math.min(held.dueAt, until) };
}

/**
 * A transfer that someone else settled, after another look at the chain.
 * A node that has not reached the settling block cannot say that it is gone.
 */
export function recheckSettlement(
  transfer: Transfer,
  chain: { settlement: Settlement | null; headNumber: number },
  now: number,
  policy: RelayPolicy,
): Transfer {
  if (chain.settlement) return settledByAnother(transfer, chain.settlement, now, policy);
  if (!transfer.finalized && chain.headNumber >= (transfer.ethBlockNumber ?? 0)) return requeued(transfer, now);
  return { ...transfer, dueAt: recheckAt(transfer.confirmedAt, now, policy) };
}

function settledByAnother(transfer: Transfer, found: Settlement, now: number, policy: RelayPolicy): Transfer {
  // A search that fails today takes nothing away from one that succeeded.
  const keepsKnown = found.txHash === null && transfer.status === 'confirmed' && transfer.ethTxHash !== null;
  const settled = keepsKnown ? transfer : confirmed(transfer, found, now);
  const finalized = transfer.finalized || found.final;
  const stillSearching = settled.ethTxHash === null && now - (settled.confirmedAt ?? now) < HOUR_MS;
  const dueAt = finalized && !stillSearching ? null : recheckAt(transfer.confirmedAt, now, policy);
  return { ...settled, finalized, intentKey: null, dueAt };
}

function hold(transfer: Transfer, code: WaitCode, detail: string | null, now: number, policy: RelayPolicy) {
  const waitingFor = waitFor(transfer.waitingFor, code, detail, now);
  // Anyone can make dust by the thousand, and each look at it costs a call.
  const ceilingMs = code === 'below_minimum' ? HOUR_MS : undefined;
  const dueAt = now + backoff(now - waitingFor.since, policy.intervalMs, ceilingMs);
  return { ...requeued(transfer, now), waitingFor, dueAt };
}

function spendRetry(transfer: Transfer, error: string, now: number, policy: RelayPolicy): Transfer {
  const retries = transfer.retries + 1;
  if (retries >= policy.maxRetries) return { ...failed(transfer, error, now), retries };
  const dueAt = now + Math.min(policy.intervalMs * 2 ** transfer.retries, Math.max(policy.intervalMs, 60_000));
  return { ...hold(transfer, 'retry', error, now, policy), error, retries, dueAt };
}

function describeRevert({ setback }: Transfer, reason: string | null): string {
  if (setback?.txHash) return `Tx reverted: ${setback.txHash}`;
  return `Gas estimation failed: ${reason ?? 'reverted with no reason'}`;
}

function recheckAt(since: number | null, now: number, policy: RelayPolicy): number {
  return now + backoff(now - (since ?? now), policy.intervalMs);
}
