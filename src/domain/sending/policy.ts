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

/** EIP-7825. */
export const ETHEREUM_MAX_TRANSACTION_GAS = 2n ** 24n;
export const TRANSFER_GAS = 21_000n;
