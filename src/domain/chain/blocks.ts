import type { Address, Hex } from '../hex.js';

export interface Header {
  number: number;
  hash: Hex;
  parentHash: Hex;
  /** In seconds. */
  time: number;
  bloom: Hex;
  transactionCount: number;
}

export interface ChainLog {
  address: Address;
  topics: Hex[];
  data: Hex;
  /** As the node gave it. It can repeat in a block. */
  index: number;
}

/** With its receipt. Some rollups' system transactions lack a field or two. */
export interface ChainTransaction {
  block: Header;
  hash: Hex;
  index: number;
  from: Address;
  to: Address | null;
  nonce: bigint | null;
  gasLimit: bigint | null;
  gasUsed: bigint | null;
  cumulativeGasUsed: bigint | null;
  gasPrice: bigint | null;
  effectiveGasPrice: bigint | null;
  maxFeePerGas: bigint | null;
  maxPriorityFeePerGas: bigint | null;
  /** All of them, in order. */
  logs: ChainLog[];
}

export interface ChainEvent {
  transaction: ChainTransaction;
  log: ChainLog;
  /** In the transaction's logs. With its hash, this is the event's key. */
  position: number;
}

/** Some events of one contract. */
export interface LogFilter {
  address: Address;
  /** Any one of these as the first topic. */
  topics: Hex[];
  /** For what a node cannot filter on. */
  accepts?: (log: Pick<ChainLog, 'topics' | 'data'>) => boolean;
}

export const matches = (filter: LogFilter, log: Omit<ChainLog, 'index'>): boolean =>
  log.address === filter.address && filter.topics.includes(log.topics[0] ?? '0x') && (filter.accepts?.(log) ?? true);

export function eventsIn(transactions: ChainTransaction[], filters: LogFilter[]): ChainEvent[] {
  return transactions.flatMap((transaction) =>
    transaction.logs.flatMap((log, position) =>
      filters.some((filter) => matches(filter, log)) ? { transaction, log, position } : [],
    ),
  );
}

export const isLinked = (headers: Header[]): boolean =>
  headers.every((header, at) => at === 0 || header.parentHash === headers[at - 1]?.hash);
