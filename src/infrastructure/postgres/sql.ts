import type { EntityManager } from 'typeorm';

export const DEADLOCK = '40P01';

/** The rows of a statement, whatever its verb. */
export async function rows<Row>(db: EntityManager, text: string, values: unknown[] = []): Promise<Row[]> {
  const result = await db.query<Row[] | [Row[], number]>(text, values);
  // For UPDATE and DELETE, TypeORM answers with the rows and their count.
  return Array.isArray(result[0]) ? result[0] : (result as Row[]);
}

/** A batch of rows as one parameter, for `jsonb_to_recordset`. */
export function batch(records: readonly object[]): string {
  return JSON.stringify(records, (_key, value: unknown) => (typeof value === 'bigint' ? value.toString() : value));
}

export const toDate = (ms: number | null): Date | null => (ms === null ? null : new Date(ms));
export const toMs = (date: Date | null): number | null => date?.getTime() ?? null;
export const toBigInt = (text: string | null): bigint | null => (text === null ? null : BigInt(text));

/** SQL for a timestamp as the domain holds it. */
export const epochMs = (column: string): string => `(extract(epoch FROM ${column}) * 1000)::bigint`;
