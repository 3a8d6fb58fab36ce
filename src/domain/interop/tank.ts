import { max } from '../bigint.js';
import type { GasProvider } from './message.js';

/** A provider's account, as read from the gas tank at one block. */
export interface TankAccount extends GasProvider {
  blockNumber: number;
  /** The timestamp of the block at which the account was read, in seconds. */
  time: number;
  baseFee: bigint;
  /** The L1 data fee that a rollup adds to each claim, in wei. */
  claimL1Fee: bigint;
  balance: bigint;
  pendingWithdrawal: bigint;
}

/** Obligations are what a provider's account must still pay for. */
export interface Obligations {
  /** The cost of the relays whose claim had not been mined at the block where the account was read. */
  unclaimed: bigint;
  receipts: number;
  /** How many nested messages the unclaimed receipts list in all. Each one makes a claim cost more gas. */
  nestedMessages: number;
  /** The wei that are reserved for our relays that have no receipt yet. */
  inFlight: bigint;
}

/** Computes the gas for which the tank reimburses a claimer, by the contract's own formula. */
export function claimGas(nestedMessages: number): bigint {
  const n = BigInt(nestedMessages);
  return [300_450n, 335_500n, 370_300n][nestedMessages] ?? 301_000n + 34_822n * n + (n * n) / 2048n;
}

export function spendable({ balance, pendingWithdrawal, baseFee, claimL1Fee }: TankAccount, owed: Obligations): bigint {
  // A claim's first nested message costs the most, so pricing each like the first is an upper bound.
  const nesting = BigInt(owed.nestedMessages) * (claimGas(1) - claimGas(0));
  const claims = (BigInt(owed.receipts) * claimGas(0) + nesting) * baseFee + BigInt(owed.receipts) * claimL1Fee;
  return max(0n, balance - pendingWithdrawal - owed.unclaimed - claims - owed.inFlight);
}

export interface RelayQuote {
  relayCost: bigint;
  nestedMessages: number;
}

/** A relay reserves a quarter more than it and its claim cost now, because base fees can rise before both are mined. */
export const amountToReserve = (
  { relayCost, nestedMessages }: RelayQuote,
  { baseFee, claimL1Fee }: TankAccount,
): bigint => ((relayCost + claimGas(nestedMessages) * baseFee + claimL1Fee) * 125n) / 100n;
