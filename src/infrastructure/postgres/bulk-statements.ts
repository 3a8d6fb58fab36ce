import type { EntityManager, EntityMetadata, EntitySchema, ObjectLiteral } from 'typeorm';
import type { Hex } from '../../domain/hex.js';
import { rows } from './sql.js';

/**
 * Reads and writes batches of an entity by hand-written SQL. TypeORM's own writes bind each column
 * of each row as a parameter, which is slow for a batch and fails at 65,535.
 */
export class EntityTable<Entity extends ObjectLiteral> {
  private readonly metadata: EntityMetadata;

  constructor(
    private readonly db: EntityManager,
    schema: EntitySchema<Entity>,
  ) {
    this.metadata = db.dataSource.getMetadata(schema);
  }

  async select(sql: string, values: unknown[]): Promise<Entity[]> {
    return (await rows<Record<string, unknown>>(this.db, sql, values)).map((row) => this.hydrate(row));
  }

  hydrate(row: Record<string, unknown>): Entity {
    const entity: ObjectLiteral = {};
    const { driver } = this.db.dataSource;
    for (const column of this.metadata.columns) {
      entity[column.propertyName] = driver.prepareHydratedValue(row[column.databaseName], column) as unknown;
    }
    return entity as Entity;
  }

  /** Inserts the entities that are not stored yet, and returns their ids. */
  async insertNew<Id>(entities: Entity[]): Promise<Id[]> {
    const { tableName } = this.metadata;
    const sql = `INSERT INTO ${tableName} (${this.columns}) SELECT ${this.columns}
       FROM jsonb_populate_recordset(NULL::${tableName}, $1) ORDER BY id ON CONFLICT DO NOTHING RETURNING id`;
    const inserted = await rows<{ id: Id }>(this.db, sql, [this.records(entities)]);
    return inserted.map(({ id }) => id);
  }

  async update(entities: Entity[]): Promise<void> {
    const { tableName, columns } = this.metadata;
    const assignments = columns
      .filter(({ isPrimary }) => !isPrimary)
      .map(({ databaseName: name }) => `${name} = r.${name}`);
    await this.db.query(
      `UPDATE ${tableName} t SET ${assignments.join(', ')}
       FROM jsonb_populate_recordset(NULL::${tableName}, $1) r WHERE t.id = r.id AND t.id = ANY($2)`,
      [this.records(entities), entities.map(({ id }): unknown => id)],
    );
  }

  async upsert(entities: Entity[]): Promise<void> {
    const { tableName, columns } = this.metadata;
    await this.db.query(
      `INSERT INTO ${tableName} (${this.columns}) SELECT ${this.columns} FROM jsonb_populate_recordset(NULL::${tableName}, $1)
       ON CONFLICT (id) DO UPDATE SET (${this.columns}) = (${columns.map(({ databaseName }) => `excluded.${databaseName}`).join()})`,
      [this.records(entities)],
    );
  }

  private get columns(): string {
    return this.metadata.columns.map(({ databaseName }) => databaseName).join(', ');
  }

  private records(entities: Entity[]): string {
    const { columns } = this.metadata;
    const record = (entity: Entity): object =>
      Object.fromEntries(columns.map((column) => [column.databaseName, column.getEntityValue(entity, true)]));
    return JSON.stringify(entities.map(record));
  }
}

export type Column<Row> =
  | ['bytea', (row: Row) => Hex | null]
  | ['integer' | 'bigint' | 'numeric', (row: Row) => number | bigint | null]
  /** A timestamp is given in seconds since the epoch, and stored in UTC. */
  | ['timestamp', (row: Row) => number];

export type Columns<Row> = Record<string, Column<Row>>;

/** These columns have the same value in every row. Each is a `text` or a `bigint`. */
export type Constants = Record<string, string | number>;

interface InsertOptions {
  constants?: Constants;
  /** These columns are computed by SQL expressions over the other columns. */
  computed?: Record<string, string>;
  /** A row that conflicts on this key is skipped. */
  unique: string;
}

/**
 * Inserts any number of rows in one statement, with one array for each column, and returns how many were new.
 * Table and column names are not escaped, so they must come from our own code.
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
     ON CONFLICT (${unique}) DO NOTHING RETURNING 1)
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

/** Encodes a bytea[] in PostgreSQL's binary form, because parsing it as text took longer than storing it. */
export function byteaArray(values: (Hex | null)[]): Buffer {
  const buffer = Buffer.alloc(values.reduce((size, value) => size + 4 + (value ? value.length / 2 - 1 : 0), 20));
  // The array's header says: one dimension, nulls allowed, the element type, the length and the first index.
  let at = [1, 1, BYTEA_OID, values.length, 1].reduce((offset, field) => buffer.writeInt32BE(field, offset), 0);
  for (const value of values) {
    at = buffer.writeInt32BE(value ? value.length / 2 - 1 : -1, at);
    if (value) at += buffer.write(value.slice(2), at, 'hex');
  }
  return buffer;
}
