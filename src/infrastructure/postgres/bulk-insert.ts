import type { EntityManager } from 'typeorm';
import type { Hex } from '../../domain/hex.js';
import { rows } from './sql.js';

type Column<Row> =
  | ['bytea', (row: Row) => Hex | null]
  | ['bigint' | 'numeric', (row: Row) => number | bigint | null]
  /** From seconds since the epoch, to UTC. */
  | ['timestamp', (row: Row) => number];

export type Columns<Row> = Record<string, Column<Row>>;

interface InsertOptions {
  /** The same in every row. */
  constants?: Record<string, string | number>;
  /** SQL over the other columns. */
  computed?: Record<string, string>;
  /** The key on which a row that is already there stays. Null if none can be, which saves a look-up for each row. */
  unique: string | null;
}

/**
 * One statement with one array for each column, whatever the number of rows. Names come only from our own code.
 * Returns how many rows were new.
 */
export async function insertAll<Row>(
  db: EntityManager,
  table: string,
  items: Row[],
  columns: Columns<Row>,
  { constants = {}, computed = {}, unique }: InsertOptions,
): Promise<number> {
  if (items.length === 0) return 0;
  const entries = Object.entries(columns);
  const names = entries.map(([name]) => name);
  const arrays = entries.map(([, [type]], at) => `unnest($${at + 1}::${type === 'timestamp' ? 'bigint' : type}[])`);
  const typed = entries.map(([name, [type]]) =>
    type === 'timestamp' ? `to_timestamp(${name}) AT TIME ZONE 'UTC' AS ${name}` : name,
  );
  const rest = [...Object.keys(constants).map((_, at) => `$${entries.length + at + 1}`), ...Object.values(computed)];
  const [inserted] = await rows<{ count: number }>(
    db,
    `WITH inserted AS (INSERT INTO ${table} (${[...names, ...Object.keys(constants), ...Object.keys(computed)].join()})
     SELECT ${['*', ...rest].join()} FROM (SELECT ${typed.join()} FROM ROWS FROM (${arrays.join()}) r (${names.join()})) r
     ${unique ? `ON CONFLICT (${unique}) DO NOTHING` : ''} RETURNING 1)
     SELECT count(*)::integer FROM inserted`,
    [...entries.map(([, column]) => arrayOf(column, items)), ...Object.values(constants)],
  );
  return inserted?.count ?? 0;
}

function arrayOf<Row>(column: Column<Row>, items: Row[]): string | Buffer {
  if (column[0] === 'bytea') return byteaArray(items.map(column[1]));
  return `{${items.map((item) => column[1](item) ?? 'NULL').join()}}`;
}

const BYTEA_OID = 17;

/** In PostgreSQL's binary form, which pg sends for a Buffer. As text, parsing it took longer than storing it. */
export function byteaArray(values: (Hex | null)[]): Buffer {
  const buffer = Buffer.alloc(values.reduce((size, value) => size + 4 + (value ? value.length / 2 - 1 : 0), 20));
  // One dimension, may hold nulls, its element type, its length and its first index.
  let at = [1, 1, BYTEA_OID, values.length, 1].reduce((offset, field) => buffer.writeInt32BE(field, offset), 0);
  for (const value of values) {
    at = buffer.writeInt32BE(value ? value.length / 2 - 1 : -1, at);
    if (value) at += buffer.write(value.slice(2), at, 'hex');
  }
  return buffer;
}
