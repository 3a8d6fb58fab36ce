import { parseBurn } from '../domain/cctp/message.js';
import { feeEarned, type Transfer } from '../domain/cctp/transfer.js';
import type { Address, Hex } from '../domain/hex.js';

/** A mined transaction of ours, or operator-routed money that someone else, or the SQLite indexer, settled. */
export interface MoneyEntry {
  at: number;
  kind: 'relay' | 'revert' | 'cancel' | 'gap_fill' | 'settled_by_other' | 'imported';
  chainId: number;
  pool: string | null;
  wallet: Address | null;
  nonce: number | null;
  txHash: Hex | null;
  final: boolean;
  gasPaid: bigint;
  revertData: Hex | null;
  transfer: Transfer | null;
}

export interface Period {
  from: number;
  /** Not included. */
  to: number;
}

export interface MoneyBook {
  /** Oldest first, a page at a time. */
  entries(period: Period): AsyncIterable<MoneyEntry[]>;
}

export const hasSettled = (kind: MoneyEntry['kind']): boolean =>
  ['relay', 'settled_by_other', 'imported'].includes(kind);

/** What an entry did with USDC. Only the transaction that settled a transfer did anything. */
export function usdcOf({ kind, transfer }: MoneyEntry): { feeEarned: bigint; operatorRouted: bigint } {
  if (!transfer || !hasSettled(kind)) return { feeEarned: 0n, operatorRouted: 0n };
  const { amount, feeExecuted } = parseBurn(transfer.message);
  return {
    feeEarned: feeEarned(transfer),
    operatorRouted: transfer.outcome === 'operator_routed' ? amount - feeExecuted : 0n,
  };
}
