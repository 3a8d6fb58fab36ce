// `transition` builds each of its moves from these steps. Nothing else may change a transfer's state.
import { dueAt, type Held, hold, over, waitOf } from '../delivery/delivery.js';
import type { Hex } from '../hex.js';
import { backoff, waitFor } from '../waiting.js';
import {
  deliveryOf,
  isCheapToCause,
  type RelayPolicy,
  type Settled,
  stateBehindSearch,
  type Transfer,
  type Unsettled,
  viewOf,
} from './transfer.js';
import type { WaitCode } from './wait-codes.js';

export const HOUR_MS = 3_600_000;
const FAILED_WATCH_MS = 30 * 24 * HOUR_MS;

export function searching(transfer: Transfer, now: number): Transfer {
  const state = stateBehindSearch(transfer);
  if (state.kind === 'settled') return transfer;
  const interrupted =
    state.kind === 'sending' || state.kind === 'failed'
      ? rescheduled(state, now)
      : {
          ...state,
          delivery: {
            ...state.delivery,
            dueAt: now,
            waitingFor: waitFor(state.delivery.waitingFor, 'settlement', null, now),
          },
        };
  return { ...transfer, state: { kind: 'searching', interrupted } };
}

export function keepWatching(transfer: Transfer, now: number, policy: RelayPolicy): Transfer {
  const state = stateBehindSearch(transfer);
  const waited = now - (waitOf(state.delivery)?.since ?? transfer.attestedAt);
  const isOver = state.kind === 'failed' && waited > FAILED_WATCH_MS;
  return dueAgain(transfer, state, isOver ? null : now + backoff(waited, policy.intervalMs, HOUR_MS));
}

/** Makes a transfer wait but, unlike a hold, keeps its last revert, its stale attestation and its search. */
export function waitInPlace(
  transfer: Transfer,
  code: WaitCode,
  detail: string | null,
  now: number,
  policy: RelayPolicy,
) {
  const state = stateBehindSearch(transfer);
  if (state.kind === 'sending' || state.kind === 'failed' || state.kind === 'settled') return transfer;
  const delivery = { ...holdFor(transfer, code, detail, now, policy), revert: state.delivery.revert };
  return behindSearch(transfer, { ...state, delivery });
}

export function failed(transfer: Transfer, reason: string, now: number, counts = deliveryOf(transfer)): Transfer {
  const state = {
    kind: 'failed',
    delivery: over(counts, null, now),
    txHash: viewOf(transfer).ethTxHash,
    reason,
  } as const;
  return { ...transfer, lastError: null, state };
}

export function holdFor(
  transfer: Transfer,
  code: WaitCode,
  detail: string | null,
  now: number,
  { intervalMs }: RelayPolicy,
  until = Infinity,
): Held<WaitCode> {
  // Each check costs calls, so the waits of which anyone can make thousands are checked least often.
  const longestDelayMs = isCheapToCause(code, transfer) ? HOUR_MS : undefined;
  const waiting = hold(deliveryOf(transfer), { code, detail }, now, intervalMs, longestDelayMs);
  return { ...waiting, dueAt: Math.min(waiting.dueAt, until) };
}

export const held = (transfer: Transfer, delivery: Held<WaitCode>, revertedTx?: Hex | null): Transfer => ({
  ...transfer,
  state: { kind: 'held', delivery, txHash: revertedTx ?? revertedTxOf(transfer) },
});

export const requeued = (transfer: Transfer, now: number): Transfer => held(transfer, dueAt(deliveryOf(transfer), now));

/** The only hash that a transfer keeps between tries is that of a mined revert. */
export function revertedTxOf(transfer: Transfer): Hex | null {
  const { status, ethTxHash } = viewOf(transfer);
  return status === 'attested' ? ethTxHash : null;
}

/** Replaces the state without ending a search that is under way. */
export const behindSearch = (transfer: Transfer, state: Unsettled): Transfer => ({
  ...transfer,
  state: transfer.state.kind === 'searching' ? { kind: 'searching', interrupted: state } : state,
});

const rescheduled = <State extends Unsettled | Settled>(state: State, time: number | null): State => ({
  ...state,
  delivery: { ...state.delivery, dueAt: time },
});

export const dueAgain = (transfer: Transfer, state: Unsettled | Settled, time: number | null): Transfer => ({
  ...transfer,
  state: rescheduled(state, time),
});
