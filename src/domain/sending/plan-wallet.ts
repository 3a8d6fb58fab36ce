import { max, min, sum } from '../bigint.js';
import { backoff } from '../waiting.js';
import {
  bumped,
  type Fees,
  isBelowMarket,
  isPricedOut,
  type Market,
  openingFees,
  priceIn,
  replacementFees,
} from './fees.js';
import type { Intent, SenderWait } from './intent.js';
import { type SendingPolicy, TRANSFER_GAS } from './policy.js';
import { isKeptRefusing, type SendResult } from './send-result.js';
import { type Attempt, latestAttempt, latestCall, type Slot, wantedIntent, worstCost } from './slot.js';

export interface Account {
  /** The account's transaction count at the latest block. */
  nonce: number;
  balance: bigint;
  /** Whether the account has EIP-7702 code, in which case nodes pool only one of its transactions. */
  delegated: boolean;
}

/** One wallet's stored slots, beside what the chain says of it. */
export interface WalletView {
  /** The wallet's slots in nonce order, including every one from the account's nonce up. */
  slots: Slot[];
  chain: { headNumber: number; market: Market; account: Account };
  now: number;
  policy: SendingPolicy;
  /** Whether an operator has paused sending, which also stops no-ops that nobody has asked for. */
  paused?: boolean;
  sendsPrivately?: boolean;
}

/**
 * Splits the slots at or above the wallet's transaction count into those that can be mined and those that are stranded.
 *
 * - A few missing nonces are a hole, which no-ops fill.
 * - More of them than `maxInFlight` come from a wrong count, and would cost a no-op each. The slots beyond are
 *   stranded, and stay so until ordinary work has used every nonce before them.
 * - Nothing is missing below a slot that was seen mined. There the node lags.
 */
function splitByReach({ slots, chain, policy }: WalletView): { inFlight: Slot[]; stranded: Slot[] } {
  const open = slots.filter((slot) => slot.nonce >= chain.account.nonce);
  let reached = open.findLastIndex((slot) => slot.inclusion !== null) + 1;
  let next = (open[reached - 1]?.nonce ?? chain.account.nonce - 1) + 1;
  let missing = 0;
  for (const slot of open.slice(reached)) {
    // A no-op that fills a hole still counts as part of it, or a hole that widens could be filled piece by piece.
    missing += slot.nonce - next + (slot.intent ? 0 : 1);
    if (missing > policy.maxInFlight || (slot.stranded && slot.nonce > next)) break;
    next = slot.nonce + 1;
    reached += 1;
  }
  return { inFlight: open.slice(0, reached), stranded: open.slice(reached) };
}

export const inFlight = (view: WalletView): Slot[] => splitByReach(view).inFlight;
export const strandedSlots = (view: WalletView): Slot[] => splitByReach(view).stranded;

/** A node demands that the balance cover all of a sender's pooled transactions together. */
export const spendable = (view: WalletView): bigint =>
  view.chain.account.balance - sum(inFlight(view).map((slot) => worstCost(latestAttempt(slot))));

/** Says whether a block had the chance to take a slot's transaction and did not. Time alone never earns a bump. */
export function isPassedOver(slot: Slot, { chain, now, policy }: WalletView): boolean {
  const attempt = latestAttempt(slot);
  return chain.headNumber > attempt.signedAtBlock && now - attempt.signedAt >= policy.bumpAfterMs;
}

/** Says whether a nonce below our highest is neither used on the chain nor held by a slot. */
export function hasHoles(view: WalletView): boolean {
  const slots = inFlight(view);
  // A slot that was seen mined above the count means that this node lags, and its holes are not real.
  if (slots.some((slot) => slot.inclusion)) return false;
  return slots.some((slot, index) => slot.nonce !== view.chain.account.nonce + index);
}

/** A transaction count next to one of our nonces follows from what we sent. Any other may be a node's error. */
export const isCountExplained = (count: number, slots: Slot[]): boolean =>
  slots.some((slot) => !slot.stranded && (slot.nonce === count || slot.nonce === count - 1));

