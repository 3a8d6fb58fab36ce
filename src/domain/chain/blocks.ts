import { type Address, byteLength, type Hex, keccak, readUint } from '../hex.js';

export interface Header {
  number: number;
  hash: Hex;
  parentHash: Hex;
  /** The block's timestamp, in seconds since the epoch. */
  time: number;
  bloom: Hex;
  transactionCount: number;
}

export interface ChainLog {
  address: Address;
  topics: Hex[];
  data: Hex;
  /** The log's index as the node gave it. The index cannot serve as a key, because it can repeat within a block. */
  index: number;
}

/** A transaction joined with its receipt. Some rollups' system transactions lack a field or two. */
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
  /** All of the transaction's logs in order, including those that no filter wants. */
  logs: ChainLog[];
}

export interface ChainEvent {
  transaction: ChainTransaction;
  log: ChainLog;
  /** The log's position among its transaction's logs. With the transaction's hash, it is the event's key. */
  position: number;
}

/** A filter selects some of one contract's events. */
export interface LogFilter {
  address: Address;
  /** A log matches if its first topic is any one of these. */
  topics: Hex[];
  /** A further test of each log, for conditions that `eth_getLogs` cannot express. */
  accepts?: (log: Pick<ChainLog, 'topics' | 'data'>) => boolean;
}

export const matches = (filter: LogFilter, log: Omit<ChainLog, 'index'>): boolean =>
  log.address === filter.address && filter.topics.includes(log.topics[0] ?? '0x') && (filter.accepts?.(log) ?? true);

export function eventsIn(transactions: ChainTransaction[], filters: LogFilter[]): ChainEvent[] {
  const events: ChainEvent[] = [];
  for (const transaction of transactions) {
    transaction.logs.forEach((log, position) => {
      if (filters.some((filter) => matches(filter, log))) events.push({ transaction, log, position });
    });
  }
  return events;
}

export const isLinked = (headers: Header[]): boolean =>
  headers.every((header, at) => at === 0 || header.parentHash === headers[at - 1]?.hash);

const BLOOM_BYTES = 256;

/** Computes the three bits that an address or a topic sets in a block's `logsBloom`. */
function maskOf(item: Hex): bigint {
  const hash = keccak(item);
  return [0, 2, 4].reduce((mask, offset) => mask | (1n << (readUint(hash, offset, 2) & 2047n)), 0n);
}

/** Makes a test of whether a block's bloom allows a log that one of the filters wants. */
export function bloomTest(filters: LogFilter[]): (bloom: Hex) => boolean {
  const masks = filters.flatMap(({ address, topics }) => topics.map((topic) => maskOf(address) | maskOf(topic)));
  return (bloom) => {
    const bits = byteLength(bloom) === BLOOM_BYTES ? BigInt(bloom) : 0n;
    return masks.some((mask) => (bits & mask) === mask);
  };
}
