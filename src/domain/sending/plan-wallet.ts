import { max, min, sum } from '../bigint.js';
import { backoff } from '../waiting.js';
import { bumped, isBelowMarket, isPricedOut, openingFees, replacementFees, type Fees, type Market } from './fees.js';
import { stopCause, type Intent, type SenderWait } from './intent.js';
import { TRANSFER_GAS, type SendingPolicy } from './policy.js';
import type { SendResult } from './send-result.js';
import { latestAttempt, worstCost, type Slot } from './slot.js';

export interface Account {
  /** The transaction count at `latest`. */
  nonce: number;
  balance: bigint;
  /** Has EIP-7702 code, so nodes pool only one of its transactions. */
  delegated: boolean;
}

export interface WalletView {
  /** In nonce order. Holds every slot from the account's nonce up. */
  slots: Slot[];
  chain: { headNumber: number; market: Market; account: Account };
  now: number;
  policy: SendingPolicy;
}

export type WalletAction =
  | { kind: 'broadcast'; slot: Slot }
  | { kind: 'bump' | 'cancel'; slot: Slot; fees: Fees }
  | { kind: 'fill'; nonce: number; fees: Fees }
  | { kind: 'explain'; intent: Intent; reason: SenderWait | null };

/** The node holds the bytes, or something that outbids them: sending again sooner would not help. */
const HELD: SendResult[] = ['accepted', 'nonce_used', 'replacement_underpriced'];
/** No node is known to hold the bytes, so no block is known to have passed them over. */
const UNSEEN: SendResult[] = ['unknown', 'pool_full', 'nonce_ahead'];
/** A higher fee would not cure these. */
const NOT_ABOUT_PRICE: SendResult[] = ['no_funds', 'fee_ceiling', 'misconfigured', 'restricted', 'throttled'];

export const inFlight = ({ slots, chain }: WalletView): Slot[] =>
  slots.filter((slot) => slot.nonce >= chain.account.nonce);

/** A node demands that the balance cover all of a sender's pooled transactions together. */
export const spendable = (view: WalletView): bigint =>
  view.chain.account.balance - sum(inFlight(view).map((slot) => worstCost(latestAttempt(slot))));

/** Time alone is no reason to pay more: a block must have had the chance to take the transaction. */
export function isPassedOver(slot: Slot, { chain, now, policy }: WalletView): boolean {
  const attempt = latestAttempt(slot);
  return chain.headNumber > attempt.signedAtBlock && now - attempt.signedAt >= policy.bumpAfterMs;
}

/** Nonces below our highest that neither the chain nor a slot accounts for. */
export function hasHoles(view: WalletView): boolean {
  const slots = inFlight(view);
  // A slot that was seen mined above the count means that this node lags, and its holes are not real.
  if (slots.some((slot) => slot.inclusion)) return false;
  return slots.some((slot, index) => slot.nonce !== view.chain.account.nonce + index);
}

/**
 * What to do for a wallet's unmined nonces, lowest first.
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
      const gasLimit = action.kind === 'cancel' ? TRANSFER_GAS : attempt.gasLimit;
      spare -= worstCost({ ...action.fees, gasLimit }) - worstCost(attempt);
    }
    if (slot.intent && !slot.inclusion && (slot.intent.waitingFor?.code ?? null) !== reason) {
      actions.push({ kind: 'explain', intent: slot.intent, reason });
    }
  }
  return actions;
}

function planFill(view: WalletView, pendingNonce: number): WalletAction[] {
  const nonce = Math.max(pendingNonce, view.chain.account.nonce);
  const isHole = view.slots.every((slot) => slot.nonce !== nonce) && view.slots.some((slot) => slot.nonce > nonce);
  return isHole ? [{ kind: 'fill', nonce, fees: openingFees(view.chain.market, view.policy.maxFeePerGas) }] : [];
}

interface SlotPlan {
  action: WalletAction | null;
  reason: SenderWait | null;
}

function planSlot(slot: Slot, view: WalletView, spare: bigint): SlotPlan {
  const { chain, now, policy } = view;
  const attempt = latestAttempt(slot);
  const unwanted = attempt.kind === 'call' && slot.intent !== null && stopCause(slot.intent, now) !== null;
  const resend: SlotPlan['action'] = !unwanted && isResendDue(slot, view) ? { kind: 'broadcast', slot } : null;
  // Seen mined, yet this node's count is lower. It lags or its chain was cut back; the same bytes are harmless.
  if (slot.inclusion) return { action: slot.stage === 'final' ? null : resend, reason: null };

  const cap = ceilingFor(slot, view);
  if (unwanted) {
    const fees = replacementFees(attempt, chain.market, cap);
    return { action: fees && { kind: 'cancel', slot, fees }, reason: null };
  }

  const refusal = slot.lastSend?.result;
  if (refusal && NOT_ABOUT_PRICE.includes(refusal)) return { action: resend, reason: reasonFor(refusal) };
  if (isPricedOut(chain.market, policy.maxFeePerGas)) return { action: resend, reason: 'fee_cap' };

  const blocksTheWallet = slot.nonce === chain.account.nonce && !(refusal && UNSEEN.includes(refusal));
  if (!isPassedOver(slot, view) || !(blocksTheWallet || isBelowMarket(attempt, chain.market))) {
    return { action: resend, reason: refusal === 'unknown' ? 'node_unavailable' : null };
  }
  const affordable = attempt.maxFeePerGas + spare / attempt.gasLimit;
  const fees = replacementFees(attempt, chain.market, min(cap, affordable));
  if (fees) return { action: { kind: 'bump', slot, fees }, reason: null };
  return { action: resend, reason: bumped(attempt.maxFeePerGas) > cap ? 'fee_cap' : 'funds' };
}

/** Only a no-op may pass the cap, by the one bump that it needs to replace a call at the cap. */
function ceilingFor(slot: Slot, { now, policy }: WalletView): bigint {
  const call = slot.attempts.findLast((attempt) => attempt.kind === 'call');
  if (!call || !slot.intent || !stopCause(slot.intent, now)) return policy.maxFeePerGas;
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
