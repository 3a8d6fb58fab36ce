// This part of `transition` decides what a settlement, or a search for one, makes of a transfer.
import { over } from '../delivery/delivery.js';
import { isConfirmed } from '../sending/slot.js';
import { backoff } from '../waiting.js';
import {
  deliveryOf,
  isOnlyWatched,
  type RelayPolicy,
  type Settled,
  type Settlement,
  stateBehindSearch,
  type Transfer,
  viewOf,
} from './transfer.js';
import { dueAgain, HOUR_MS, keepWatching, requeued, waitInPlace } from './transfer-steps.js';

/** A transfer's count of searches is set this high to stop searching, once another search would be in vain. */
const NO_MORE_SEARCHES = 100;
/** Each check of another's settlement costs five calls, and finality can take more than a day. */
const LONGEST_RECHECK_MS = HOUR_MS / 4;

export interface SearchResult {
  /** The settlement is null if the transfer is not settled. */
  settlement: Settlement | null;
  headNumber: number;
  /** Whether the logs were searched, and if so whether another search would be in vain. */
  search: 'none' | 'made' | 'exhausted';
}

/** A search that found no settling transaction is repeated after 4 intervals, then 16, and so on for an hour. */
export function maySearch({ state, searches }: Transfer, now: number, policy: RelayPolicy): boolean {
  if (state.kind !== 'settled' || state.settlement.txHash !== null) return true;
  return now - (state.confirmedAt ?? now) >= policy.intervalMs * 4 ** searches;
}

export function afterSearch(before: Transfer, found: SearchResult, now: number, policy: RelayPolicy): Transfer {
  const { settlement, headNumber, search } = found;
  const searchesInVain = search === 'exhausted' ? NO_MORE_SEARCHES : before.searches + Number(search === 'made');
  const transfer = { ...before, searches: settlement?.txHash ? 0 : searchesInVain };
  const state = stateBehindSearch(transfer);
  if (state.kind === 'settled') {
    if (settlement && hasMoved(state.settlement, settlement)) {
      // One failed read must not erase a true transaction, so it is forgotten only if the check before missed it too.
      return before.searches > 0
        ? settledByAnother({ ...transfer, searches: 0, state: { ...state, settlement } }, settlement, now, policy)
        : dueAgain({ ...transfer, searches: 1 }, state, recheckAt(state.confirmedAt, now, policy));
    }
    if (settlement) return settledByAnother(transfer, settlement, now, policy);
    // A node that has not reached the settling block cannot say that it is gone.
    const isGone = !state.settlement.final && headNumber >= (state.settlement.blockNumber ?? 0);
    return isGone
      ? { ...requeued(transfer, now), searches: 0 }
      : dueAgain(transfer, state, recheckAt(state.confirmedAt, now, policy));
  }

  // If the settling transaction is our own, the sender is about to say so.
  const isOurs = state.kind === 'sending' && state.txHash !== null && settlement?.txHash === state.txHash;
  const isTooNew = settlement?.txHash && !isConfirmed(settlement.blockNumber ?? 0, headNumber, policy.confirmations);
  if (settlement && !isOurs && !isTooNew) return settledByAnother(transfer, settlement, now, policy);
  if (isOnlyWatched(transfer)) return keepWatching(transfer, now, policy);
  return settlement
    ? waitInPlace(transfer, 'mining', null, now, policy)
    : waitInPlace({ ...transfer, state }, 'settlement', null, now, policy);
}

/** Says whether a check has lost the known transaction, and can vouch for the settlement only in a later block. */
function hasMoved(known: Settlement, found: Settlement): boolean {
  const isLost = known.txHash !== null && !known.final && found.txHash === null;
  return isLost && (found.blockNumber ?? 0) > (known.blockNumber ?? Infinity);
}

function settledByAnother(transfer: Transfer, found: Settlement, now: number, policy: RelayPolicy): Transfer {
  const known = transfer.state.kind === 'settled' ? transfer.state : null;
  // A search that finds no transaction hash does not erase the hash that an earlier search found.
  const best = found.txHash === null && known?.settlement.txHash ? known.settlement : found;
  const final = found.final || known?.settlement.final === true;
  const isStillSearched = best.txHash === null && policy.intervalMs * 4 ** transfer.searches < HOUR_MS;
  const state = settledBy(null, transfer, { ...best, final }, now);
  const recheck = final && !isStillSearched ? null : recheckAt(known?.confirmedAt ?? null, now, policy);
  return dueAgain({ ...transfer, lastError: null }, state, recheck);
}

export function settledBy(key: string | null, transfer: Transfer, found: Settlement, now: number): Settled {
  const { ethTxHash, ethBlockNumber, outcome, received, confirmedAt } = viewOf(transfer);
  // If a node leaves logs out when the same receipt is read again, the outcome that was known stays.
  const isSameReceipt = ethTxHash === found.txHash && ethBlockNumber === found.blockNumber;
  const settlement = found.outcome === null && isSameReceipt ? { ...found, outcome, received } : found;
  return { kind: 'settled', delivery: over(deliveryOf(transfer), key), settlement, confirmedAt: confirmedAt ?? now };
}

export const recheckAt = (since: number | null, now: number, policy: RelayPolicy): number =>
  now + backoff(now - (since ?? now), policy.intervalMs, LONGEST_RECHECK_MS);
