import { max } from '../bigint.js';
import type { Provider } from './message.js';

/** A provider's account, read from the contract at one block. */
export interface TankAccount extends Provider {
  blockNumber: number;
  /** Of that block, in seconds. */
  time: number;
  baseFee: bigint;
  /** What a rollup adds to each claim. */
  claimL1Fee: bigint;
  balance: bigint;
  pendingWithdrawal: bigint;
}

/** What the account must still pay for. */
export interface Obligations {
  /** Relay costs whose claim had not been mined at the account's block. */
  unclaimed: bigint;
  receipts: number;
  /** Over all those receipts. Each makes its claim dearer. */
  nestedMessages: number;
  /** Set aside for our relays that have no receipt yet. */
  inFlight: bigint;
}

/** The gas that the tank pays a claimer. */
export function claimGas(nestedMessages: number): bigint {
  const n = BigInt(nestedMessages);
  return [300_450n, 335_500n, 370_300n][nestedMessages] ?? 301_000n + 34_822n * n + (n * n) / 2048n;
}

export function spendable({ balance, pendingWithdrawal, baseFee, claimL1Fee }: TankAccount, owed: Obligations): bigint {
  // The first nested message of a claim is its dearest.
  const nesting = BigInt(owed.nestedMessages) * (claimGas(1) - claimGas(0));
  const claims = (BigInt(owed.receipts) * claimGas(0) + nesting) * baseFee + BigInt(owed.receipts) * claimL1Fee;
  return max(0n, balance - pendingWithdrawal - owed.unclaimed - claims - owed.inFlight);
}

export interface RelayQuote {
  relayCost: bigint;
  nestedMessages: number;
}

/** A quarter more than today's cost, as both base fees can rise before the claim is mined. */
export const amountToReserve = (
  { relayCost, nestedMessages }: RelayQuote,
  { baseFee, claimL1Fee }: TankAccount,
): bigint => ((relayCost + claimGas(nestedMessages) * baseFee + claimL1Fee) * 125n) / 100n;
