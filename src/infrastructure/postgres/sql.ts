import type { EntityManager } from 'typeorm';
import type { Page } from '../../application/listing.js';

export const DEADLOCK = '40P01';
export const READ_ONLY = '25006';

/** Runs a statement and returns its rows, whatever its verb. */
export async function rows<Row>(db: EntityManager, text: string, values: unknown[] = []): Promise<Row[]> {
  const result = await db.query<Row[] | [Row[], number]>(text, values);
  // For UPDATE and DELETE, TypeORM answers with the rows and their count.
  return Array.isArray(result[0]) ? result[0] : (result as Row[]);
}

/** Encodes a batch of rows as one parameter, for `jsonb_to_recordset`. */
export function batch(records: readonly object[]): string {
  return JSON.stringify(records, (_key, value: unknown) => (typeof value === 'bigint' ? value.toString() : value));
}

export const toDate = (ms: number | null): Date | null => (ms === null ? null : new Date(ms));
export const toMs = (date: Date | null): number | null => date?.getTime() ?? null;
export const toBigInt = (text: string | null): bigint | null => (text === null ? null : BigInt(text));

/** Gives the SQL that reads a timestamp column as milliseconds since the epoch. */
export const epochMs = (column: string): string => `(extract(epoch FROM ${column}) * 1000)::bigint`;

/** Makes a page from a query that asked for one row more than `limit`, in descending order of id. */
export function toPage<Row extends { id: string }>(found: Row[], limit: number): Page<Row> {
  const items = found.slice(0, limit);
  return { items, nextCursor: found.length > limit ? (items.at(-1)?.id ?? null) : null };
}
