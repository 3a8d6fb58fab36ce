import type { Hex } from '../../domain/hex.js';
import type { Relation } from './relations.js';

/** An int is a number and a boolean is itself. All else is text, so that no digit is lost; a timestamp is UTC. */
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
  /** The columns that `order` begins with, or none. */
  distinctOn: string[];
  limit: number;
  offset: number;
}

export const HISTORY_STATUSES = ['dispatched', 'gas_paid', 'delivered'] as const;

/** Times are in milliseconds. */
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

/** Each row is one of `message_view`, or null where the index had no dispatch. */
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

/** The caller's mistake. The message is for the caller. */
export class InvalidQuery extends Error {
  override readonly name = 'InvalidQuery';
}

/** Both throw `TryLater` when a read runs out of time, or finds no turn. */
export abstract class IndexReader {
  abstract select(selection: Selection): Promise<Row[]>;
  abstract message(id: Hex): Promise<MessageRecord>;
}
