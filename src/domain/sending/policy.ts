import type { Address } from '../hex.js';

export interface SendingPolicy {
  intervalMs: number;
  maxInFlight: number;
  confirmations: number;
  bumpAfterMs: number;
  rebroadcastAfterMs: number;
  maxFeePerGas: bigint;
  /** The chain's limit on one transaction's gas. */
  maxTransactionGas: bigint;
}

/** EIP-7825 limits one transaction on Ethereum to this much gas. */
export const ETHEREUM_MAX_TRANSACTION_GAS = 2n ** 24n;
export const TRANSFER_GAS = 21_000n;

/** An operator changes a chain's controls at run time. No control stops a transaction that is in flight. */
export interface Controls {
  /** While sending is paused, no wallet takes a new nonce. */
  paused: boolean;
  /** An operator's fee cap, which replaces the configured one. */
  maxFeePerGas: bigint | null;
  /** A draining wallet finishes its transactions and takes no new work. */
  draining: Address[];
}

export const NO_CONTROLS: Controls = { paused: false, maxFeePerGas: null, draining: [] };

export const takesWork = ({ paused, draining }: Controls, wallet: Address): boolean =>
  !paused && !draining.includes(wallet);
