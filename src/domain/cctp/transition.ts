import { max } from '../bigint.js';
import { dueAt, type Held, readReport, spendRetry, startTry, waitOf } from '../delivery/delivery.js';
import type { Hex } from '../hex.js';
import type { IntentReport } from '../sending/intent.js';
import { waitFor } from '../waiting.js';
import { afterAsking, type RemoteAttestation } from './last-mile.js';
import { parseBurn } from './message.js';
import { FALLBACK_CAUSES, type FallbackCause, isLasting } from './outcomes.js';
import { NONCE_USED, type RevertMeaning, SETTLED } from './reverts.js';
import { afterSearch, recheckAt, type SearchResult, settledBy } from './settling.js';
import {
  CANCELLED,
  deliveryOf,
  hasUnsignedTry,
  isHeldFromFallback,
  isNotAllowed,
  isOnlyWatched,
  isOpen,
  isReleasable,
  notAllowed,
  reattestationOf,
  type RelayPolicy,
  type RoutedBurn,
  type Settlement,
  stateBehindSearch,
  subjectOf,
  type Transfer,
  tryKeyOf,
  type Unsettled,
  viewOf,
} from './transfer.js';
import {
  behindSearch,
  dueAgain,
  failed,
  held,
  holdFor,
  HOUR_MS,
  keepWatching,
  requeued,
  revertedTxOf,
  searching,
  waitInPlace,
} from './transfer-steps.js';
import type { WaitCode } from './wait-codes.js';

/** This many tries of a transfer go without a pause. More suggest that two nodes disagree, rather than a race. */
const PROMPT_TRIES = 3;
const MOST_WASTED_TRIES = 3;

/** What the chain says of a transfer that has no try under way. */
export type Assessment =
  | { kind: 'ready'; remoteDomain: number | null; fallback: FallbackCause | null; detail?: string; relayFee: bigint }
  /** A wait that is known to end at some time is checked again no later than `until`. */
  | { kind: 'wait'; code: WaitCode; reason: string | null; until?: number }
  | Exclude<RevertMeaning, { kind: 'wait' }>;

export type TransferEvent =
  | { kind: 'routed'; route: RoutedBurn['route']; admitted: boolean; payers: string[] }
  | { kind: 'claimed'; clients: string[] }
  /** The routes or the clients have changed since the transfer was last examined. */
  | { kind: 'recalled' }
  | { kind: 'remote_checked'; nonce: Hex | null; attestation: RemoteAttestation | null }
  | { kind: 'unrouted'; reason: string }
  | { kind: 'examined'; assessment: Assessment }
  | { kind: 'watched'; isSettled: boolean }
  | { kind: 'outage'; detail: string }
  | { kind: 'fallback_foreseen'; cause: FallbackCause }
  /** The settlement is what the receipt of a successful try proves for this transfer. */
  | { kind: 'reported'; report: IntentReport; settlement: Settlement | null; revertReason: string | null }
  | ({ kind: 'searched' } & SearchResult)
  | { kind: 'reattestation_asked'; accepted: boolean }
  | ({ kind: 'served' } & Pick<Transfer, 'message' | 'attestation' | 'amount' | 'forwardState' | 'admitted'>)
  | { kind: 'retry' | 'release' | 'cancel' };

/** Gives the transfer after an event, or the same object if it changes nothing. docs/architecture.md has the diagram. */
export function transition(transfer: Transfer, event: TransferEvent, now: number, policy: RelayPolicy): Transfer {
  const after = afterEvent(transfer, event, now, policy);
  return transfer.state.kind === 'settled' && after.state.kind !== 'settled' ? { ...after, reorged: true } : after;
}

