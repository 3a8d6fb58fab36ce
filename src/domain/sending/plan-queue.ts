import { min } from '../bigint.js';
import type { Address } from '../hex.js';
import type { Fees } from './fees.js';
import type { Intent } from './intent.js';
import { inFlight, isPassedOver, spendable, type WalletView } from './plan-wallet.js';
import { TRANSFER_GAS } from './policy.js';
import type { SendResult } from './send-result.js';

/** How much new work a wallet can take. */
export interface Room {
  address: Address;
  nextNonce: number;
  free: number;
  spendable: bigint;
  /** Its lowest nonce is not moving, so new work would only queue behind it. */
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
}

const REFUSED_WALLET: (SendResult | undefined)[] = ['no_funds', 'misconfigured', 'restricted'];

export function roomOf(address: Address, view: WalletView): Room {
  const { account } = view.chain;
  const slots = inFlight(view);
  // Never a counter: the rows know what the node has forgotten, and the chain knows what was sent elsewhere.
  const nextNonce = Math.max((slots.at(-1)?.nonce ?? -1) + 1, account.nonce);
  const depth = account.delegated ? 1 : view.policy.maxInFlight;
  const refused = slots.some((slot) => REFUSED_WALLET.includes(slot.lastSend?.result));
  const [lowest] = slots;
  return {
    address,
    nextNonce,
    free: refused ? 0 : Math.max(0, depth - (nextNonce - account.nonce)),
    spendable: spendable(view),
    stuck: lowest !== undefined && (lowest.attempts.length > 1 || isPassedOver(lowest, view)),
  };
}

/** The estimate plus 20%, or null if the estimate itself is over the chain's limit. */
export function gasLimitFor(estimate: bigint, chainLimit: bigint): bigint | null {
  return estimate > chainLimit ? null : min((estimate * 120n) / 100n, chainLimit);
}

/**
 * Deals intents, in the order given, to the emptiest wallets that can pay.
 * It stops at the first that cannot be paid for, or cheap intents would keep it waiting for good.
 */
export function planQueue(
  queue: Intent[],
  wallets: Room[],
  fees: Fees,
  budget: Budget | null,
): { assignments: Assignment[]; shortOf: 'funds' | 'budget' | null } {
  const rooms = wallets.map((room) => ({ ...room }));
  const assignments: Assignment[] = [];
  let shortOf: 'budget' | null = null;
  let spent = budget?.spent ?? 0n;

  for (const intent of queue) {
    const cost = (intent.gasLimit ?? TRANSFER_GAS) * fees.maxFeePerGas;
    if (budget && !intent.unbudgeted && spent + cost > budget.limit) {
      shortOf = 'budget';
      // One that a whole day's budget could not pay for must not hold up the rest.
      if (cost > budget.limit) continue;
      break;
    }
    const solvent = rooms.filter((room) => room.spendable >= cost);
    if (solvent.length === 0) return { assignments, shortOf: 'funds' };
    const moving = solvent.filter((room) => !room.stuck);
    const [room] = (moving.length > 0 ? moving : solvent).sort((a, b) => b.free - a.free);
    if (!room?.free) break;

    assignments.push({ intent, address: room.address, nonce: room.nextNonce });
    room.nextNonce += 1;
    room.free -= 1;
    room.spendable -= cost;
    spent += cost;
  }
  return { assignments, shortOf };
}
