import type { Address } from '../hex.js';

/** What an operator has changed at run time, for one chain. Transactions in flight are seen through whatever it says. */
export interface Controls {
  /** No new nonce is taken. */
  paused: boolean;
  /** In place of the configured cap. */
  maxFeePerGas: bigint | null;
  /** Wallets that take no new work. */
  draining: Address[];
}

export const NO_CONTROLS: Controls = { paused: false, maxFeePerGas: null, draining: [] };

export const takesWork = ({ paused, draining }: Controls, wallet: Address): boolean =>
  !paused && !draining.includes(wallet);