function afterEvent(transfer: Transfer, event: TransferEvent, now: number, policy: RelayPolicy): Transfer {
  const { state } = transfer;
  switch (event.kind) {
    case 'routed':
      return isOnlyWatched(transfer) ? transfer : afterRouting(transfer, event, now);
    case 'unrouted':
      // A try that is not signed yet is withdrawn. One that is signed is seen through.
      if (viewOf(transfer).status !== 'attested' || state.kind === 'searching') return transfer;
      return held(transfer, holdFor(transfer, 'route_removed', event.reason, now, policy));
    case 'claimed':
      return afterClaim(transfer, event.clients);
    case 'recalled':
      return hasUnsignedTry(transfer) || isNotAllowed(transfer) ? requeued(transfer, now) : transfer;
    case 'remote_checked':
      if (!transfer.remote || transfer.remote.attestation) return transfer;
      return { ...transfer, remote: afterAsking(transfer.remote, event, now, policy.intervalMs) };
    case 'examined':
      if (state.kind === 'searching' || isOnlyWatched(transfer)) return transfer;
      return afterExamination(transfer, event.assessment, now, policy);
    case 'watched':
      if (state.kind !== 'sending' && state.kind !== 'failed') return transfer;
      return event.isSettled ? searching(transfer, now) : keepWatching(transfer, now, policy);
    case 'outage':
      // An outage says nothing about the transfer, so the transfer keeps its state and is checked again later.
      if (state.kind === 'settled') return dueAgain(transfer, state, recheckAt(state.confirmedAt, now, policy));
      if (isOnlyWatched(transfer)) return keepWatching(transfer, now, policy);
      return waitInPlace(transfer, 'node_unavailable', event.detail, now, policy);
    case 'fallback_foreseen':
      if (deliveryOf(transfer).kind !== 'trying') return transfer;
      return holdForFallback(transfer, event.cause, now, policy) ?? transfer;
    case 'reported':
      return withLastMile(afterReport(transfer, event, now, policy.intervalMs), now, policy);
    case 'searched':
      return state.kind === 'searching' || state.kind === 'settled'
        ? withLastMile(afterSearch(transfer, event, now, policy), now, policy)
        : transfer;
    case 'reattestation_asked': {
      const stale = stateBehindSearch(transfer);
      if (stale.kind !== 'reattesting') return transfer;
      const reattestation = { ...stale.reattestation, askedAt: now, refused: !event.accepted };
      return behindSearch(transfer, { ...stale, reattestation });
    }
    case 'served':
      return afterServing(transfer, event, now);
    case 'retry': {
      if (stateBehindSearch(transfer).kind !== 'failed') return transfer;
      const afresh = { fallbackForeseenAt: null, fallbackAllowed: false, wasted: null };
      return { ...held(transfer, dueAt({ ...deliveryOf(transfer), retries: 0 }, now)), ...afresh };
    }
    case 'release':
      return isReleasable(transfer) ? afterRelease(transfer, now) : transfer;
    case 'cancel':
      return isOpen(transfer) ? failed(requeued(transfer, now), CANCELLED, now) : transfer;
  }
}

type EventOf<Kind> = Extract<TransferEvent, { kind: Kind }>;

function afterRouting(transfer: Transfer, { route, admitted, payers }: EventOf<'routed'>, now: number): Transfer {
  const routed = { ...transfer, route: route.name, routeKind: route.kind, contract: route.contract, admitted, payers };
  if (admitted) return routed;
  const delivery = deliveryOf(transfer);
  return held(routed, notAllowed(delivery, waitFor(waitOf(delivery), 'not_allowed', null, now).since));
}

/** A release lifts only the kind of wait that the operator saw. Admitting a burn must not also lift its gas limit. */
function afterRelease(transfer: Transfer, now: number): Transfer {
  const due = requeued(transfer, now);
  if (isHeldFromFallback(transfer)) return { ...due, fallbackAllowed: true, fallbackForeseenAt: null };
  const approved = { ...due, approved: true, admitted: true };
  if (hasWastedTooMuch(transfer)) return { ...approved, wasted: null };
  const code = viewOf(transfer).waitingFor?.code;
  return code === 'not_allowed' || code === 'forwarding' ? approved : { ...approved, released: true };
}

/** A new client may have the budget that a transfer waits for, so the transfer is examined before any other. */
function afterClaim(transfer: Transfer, posters: string[]): Transfer {
  const clients = [...new Set([...transfer.clients, ...posters])];
  if (clients.length === transfer.clients.length) return transfer;
  return viewOf(transfer).waitingFor?.code === 'budget'
    ? dueAgain({ ...transfer, clients }, stateBehindSearch(transfer), transfer.attestedAt)
    : { ...transfer, clients };
}

/** Circle attests a deposit only once its block is final, so it is asked from then on. */
function withLastMile(transfer: Transfer, now: number, policy: RelayPolicy): Transfer {
  const { outcome, finalized, ethTxHash } = viewOf(transfer);
  if (!policy.followsLastMile || transfer.remote || outcome !== 'forwarded' || !finalized || !ethTxHash)
    return transfer;
  return { ...transfer, remote: { since: now, nonce: null, dueAt: now, attestation: null } };
}

