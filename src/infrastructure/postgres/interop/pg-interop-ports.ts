import { type EntityManager, EntitySchema } from 'typeorm';
import {
  type AttemptLog,
  DRIP_SUBJECT,
  type DripStore,
  type InteropPorts,
  type RefundStore,
} from '../../../application/interop/ports.js';
import { currentKey } from '../../../domain/delivery/delivery.js';
import type { Address } from '../../../domain/hex.js';
import type { Refund } from '../../../domain/interop/refund.js';
import { EntityTable } from '../bulk-statements.js';
import { amount, boolean, json, text, wideInteger } from '../columns.js';
import { PgAdminLog } from '../pg-admin-log.js';
import { PgIntents } from '../sending/pg-intents.js';
import { batch, rows, toDate } from '../sql.js';
import { PgInteropEventStore } from './pg-event-store.js';
import { PgInteropLocks } from './pg-locks.js';
import {
  DELIVERY_COLUMNS,
  type DeliveryColumns,
  deliveryColumns,
  PgInteropMessageStore,
  toDelivery,
} from './pg-messages.js';
import { pgNotices } from './pg-notices.js';

export function pgInteropPorts(db: EntityManager): InteropPorts {
  return {
    locks: new PgInteropLocks(db),
    notices: pgNotices(db),
    events: new PgInteropEventStore(db),
    messages: new PgInteropMessageStore(db),
    refunds: refundStore(db),
    attempts: attemptLog(db),
    drips: dripStore(db),
    intents: new PgIntents(db),
    adminLog: new PgAdminLog(db),
  };
}

type RefundRow = Omit<Refund, 'delivery'> & DeliveryColumns & { intentKey: string | null };

export const RefundEntity = new EntitySchema<RefundRow>({
  name: 'interop_refund',
  columns: {
    id: { type: 'text', primary: true },
    chainId: wideInteger('chain_id'),
    provider: text('provider'),
    relayer: text('relayer'),
    amount: amount('amount'),
    receipt: json('receipt'),
    status: text('status'),
    txHash: text('tx_hash'),
    indexed: boolean('indexed'),
    error: text('error'),
    ...DELIVERY_COLUMNS,
    intentKey: text('intent_key'),
  },
});

function toRefund({ intentKey: key, waitingFor, dueAt, tries, retries, ...refund }: RefundRow): Refund {
  const state = { isOpen: refund.status === 'pending', isSent: refund.txHash !== null, key };
  return { ...refund, delivery: toDelivery({ waitingFor, dueAt, tries, retries }, state) };
}

function toRow({ delivery, ...refund }: Refund): RefundRow {
  return { ...refund, ...deliveryColumns(delivery), intentKey: currentKey(delivery) };
}

function refundStore(db: EntityManager): RefundStore {
  const table = new EntityTable(db, RefundEntity);
  const select = async (sql: string, values: unknown[]) => (await table.select(sql, values)).map(toRefund);
  return {
    find: (hashes) => select('SELECT * FROM interop_refund WHERE id = ANY($1)', [hashes]),
    due: (chainId, now, limit) =>
      select(
        `SELECT * FROM interop_refund r WHERE chain_id = $1 AND due_at <= $2 AND NOT EXISTS (
           SELECT FROM interop_message m JOIN interop_refund p ON p.id = m.parent
           WHERE m.id = r.id AND p.status = 'pending' AND p.receipt IS NOT NULL)
         ORDER BY due_at LIMIT $3`,
        [chainId, toDate(now), limit],
      ),
    save: (refunds) => table.upsert(refunds.map(toRow)),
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
    const sql = `INSERT INTO interop_attempt AS a SELECT * FROM jsonb_to_recordset($1)
         AS r ("messageHash" text, kind text, number integer, at timestamptz, result text, "txHash" text, error text)
       ON CONFLICT (message_hash, kind, number) DO UPDATE
         SET result = excluded.result, tx_hash = coalesce(excluded.tx_hash, a.tx_hash), error = excluded.error`;
    await db.query(sql, [batch(attempts.map((attempt) => ({ ...attempt, at: toDate(attempt.at) })))]);
  },
});

const dripStore = (db: EntityManager): DripStore => ({
  async begin(chainId, name) {
    const sql = `INSERT INTO interop_drip AS d (chain_id, name, runs, running) VALUES ($1, $2, 1, true)
       ON CONFLICT (chain_id, name) DO UPDATE SET runs = d.runs + 1, running = true WHERE NOT d.running
       RETURNING id::text, runs`;
    const [row] = await rows<{ id: string; runs: number }>(db, sql, [chainId, name]);
    return row ? { subject: { kind: DRIP_SUBJECT, id: row.id }, number: row.runs } : null;
  },
  async end({ subject, number }) {
    const sql = `UPDATE interop_drip SET running = false WHERE running AND id = $1 AND runs = $2 RETURNING chain_id::float8 AS "chainId", name`;
    const [row] = await rows<{ chainId: number; name: string }>(db, sql, [subject.id, number]);
    return row ?? null;
  },
});
