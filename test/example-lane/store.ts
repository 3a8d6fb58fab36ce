// The example lane's table. A real lane keeps such a file in src/infrastructure/postgres/<lane>.
import type { EntityManager } from 'typeorm';
import { PgIntents } from '../../src/infrastructure/postgres/sending/pg-intents.js';
import { rows } from '../../src/infrastructure/postgres/sql.js';
import type { Echo, EchoPorts } from './echo.js';

/** A real lane creates its tables in a migration. */
export const ECHO_TABLE = `CREATE TABLE echo (
  id text PRIMARY KEY, chain_id bigint NOT NULL, block_number bigint NOT NULL, target text NOT NULL, data text NOT NULL,
  delivery jsonb NOT NULL, tx_hash text, orphaned boolean NOT NULL DEFAULT false)`;

const FIELDS = `id, chain_id::float8 AS "chainId", block_number::float8 AS "blockNumber", target AS to, data, delivery,
  tx_hash AS "txHash"`;

export function pgEchoPorts(db: EntityManager): EchoPorts {
  const lock = (condition: string, values: unknown[]) =>
    rows<Echo>(db, `SELECT ${FIELDS} FROM echo WHERE ${condition} FOR UPDATE`, values);
  return {
    intents: new PgIntents(db),
    echoes: {
      async add({ id, chainId, blockNumber, to, data, delivery }) {
        await db.query(
          `INSERT INTO echo VALUES ($1, $2, $3, $4, $5, $6)
           ON CONFLICT (id) DO UPDATE SET block_number = excluded.block_number, orphaned = false`,
          [id, chainId, blockNumber, to, data, delivery],
        );
      },
      orphan: (chainId, fromBlock) =>
        rows<Echo>(
          db,
          `UPDATE echo SET orphaned = true WHERE chain_id = $1 AND block_number >= $2 RETURNING ${FIELDS}`,
          [chainId, fromBlock],
        ),
      due: (now, limit) => lock(`NOT orphaned AND (delivery->>'dueAt')::float8 <= $1 LIMIT $2`, [now, limit]),
      find: (ids) => lock('id = ANY($1)', [ids]),
      async save({ id, delivery, txHash }) {
        await db.query('UPDATE echo SET delivery = $2, tx_hash = $3 WHERE id = $1', [id, delivery, txHash]);
      },
    },
  };
}
