import type { EntityManager } from 'typeorm';
import type { AttemptLog, DripStore, InteropPorts, RefundStore } from '../../../application/interop/stores.js';
import type { Address } from '../../../domain/hex.js';
import { EntityTable } from '../entity-table.js';
import { PgAdminLog } from '../pg-admin-log.js';
import { PgIntents } from '../sending/pg-intents.js';
import { batch, rows, toDate } from '../sql.js';
import { RefundEntity } from './entities.js';
import { PgEventStore } from './pg-event-store.js';
import { PgMessageStore } from './pg-message-store.js';

export function pgInteropPorts(db: EntityManager): InteropPorts {
  return {
    async lockLane() {
      await db.query(`SELECT pg_advisory_xact_lock(hashtext('xrelay interop'))`);
    },
    events: new PgEventStore(db),
    messages: new PgMessageStore(db),
    refunds: refundStore(db),
    attempts: attemptLog(db),
    drips: dripStore(db),
    intents: new PgIntents(db),
    adminLog: new PgAdminLog(db),
  };
}

function refundStore(db: EntityManager): RefundStore {
  const table = new EntityTable(db, RefundEntity);
  return {
    find: (hashes) => table.select('SELECT * FROM interop_refund WHERE id = ANY($1)', [hashes]),
    due: (chainId, now, limit) =>
      table.select(
        `SELECT * FROM interop_refund r WHERE chain_id = $1 AND due_at <= $2 AND NOT EXISTS (
           SELECT FROM interop_message m JOIN interop_refund p ON p.id = m.parent
           WHERE m.id = r.id AND p.status = 'pending' AND p.receipt IS NOT NULL)
         ORDER BY due_at LIMIT $3`,
        [chainId, toDate(now), limit],
      ),
    save: (refunds) => table.upsert(refunds),
  };
}

const attemptLog = (db: EntityManager): AttemptLog => ({
  async signersOf(txHashes) {
    if (txHashes.length === 0) return [];
    const sql = 'SELECT DISTINCT address FROM sender_attempt WHERE hash = ANY($1)';
    return (await rows<{ address: Address }>(db, sql, [txHashes])).map(({ address }) => address);
  },
  async record(attempts) {
    if (attempts.length === 0) return;
    await db.query(
      `INSERT INTO interop_attempt AS a SELECT * FROM jsonb_to_recordset($1)
         AS r ("messageHash" text, kind text, number integer, at timestamptz, result text, "txHash" text, error text)
       ON CONFLICT (message_hash, kind, number) DO UPDATE
         SET result = excluded.result, tx_hash = coalesce(excluded.tx_hash, a.tx_hash), error = excluded.error`,
      [batch(attempts.map((attempt) => ({ ...attempt, at: toDate(attempt.at) })))],
    );
  },
});

const DRIP_KEY = `concat('interop:drip:', id, ':', runs)`;

const dripStore = (db: EntityManager): DripStore => ({
  async begin(chainId, name) {
    const [row] = await rows<{ key: string }>(
      db,
      `INSERT INTO interop_drip AS d (chain_id, name, runs, running) VALUES ($1, $2, 1, true)
       ON CONFLICT (chain_id, name) DO UPDATE SET runs = d.runs + 1, running = true WHERE NOT d.running
       RETURNING ${DRIP_KEY} AS key`,
      [chainId, name],
    );
    return row?.key ?? null;
  },
  async end(intentKey) {
    const [row] = await rows<{ chainId: number; name: string }>(
      db,
      `UPDATE interop_drip SET running = false WHERE running AND ${DRIP_KEY} = $1 RETURNING chain_id::float8 AS "chainId", name`,
      [intentKey],
    );
    return row ?? null;
  },
});