/** A `challenge` signs a no-op for a call that nodes keep refusing, to learn whether they refuse everything. */
export type WalletAction =
  | { kind: 'broadcast'; slot: Slot }
  | { kind: 'bump' | 'cancel' | 'challenge'; slot: Slot; fees: Fees }
  | { kind: 'reprice'; slot: Slot }
  | { kind: 'fill'; nonce: number; fees: Fees }
  | { kind: 'explain'; intent: Intent; reason: SenderWait | null; detail: string | null };

/** A private endpoint that accepts nothing is assumed to be down, not refusing the call, for this many rebroadcasts. */
const PRIVATE_OUTAGE_ROUNDS = 10;

/** After these answers to a broadcast, the node holds the transaction or a dearer one, so resending can wait. */
const HELD: SendResult[] = ['accepted', 'nonce_used', 'replacement_underpriced'];
/** After these answers to a broadcast, no node is known to hold the transaction, so no block can have skipped it. */
const UNSEEN: SendResult[] = ['unknown', 'pool_full', 'nonce_ahead', 'refused', 'invalid'];
/** A higher fee would not cure these refusals of a broadcast. */
const NOT_ABOUT_PRICE: SendResult[] = ['no_funds', 'fee_ceiling', 'misconfigured', 'restricted', 'throttled'];

/**
 * Decides what to do for each of a wallet's unmined nonces, lowest first. The first case that fits a slot wins:
 *
 * 1. The slot was seen mined, but this node's count is lower. Its bytes are sent again.
 * 2. Its call was withdrawn or has expired. A no-op cancels it.
 * 3. Nodes keep refusing the call at the lowest nonce. A no-op challenges it.
 * 4. A block has passed it over, and a higher fee could help and can be paid. It is bumped, or handed back to its lane if
 *    the fee that it earns would not cover that.
 * 5. Otherwise its bytes are sent again when that is due, and its intent is told why it waits.
 *
 * `pendingNonce` is the first nonce that the node's pool lacks; it is needed only when the wallet has holes.
 */
export function planWallet(view: WalletView, pendingNonce?: number): WalletAction[] {
  const actions = pendingNonce === undefined ? [] : planFill(view, pendingNonce);
  let spare = spendable(view);
  for (const slot of inFlight(view)) {
    const { action, reason } = planSlot(slot, view, spare);
    if (action) actions.push(action);
    if (action && 'fees' in action) {
      const attempt = latestAttempt(slot);
      const gasLimit = action.kind === 'bump' ? attemptToBump(slot, view.now).gasLimit : TRANSFER_GAS;
      spare -= worstCost({ ...attempt, ...action.fees, gasLimit }) - worstCost(attempt);
    }
    if (slot.intent && !slot.inclusion && (slot.intent.waitingFor?.code ?? null) !== reason) {
      const detail = reason === 'refused' ? (slot.lastSend?.refusals?.words ?? null) : null;
      actions.push({ kind: 'explain', intent: slot.intent, reason, detail });
    }
  }
  return actions;
}

/** Picks the attempt whose fee to raise. A call that is still wanted is picked even if a no-op was signed after it. */
export const attemptToBump = (slot: Slot, now: number): Attempt =>
  (wantedIntent(slot, now) && latestCall(slot)) ?? latestAttempt(slot);

function planFill(view: WalletView, pendingNonce: number): WalletAction[] {
  const nonce = Math.max(pendingNonce, view.chain.account.nonce);
  const slots = inFlight(view);
  const isHole = slots.every((slot) => slot.nonce !== nonce) && slots.some((slot) => slot.nonce > nonce);
  if (!isHole || view.paused) return [];
  return [{ kind: 'fill', nonce, fees: openingFees(view.chain.market, view.policy.maxFeePerGas) }];
}

interface SlotPlan {
  action: WalletAction | null;
  reason: SenderWait | null;
}

