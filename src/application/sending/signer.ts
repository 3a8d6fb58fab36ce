import type { Address, Hex } from '../../domain/hex.js';
import type { Fees } from '../../domain/sending/fees.js';
import type { Call } from '../../domain/sending/intent.js';

export interface UnsignedTransaction extends Call, Fees {
  chainId: number;
  nonce: number;
  gasLimit: bigint;
  /** For a chain with no base fee: `maxFeePerGas` is then the gas price. */
  legacy: boolean;
}

export interface Signer {
  readonly address: Address;
  /** Throws Unavailable when the key cannot be reached. */
  sign(transaction: UnsignedTransaction): Promise<{ raw: Hex; hash: Hex }>;
}
