import type { Claim } from '../domain/cctp/client.js';
import { parseBurn } from '../domain/cctp/message.js';
import { feeEarned, type Transfer, viewOf } from '../domain/cctp/transfer.js';
import type { Address, Hex } from '../domain/hex.js';

/** An entry is our mined transaction, or operator-routed money that another party or the SQLite indexer settled. */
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
  /** The client whose budget paid for the gas, or null if the chain's did. */
  payer: string | null;
  /** The clients that posted the transfer's job. */
  claims: Claim[];
}

export interface Period {
  from: number;
  /** The period ends just before this time. */
  to: number;
}

export const hasSettled = (kind: MoneyEntry['kind']): boolean =>
  ['relay', 'settled_by_other', 'imported'].includes(kind);

/** Tells what an entry did with USDC. Only the transaction that settled a transfer did anything. */
export function usdcOf({ kind, transfer }: MoneyEntry): { volume: bigint; feeEarned: bigint; operatorRouted: bigint } {
  if (!transfer || !hasSettled(kind)) return { volume: 0n, feeEarned: 0n, operatorRouted: 0n };
  const { amount, feeExecuted } = parseBurn(transfer.message);
  return {
    volume: amount,
    feeEarned: feeEarned(transfer),
    operatorRouted: viewOf(transfer).outcome === 'operator_routed' ? amount - feeExecuted : 0n,
  };
}
