import type { Hex } from '../../domain/hex.js';
import { TryLater } from '../errors.js';

export type ColumnType = 'int' | 'bigint' | 'numeric' | 'boolean' | 'text' | 'bytea' | 'timestamp' | 'interval';

const side = <Side extends string>(name: Side) => {
  const columns = {
    domain_id: 'int',
    chain_id: 'bigint',
    domain: 'text',
    mailbox: 'bytea',
    tx_id: 'bigint',
    tx_hash: 'bytea',
    tx_nonce: 'bigint',
    tx_sender: 'bytea',
    tx_recipient: 'bytea',
    tx_gas_limit: 'numeric',
    tx_gas_used: 'numeric',
    tx_cumulative_gas_used: 'numeric',
    tx_gas_price: 'numeric',
    tx_effective_gas_price: 'numeric',
    tx_max_fee_per_gas: 'numeric',
    tx_max_priority_fee_per_gas: 'numeric',
    block_id: 'bigint',
    block_height: 'bigint',
    block_hash: 'bytea',
  } as const;
  return Object.fromEntries(Object.entries(columns).map(([column, type]) => [`${name}_${column}`, type])) as {
    [Column in keyof typeof columns as `${Side}_${Column}`]: (typeof columns)[Column];
  };
};

/** The tables and views that can be queried, under the names that Hyperlane's scraper uses. In each, `id` is unique. */
export const RELATIONS = {
  message_view: {
    id: 'bigint',
    msg_id: 'bytea',
    nonce: 'int',
    is_delivered: 'boolean',
    is_provisional: 'boolean',
    num_payments: 'bigint',
    total_payment: 'numeric',
    total_gas_amount: 'numeric',
    send_occurred_at: 'timestamp',
    delivery_occurred_at: 'timestamp',
    send_scraped_at: 'timestamp',
    delivery_scraped_at: 'timestamp',
    delivery_latency: 'interval',
    send_scape_latency: 'interval',
    delivery_scape_latency: 'interval',
    sender: 'bytea',
    recipient: 'bytea',
    message_body: 'bytea',
    ...side('origin'),
    ...side('destination'),
  },
  domain: {
    id: 'int',
    time_created: 'timestamp',
    time_updated: 'timestamp',
    name: 'text',
    native_token: 'text',
    chain_id: 'bigint',
    is_test_net: 'boolean',
    is_deprecated: 'boolean',
  },
  chain_head: {
    id: 'bigint',
    chain_id: 'bigint',
    chain_name: 'text',
    rpc_tip_height: 'bigint',
    indexed_tip_height: 'bigint',
    indexed_tip_hash: 'bytea',
    indexed_tip_timestamp: 'timestamp',
    updated_at: 'timestamp',
    processing_watermark: 'bigint',
  },
} as const satisfies Record<string, Record<string, ColumnType>>;

export type Relation = keyof typeof RELATIONS;

export const columnsOf = (relation: Relation): Record<string, ColumnType> => RELATIONS[relation];

/** Every column but an int or a boolean is read as text, so that no digit is lost. A timestamp is in UTC. */
export type Value = string | number | boolean;
export type Row = Record<string, Value | null>;

export const COMPARISONS = ['eq', 'neq', 'gt', 'gte', 'lt', 'lte'] as const;
export const PATTERNS = ['like', 'nlike', 'ilike', 'nilike'] as const;
export type Operator = (typeof COMPARISONS)[number] | (typeof PATTERNS)[number];

export type Filter =
  | { kind: 'and' | 'or'; of: Filter[] }
  | { kind: 'not'; of: Filter }
  | { kind: 'compare'; column: string; operator: Operator; value: Value }
  | { kind: 'in'; column: string; values: Value[] }
  | { kind: 'null'; column: string };

export interface Order {
  column: string;
  descending: boolean;
  nullsFirst: boolean;
}

export interface Selection {
  relation: Relation;
  columns: string[];
  filter: Filter;
  order: Order[];
  /** One row is kept for each value of the `distinctOn` columns. If there is an `order`, it must begin with them. */
  distinctOn: string[];
  limit: number;
  offset: number;
  /** A dispatch, delivery or payment counts only if at least this many blocks lie on top of it. */
  confirmations: number;
}

/** Makes an order end in `id`, which is unique, so that pages neither repeat a row nor skip one. */
export function withoutTies(order: Order[]): Order[] {
  const at = order.findIndex(({ column }) => column === 'id');
  if (at >= 0) return order.slice(0, at + 1);
  const descending = order[0]?.descending ?? false;
  return [...order, { column: 'id', descending, nullsFirst: descending }];
}

/** Lists the conditions that a row must all meet to pass a filter. */
export const conjuncts = (filter: Filter): Filter[] =>
  filter.kind === 'and' ? filter.of.flatMap(conjuncts) : [filter];

/** Returns the selected rows, or null, without reading any body, if their message bodies total over `maxBodyBytes`. */
export type Select = (selection: Selection, maxBodyBytes: number) => Promise<Row[] | null>;

export const HISTORY_STATUSES = ['dispatched', 'gas_paid', 'delivered'] as const;

/** A history entry is one event in a message's life. Its times are in milliseconds since the epoch. */
interface HistoryEntry {
  status: (typeof HISTORY_STATUSES)[number];
  chainId: number;
  blockNumber: number;
  blockHash: Hex;
  txHash: Hex;
  logIndex: number;
  occurredAt: number;
  indexedAt: number;
  reorgId: string | null;
  orphanedAt: number | null;
}

/** A message's state, now or around a reorg, is a row of `message_view`, or null if no dispatch was indexed then. */
export interface MessageRecord {
  current: Row | null;
  history: HistoryEntry[];
  reorgs: {
    id: string;
    chainId: number;
    detectedAt: number;
    fromBlock: number;
    depth: number;
    before: Row | null;
    after: Row | null;
  }[];
}

/** The caller's query is at fault, so this error's message may be shown to the caller. */
export class InvalidQuery extends Error {
  override readonly name = 'InvalidQuery';
}

export const READ_TIMEOUT_MS = 3000;
export const outOfTime = (): TryLater => new TryLater(`The query ran for over ${READ_TIMEOUT_MS} ms`, 1);

/** A read of the Hyperlane index throws `TryLater` when it runs out of time, or when too many others are waiting. */
export abstract class IndexReader {
  abstract select(...query: Parameters<Select>): ReturnType<Select>;
  abstract message(id: Hex): Promise<MessageRecord>;
}