function afterServing(transfer: Transfer, served: EventOf<'served'>, now: number): Transfer {
  const { message, attestation, amount, forwardState } = served;
  // Re-attestation has no deadline: Iris may refuse now and sign later, and Circle may enable old attesters again.
  if (reattestationOf(transfer) && (message !== transfer.message || attestation !== transfer.attestation)) {
    return { ...requeued(transfer, now), message, attestation, amount, forwardState };
  }
  if (served.admitted && isNotAllowed(transfer)) return requeued(transfer, now);
  const { state } = transfer;
  const isWaiting = state.kind === 'held' && state.delivery.waitingFor?.code === 'forwarding';
  // An answer that leaves the state out says nothing new, and must not shorten the wait.
  if (!isWaiting || forwardState === null || forwardState === transfer.forwardState) return transfer;
  return dueAgain({ ...transfer, forwardState }, state, now);
}

function afterExamination(transfer: Transfer, found: Assessment, now: number, policy: RelayPolicy): Transfer {
  const delivery = deliveryOf(transfer);
  const describe = (reason: string | null) =>
    delivery.kind === 'held' && delivery.revert?.txHash
      ? `Tx reverted: ${delivery.revert.txHash}`
      : `Gas estimation failed: ${reason ?? 'reverted with no reason'}`;
  switch (found.kind) {
    case 'ready': {
      const { fallback, detail, remoteDomain, relayFee } = found;
      const waiting =
        (fallback && holdForFallback(transfer, fallback, now, policy, detail)) ?? holdAfterWaste(transfer, now, policy);
      if (waiting) return waiting;
      const fallbackAllowed = fallback !== null && (isLasting(fallback) || transfer.fallbackAllowed);
      const fallbackForeseenAt = fallback && !fallbackAllowed ? (transfer.fallbackForeseenAt ?? now) : null;
      const state: Unsettled = {
        kind: 'sending',
        delivery: startTry(delivery, subjectOf(transfer)),
        txHash: revertedTxOf(transfer),
      };
      return { ...transfer, state, remoteDomain, relayFee, fallbackAllowed, fallbackForeseenAt };
    }
    case 'settled':
      return searching(transfer, now);
    case 'wait':
      return held(transfer, holdFor(transfer, found.code, found.reason, now, policy, found.until));
    case 'reattest': {
      const reattestation = reattestationOf(transfer) ?? {
        reason: found.reason,
        since: now,
        askedAt: null,
        refused: false,
      };
      const waiting = holdFor(transfer, 'reattestation', found.reason, now, policy);
      return {
        ...transfer,
        state: { kind: 'reattesting', delivery: waiting, txHash: revertedTxOf(transfer), reattestation },
      };
    }
    case 'final':
      return failed(transfer, found.reason === NONCE_USED ? NONCE_USED : describe(found.reason), now);
    case 'unexplained': {
      const { intervalMs, maxRetries } = policy;
      const error = describe(found.reason);
      // MAX_RETRIES counts the first try too.
      const retrying = { intervalMs, allowedRetries: maxRetries - 1, longestDelayMs: Math.max(intervalMs, 60_000) };
      const next = spendRetry(delivery, error, now, retrying);
      return next.kind === 'over' ? failed(transfer, error, now, next) : { ...held(transfer, next), lastError: error };
    }
  }
}

/** Holds a transfer that would fall back for good, so that the cause may pass. Gives null once that time is up. */
function holdForFallback(
  transfer: Transfer,
  cause: FallbackCause,
  now: number,
  policy: RelayPolicy,
  detail: string = FALLBACK_CAUSES[cause],
): Transfer | null {
  const fallbackForeseenAt = transfer.fallbackForeseenAt ?? now;
  const until = fallbackForeseenAt + policy.fallbackHoldMs;
  if (now >= until || transfer.fallbackAllowed || isLasting(cause)) return null;
  const code = cause === 'hook' ? 'hook_fails' : 'xreserve_paused';
  return { ...held(transfer, holdFor(transfer, code, detail, now, policy, until)), fallbackForeseenAt };
}

/** A wrapper's reverts spend no retry, and it may run the burner's own code, so something else must end the waste. */
const hasWastedTooMuch = (transfer: Transfer): boolean =>
  (transfer.routeKind === 'wrapper' || transfer.routeKind === 'hook-wrapper') &&
  (transfer.wasted?.count ?? 0) >= MOST_WASTED_TRIES &&
  revertedTxOf(transfer) !== null;

