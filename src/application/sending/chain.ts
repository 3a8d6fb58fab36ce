import type { Address, Hex } from '../../domain/hex.js';
import type { Market } from '../../domain/sending/fees.js';
import type { Call } from '../../domain/sending/intent.js';
import type { Account } from '../../domain/sending/plan-wallet.js';
import type { SendResult } from '../../domain/sending/send-result.js';
import type { Inclusion, Receipt } from '../../domain/sending/slot.js';

export interface Head {
  number: number;
  hash: Hex;
  gasLimit: bigint;
}

export type Estimate = { ok: true; gas: bigint } | { ok: false; revertData: Hex | null };

export interface MinedTransaction extends Omit<Receipt, 'revertData'> {
  inclusion: Inclusion;
}

/** One EVM chain. Every method but `broadcast` throws Unavailable when it gets no usable answer. */
export interface Chain {
  readonly chainId: number;
  head(): Promise<Head>;
  /** The highest final block, or null if there is none yet. */
  finalNumber(headNumber: number): Promise<number | null>;
  /** The hash at a height as of the last `head()`, unless `fresh`. Null if the node has no such block. */
  blockHash(number: number, options?: { fresh: boolean }): Promise<Hex | null>;
  market(): Promise<Market>;
  account(address: Address): Promise<Account>;
  /** The first nonce that neither the chain nor the node's pool holds. */
  pendingNonce(address: Address): Promise<number>;
  estimate(from: Address, call: Call): Promise<Estimate>;
  /** Receipts carry no revert data, so the call is run again at its block. Null if that shows none. */
  revertDataAt(blockNumber: number, from: Address, call: Call, gasLimit: bigint): Promise<Hex | null>;
  receipt(txHash: Hex): Promise<MinedTransaction | null>;
  /** Reads the blocks themselves for what used a nonce. Null if that cannot be shown yet. */
  findNonceUse(address: Address, nonce: number, headNumber: number): Promise<Inclusion | null>;
  broadcast(raw: Hex): Promise<SendResult>;
}
