import type { WaitCode } from '../../../domain/cctp/wait-codes.js';
import {
  deliveryOf,
  type Reattestation,
  reattestationOf,
  type Transfer,
  type TransferState,
  type TransferView,
  type Unsettled,
  viewOf,
} from '../../../domain/cctp/transfer.js';
import { currentKey, type Held, over, type Revert } from '../../../domain/delivery/delivery.js';

type Facts = Omit<Transfer, 'state' | 'fallbackForeseenAt' | 'fallbackAllowed' | 'lastError'>;

/** A transfer is stored in these columns, which every release of xrelay must be able to read. */
export interface TransferRow extends Facts, TransferView {
  dueAt: number | null;
  intentKey: string | null;
  tries: number;
  retries: number;
  revert: Revert | null;
  reattestation: Reattestation | null;
  searching: boolean;
  remoteDueAt: number | null;
  /** This column holds when a fallback was first foreseen, or 0 if the transfer may fall back without waiting. */
  pausedSince: number | null;
}

export function toRow(transfer: Transfer): TransferRow {
  const delivery = deliveryOf(transfer);
  return {
    ...factsOf(transfer),
    ...viewOf(transfer),
    dueAt: delivery.dueAt,
    intentKey: currentKey(delivery),
    tries: delivery.tries,
    retries: delivery.retries,
    revert: delivery.kind === 'held' ? delivery.revert : null,
    reattestation: reattestationOf(transfer),
    searching: transfer.state.kind === 'searching',
    remoteDueAt: transfer.remote?.dueAt ?? null,
    pausedSince: transfer.fallbackAllowed ? 0 : transfer.fallbackForeseenAt,
  };
}

export function fromRow(row: TransferRow): Transfer {
  return {
    ...factsOf(row),
    state: stateIn(row),
    fallbackAllowed: row.pausedSince === 0,
    fallbackForeseenAt: row.pausedSince === 0 ? null : row.pausedSince,
    lastError: row.status === 'failed' ? null : row.error,
  };
}

function factsOf(source: Facts): Facts {
  const { id, sourceDomain, nonce, burnTxHash, message, attestation, amount, traceparent } = source;
  const { chainId, contract, route, routeKind, clients, payers, admitted, forwardState, remote } = source;
  const { remoteDomain, relayFee, approved, released, reorged, wasted, searches, attestedAt, submittedAt, version } =
    source;
  const burn = { id, sourceDomain, nonce, burnTxHash, message, attestation, amount, traceparent };
  const routing = { chainId, contract, route, routeKind, clients, payers, admitted, forwardState, remote };
  return {
    ...burn,
    ...routing,
    remoteDomain,
    relayFee,
    approved,
    released,
    reorged,
    wasted,
    searches,
    attestedAt,
    submittedAt,
    version,
  };
}

function stateIn(row: TransferRow): TransferState {
  if (row.status !== 'confirmed') {
    return row.searching ? { kind: 'searching', interrupted: unsettledIn(row) } : unsettledIn(row);
  }
  const { outcome, recovered, ethTxHash: txHash, ethBlockNumber: blockNumber, finalized: final, confirmedAt } = row;
  const settlement = { outcome, recovered, received: row.received, txHash, blockNumber, final };
  return { kind: 'settled', delivery: over(row, row.intentKey, row.dueAt), settlement, confirmedAt };
}

function unsettledIn(row: TransferRow): Unsettled {
  const { status, ethTxHash: txHash, intentKey: key, tries, retries, dueAt, waitingFor, revert, reattestation } = row;
  if (status === 'failed') return { kind: 'failed', delivery: over(row, null, dueAt), txHash, reason: row.error };
  const isSent = status === 'submitted';
  const shared = { tries, retries, dueAt, waitingFor };
  if (key !== null) return { kind: 'sending', delivery: { kind: 'trying', ...shared, key, isSent }, txHash };
  const delivery: Held<WaitCode> = { kind: 'held', ...shared, revert };
  if (isSent) return { kind: 'imported', delivery, txHash };
  return reattestation ? { kind: 'reattesting', delivery, txHash, reattestation } : { kind: 'held', delivery, txHash };
}