function planSlot(slot: Slot, view: WalletView, spare: bigint): SlotPlan {
  const { chain, now, policy } = view;
  const attempt = latestAttempt(slot);
  const unwanted = attempt.kind === 'call' && !wantedIntent(slot, now);
  const resend: SlotPlan['action'] = !unwanted && isResendDue(slot, view) ? { kind: 'broadcast', slot } : null;
  // The slot was seen mined, so this node lags or its chain was cut back. Sending the same bytes is harmless.
  if (slot.inclusion) return { action: slot.stage === 'final' ? null : resend, reason: null };

  const cap = ceilingFor(slot, view);
  if (unwanted) {
    const fees = replacementFees(attempt, chain.market, cap);
    return { action: fees && { kind: 'cancel', slot, fees }, reason: null };
  }

  const isLowest = slot.nonce === chain.account.nonce;
  if (isLowest && isChallengeDue(slot, view)) {
    // The call may yet have to outbid this no-op, so the no-op takes as little of the room under the cap as it can.
    const { maxFeePerGas: fee, maxPriorityFeePerGas: tip } = attempt;
    const fees = { maxFeePerGas: bumped(fee), maxPriorityFeePerGas: bumped(tip) };
    return { action: { kind: 'challenge', slot, fees }, reason: 'refused' };
  }

  const refusal = slot.lastSend?.result;
  if (refusal && NOT_ABOUT_PRICE.includes(refusal)) return { action: resend, reason: reasonFor(refusal) };
  if (isPricedOut(chain.market, policy.maxFeePerGas)) return { action: resend, reason: 'fee_cap' };

  const blocksTheWallet = isLowest && !(refusal && UNSEEN.includes(refusal));
  if (!isPassedOver(slot, view) || !(blocksTheWallet || isBelowMarket(attempt, chain.market))) {
    if (slot.lastSend?.refusals) return { action: resend, reason: 'refused' };
    return { action: resend, reason: refusal === 'unknown' ? 'node_unavailable' : null };
  }
  const { gasLimit, rollupFee } = attemptToBump(slot, now);
  const affordable = (spare + worstCost(attempt) - rollupFee) / gasLimit;
  const covered = wantedIntent(slot, now)?.gasPrice?.most ?? null;
  if (covered !== null && covered < cap && max(bumped(attempt.maxFeePerGas), priceIn(chain.market)) > covered) {
    return { action: { kind: 'reprice', slot }, reason: null };
  }
  const fees = replacementFees(attempt, chain.market, min(min(cap, covered ?? cap), affordable));
  if (fees) return { action: { kind: 'bump', slot, fees }, reason: null };
  return { action: resend, reason: bumped(attempt.maxFeePerGas) > cap ? 'fee_cap' : 'funds' };
}

function isChallengeDue(slot: Slot, { slots, paused, sendsPrivately, policy }: WalletView): boolean {
  if (paused || latestAttempt(slot).kind !== 'call') return false;
  // A bump that exceeds the node's fee ceiling leaves the earlier attempt in the pool, so no no-op is needed.
  if (slot.lastSend?.result === 'fee_ceiling' && slot.attempts.length > 1) return false;
  // No-ops go to public endpoints, so the private endpoint is known to work only if it accepted a later call.
  const tookAnother = slots.some(({ nonce, lastSend }) => nonce > slot.nonce && lastSend?.result === 'accepted');
  const rounds = sendsPrivately && !tookAnother ? PRIVATE_OUTAGE_ROUNDS : 1;
  return isKeptRefusing(slot.lastSend, rounds * policy.rebroadcastAfterMs);
}

/** Gives a slot's highest fee. Only a no-op may exceed the fee cap, by the one bump that replaces a call at the cap. */
function ceilingFor(slot: Slot, { now, policy }: WalletView): bigint {
  const call = latestCall(slot);
  if (!call || wantedIntent(slot, now)) return policy.maxFeePerGas;
  return max(policy.maxFeePerGas, bumped(call.maxFeePerGas));
}

function isResendDue(slot: Slot, { now, policy }: WalletView): boolean {
  if (!slot.lastSend) return true;
  const { result, at } = slot.lastSend;
  const age = at - latestAttempt(slot).signedAt;
  const wait = HELD.includes(result) ? policy.rebroadcastAfterMs : backoff(age, policy.intervalMs);
  return now - at >= Math.min(wait, policy.rebroadcastAfterMs);
}

function reasonFor(refusal: SendResult): SenderWait | null {
  if (refusal === 'no_funds') return 'funds';
  if (refusal === 'fee_ceiling') return 'fee_cap';
  return refusal === 'restricted' ? null : 'node_unavailable';
}
