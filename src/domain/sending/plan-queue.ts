import { min } from '../bigint.js';
import type { Address } from '../hex.js';
import { type Fees, within } from './fees.js';
import { type Intent, payersOf } from './intent.js';
import { inFlight, isPassedOver, spendable, strandedSlots, type WalletView } from './plan-wallet.js';
import { TRANSFER_GAS } from './policy.js';
import type { SendResult } from './send-result.js';
import { worstCost } from './slot.js';

/** `Room` says how much new work one wallet can take. */
export interface Room {
  address: Address;
  nextNonce: number;
  free: number;
  spendable: bigint;
  /** The wallet's lowest nonce is not being mined, so new work would only queue behind it. */
  stuck: boolean;
}

export interface Budget {
  limit: bigint;
  spent: bigint;
}

export interface Assignment {
  intent: Intent;
  address: Address;
  nonce: number;
  payer: string;
}

export interface SetAside {
  intent: Intent;
  lacks: 'funds' | 'wallet' | 'budget';
}

export interface QueuePlan {
  assignments: Assignment[];
  setAside: SetAside[];
  lacksFunds: boolean;
  /** The payers whose budget had no room, each with the first intent that it could not pay for. */
  spentOut: Map<string, Intent>;
}

/** A trial holds what simulating an intent has shown, other than its gas limit. */
export interface Trial {
  /** The wallet that was the caller when the intent was simulated. */
  from: Address;
  rollupFee: bigint;
}

const REFUSED_WALLET: (SendResult | undefined)[] = ['no_funds', 'misconfigured', 'restricted'];

export function roomOf(address: Address, view: WalletView): Room {
  const { account } = view.chain;
  const slots = inFlight(view);
  // The next nonce comes from both our slots, which a node may forget, and the chain, which counts outside sends.
  const nextNonce = Math.max((slots.at(-1)?.nonce ?? -1) + 1, account.nonce);
  const depth = account.delegated ? 1 : view.policy.maxInFlight;
  const refused = slots.some((slot) => REFUSED_WALLET.includes(slot.lastSend?.result));
  const [lowest] = slots;
  const untilStranded = (strandedSlots(view)[0]?.nonce ?? Infinity) - nextNonce;
  return {
    address,
    nextNonce,
    free: refused ? 0 : Math.max(0, Math.min(depth - (nextNonce - account.nonce), untilStranded)),
    spendable: spendable(view),
    stuck: lowest !== undefined && (lowest.attempts.length > 1 || isPassedOver(lowest, view)),
  };
}

/** Gives the gas estimate plus 20%, or null if the estimate itself is over the chain's limit. */
export function gasLimitFor(estimate: bigint, chainLimit: bigint): bigint | null {
  return estimate > chainLimit ? null : min((estimate * 120n) / 100n, chainLimit);
}

/** Gives the most that an intent's first attempt can cost. Until it is simulated, that is a plain transfer's cost. */
export const costAt = (fees: Fees, intent: Intent, rollupFee = 0n): bigint =>
  worstCost({ ...within(intent.gasPrice, fees), gasLimit: intent.gasLimit ?? TRANSFER_GAS, rollupFee });

/**
 * Deals intents, in the order given, to the emptiest wallets that can pay, or to the one that each was simulated as.
 *
 * - Dealing stops at the first intent that no wallet can pay for, or cheaper ones would keep it waiting for good.
 * - For the same reason, a payer whose budget has no room for one intent pays for no later one. Other payers go on.
 * - An intent that may never fit is set aside and stops no other: its one wallet is missing or cannot pay, or it
 *   costs more than a whole day's budget.
 */
export function planQueue(
  queue: Intent[],
  wallets: Room[],
  fees: Fees,
  budgets: ReadonlyMap<string, Budget>,
  trials: ReadonlyMap<string, Trial> = new Map(),
): QueuePlan {
  const rooms = wallets.map((room) => ({ ...room }));
  const left = new Map([...budgets].map(([payer, { limit, spent }]) => [payer, limit - spent]));
  const plan: QueuePlan = { assignments: [], setAside: [], lacksFunds: false, spentOut: new Map() };

  for (const intent of queue) {
    const trial = trials.get(intent.key);
    const cost = costAt(fees, intent, trial?.rollupFee);
    const payers = payersOf(intent);
    const canPay = (payer: string) => !plan.spentOut.has(payer) && cost <= (left.get(payer) ?? cost);
    const payer = payers.find(canPay) ?? (intent.unbudgeted ? payers.at(-1) : undefined);
    if (payer === undefined) {
      const willPay = payers.filter((name) => cost <= (budgets.get(name)?.limit ?? cost));
      for (const name of willPay) plan.spentOut.set(name, plan.spentOut.get(name) ?? intent);
      if (willPay.length < payers.length) plan.setAside.push({ intent, lacks: 'budget' });
      continue;
    }
    const eligible = intent.from ? rooms.filter(({ address }) => address === intent.from) : rooms;
    const solvent = eligible.filter((room) => room.spendable >= cost);
    if (solvent.length === 0) {
      if (!intent.from) return { ...plan, lacksFunds: true };
      plan.setAside.push({ intent, lacks: eligible.length > 0 ? 'funds' : 'wallet' });
      continue;
    }
    const moving = solvent.filter((room) => !room.stuck);
    const open = (moving.length > 0 ? moving : solvent).filter(({ free }) => free > 0).sort((a, b) => b.free - a.free);
    const room = open.find(({ address }) => address === trial?.from) ?? open[0];
    if (!room && intent.from) continue;
    if (!room) break;

    plan.assignments.push({ intent, address: room.address, nonce: room.nextNonce, payer });
    room.nextNonce += 1;
    room.free -= 1;
    room.spendable -= cost;
    if (left.has(payer)) left.set(payer, (left.get(payer) ?? 0n) - cost);
  }
  return plan;
}