/** Delays the next try after one that wasted gas. The transfer is still checked, as someone else may settle it. */
function holdAfterWaste(transfer: Transfer, now: number, policy: RelayPolicy): Transfer | null {
  const { wasted } = transfer;
  if (wasted && hasWastedTooMuch(transfer)) {
    const detail = `${wasted.count} tries passed their simulation, cost gas and delivered nothing`;
    return held(transfer, holdFor(transfer, 'gas_limit', detail, now, policy));
  }
  if (!wasted || now >= wasted.retryAt) return null;
  const waitingFor = waitOf(deliveryOf(transfer));
  const [code, detail] =
    waitingFor?.code === 'refused' || waitingFor?.code === 'retry'
      ? [waitingFor.code, waitingFor.detail]
      : (['retry', 'the last try cost gas and delivered nothing'] as const);
  return held(transfer, holdFor(transfer, code, detail, now, policy, wasted.retryAt));
}

function afterReport(
  transfer: Transfer,
  { report, settlement, revertReason }: EventOf<'reported'>,
  now: number,
  intervalMs: number,
): Transfer {
  const { state } = transfer;
  const before = deliveryOf(transfer);
  const submitted = { submittedAt: transfer.submittedAt ?? now };
  // The success of any try wins, even over a failure, because a reorg can bring back a try that we had given up.
  if (settlement) {
    const relayFee = report.key === tryKeyOf(transfer) ? transfer.relayFee : feeOfEarlierTry(transfer, settlement);
    const settled = settledBy(report.key, transfer, settlement, now);
    return { ...transfer, ...submitted, relayFee, lastError: null, state: settled };
  }

  const news = readReport(before, report, () => revertReason, now);
  if (news.kind === 'outdated' || (news.kind === 'succeeded' && !news.isCurrent)) return transfer;
  if (news.kind === 'under_way') {
    // A try that the sender holds is watched, in case someone else settles the transfer meanwhile.
    const delivery = { ...news.delivery, dueAt: news.delivery.waitingFor && (before.dueAt ?? now + intervalMs) };
    const sending = { kind: 'sending', delivery, txHash: news.txHash ?? revertedTxOf(transfer) } as const;
    return { ...behindSearch(transfer, sending), ...(news.txHash && submitted) };
  }

  const pauseMs = before.tries > PROMPT_TRIES ? Math.min(intervalMs * 2 ** (before.tries - PROMPT_TRIES), 60_000) : 0;
  // Each try that cost gas for nothing makes the next wait four times as long, up to a day.
  const count = (transfer.wasted?.count ?? 0) + 1;
  const wasted = { wasted: { count, retryAt: now + Math.min(intervalMs * 4 ** count, 24 * HOUR_MS) } };
  const handBack = (known: Partial<Held<WaitCode>>, txHash?: Hex | null): Transfer => ({
    ...held(transfer, { ...dueAt(before, now + pauseMs), ...known }, txHash),
    // A try that ends after it was signed has cost a revert or a no-op.
    ...(viewOf(transfer).status === 'submitted' && wasted),
  });
  const ending = news.report;
  switch (ending.state) {
    case 'succeeded':
      // The receipt proves nothing about this nonce, so the receiver is asked whether the transfer is settled.
      return state.kind === 'settled'
        ? { ...transfer, state: { ...state, settlement: { ...state.settlement, final: ending.final } } }
        : { ...handBack({ revert: { reason: SETTLED, txHash: ending.txHash } }), ...wasted };
    case 'reverted': {
      const { txHash } = ending;
      return {
        ...handBack({ revert: { reason: revertReason, txHash } }, txHash),
        ...(txHash && { ...submitted, ...wasted }),
      };
    }
    case 'too_costly':
      // Tries grow rarer, because the lane's gas estimate may keep passing the limit check while the sender's fails it.
      return handBack({
        dueAt: now + Math.min(intervalMs * 2 ** (before.tries - 1), Math.max(intervalMs, HOUR_MS)),
        waitingFor: waitFor(null, 'gas_limit', `needs ${ending.gas} gas`, now),
      });
    case 'dropped':
      if (ending.cause !== 'invalid') return handBack({});
      return { ...handBack({ waitingFor: waitFor(waitOf(before), 'refused', ending.words ?? null, now) }), ...wasted };
  }
}

/** Each try sets its own fee, so when an earlier one wins, its fee is what did not arrive. */
function feeOfEarlierTry({ message, relayFee }: Transfer, { received }: Settlement): bigint {
  const { amount, feeExecuted } = parseBurn(message);
  return received === null ? relayFee : max(0n, amount - feeExecuted - received);
}
