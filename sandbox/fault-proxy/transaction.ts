import { Transaction } from 'ethers';
import { quantity } from './rpc.js';

/** What a pool needs to know of a transaction. A legacy gas price counts as both fees, as in geth. */
export interface PoolTransaction {
  hash: string;
  nonce: number;
  maxFeePerGas: bigint;
  maxPriorityFeePerGas: bigint;
  gasLimit: bigint;
  value: bigint;
}

export interface SignedTransaction extends PoolTransaction {
  raw: string;
  /** Checksummed, like `to`. */
  from: string;
  to: string | null;
  data: string;
}

/** A transaction as a node's JSON shows it. */
export interface RpcTransaction {
  hash: string;
  nonce: string;
  gas: string;
  value: string;
  gasPrice?: string;
  maxFeePerGas?: string;
  maxPriorityFeePerGas?: string;
}

export function decodeTransaction(raw: unknown): SignedTransaction | undefined {
  if (typeof raw !== 'string') return undefined;
  try {
    const { hash, from, to, data, nonce, gasLimit, value, gasPrice, maxFeePerGas, maxPriorityFeePerGas } =
      Transaction.from(raw);
    if (hash === null || from === null) return undefined;
    const fees = {
      maxFeePerGas: maxFeePerGas ?? gasPrice ?? 0n,
      maxPriorityFeePerGas: maxPriorityFeePerGas ?? gasPrice ?? 0n,
    };
    return { raw, hash, from, to, data, nonce, gasLimit, value, ...fees };
  } catch {
    return undefined;
  }
}

export function fromRpc(transaction: RpcTransaction): PoolTransaction {
  const { gasPrice = '0x0', maxFeePerGas, maxPriorityFeePerGas } = transaction;
  return {
    hash: transaction.hash,
    nonce: Number(transaction.nonce),
    maxFeePerGas: BigInt(maxFeePerGas ?? gasPrice),
    maxPriorityFeePerGas: BigInt(maxPriorityFeePerGas ?? gasPrice),
    gasLimit: BigInt(transaction.gas),
    value: BigInt(transaction.value),
  };
}

/** The answer to `eth_getTransactionByHash` for a transaction that is not mined. */
export function toPendingRpc(transaction: SignedTransaction): Record<string, unknown> {
  const { type, chainId, accessList, signature } = Transaction.from(transaction.raw);
  return {
    blockHash: null,
    blockNumber: null,
    transactionIndex: null,
    hash: transaction.hash,
    from: transaction.from.toLowerCase(),
    to: transaction.to?.toLowerCase() ?? null,
    input: transaction.data,
    nonce: quantity(transaction.nonce),
    gas: quantity(transaction.gasLimit),
    value: quantity(transaction.value),
    gasPrice: quantity(transaction.maxFeePerGas),
    maxFeePerGas: quantity(transaction.maxFeePerGas),
    maxPriorityFeePerGas: quantity(transaction.maxPriorityFeePerGas),
    type: quantity(type ?? 0),
    chainId: quantity(chainId),
    accessList,
    r: signature?.r,
    s: signature?.s,
    v: quantity(signature?.networkV ?? signature?.yParity ?? 0),
  };
}
