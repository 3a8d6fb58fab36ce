import type { EntityManager, EntityMetadata, EntitySchema, ObjectLiteral } from 'typeorm';
import { rows } from './sql.js';

/**
 * An entity's mapping, for statements written by hand. TypeORM's own writes bind each column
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
    for (const column of this.metadata.columns) {
      entity[column.propertyName] = this.db.dataSource.driver.prepareHydratedValue(
        row[column.databaseName],
        column,
      ) as unknown;
    }
    return entity as Entity;
  }

  /** Returns the ids of those that were new. */
  async insertNew<Id>(entities: Entity[]): Promise<Id[]> {
    const { tableName } = this.metadata;
    const inserted = await rows<{ id: Id }>(
      this.db,
      `INSERT INTO ${tableName} (${this.columns}) SELECT ${this.columns}
       FROM jsonb_populate_recordset(NULL::${tableName}, $1) ORDER BY id ON CONFLICT DO NOTHING RETURNING id`,
      [this.records(entities)],
    );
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
    const record = (entity: Entity) =>
      Object.fromEntries(
        this.metadata.columns.map((column): [string, unknown] => [
          column.databaseName,
          column.getEntityValue(entity, true),
        ]),
      );
    return JSON.stringify(entities.map(record));
  }
}
