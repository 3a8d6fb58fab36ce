import type { EntityManager } from 'typeorm';
import type { FailedNotice, NoticeStore, UndeliveredNotice } from '../../../application/interop/notice-ports.js';
import type { Retry } from '../../../application/webhooks/outbox.js';
import { batch, epochMs, rows, toDate, toPage } from '../sql.js';

const ms = (column: string) => `${epochMs(column)}::float8`;
const NOTICE = `message_hash AS "messageHash", type, ${ms('at')} AS at`;
const FAILURES = `SELECT sequence AS id, ${NOTICE}, problem, ${ms('deliver_at')} AS "nextTryAt"
  FROM interop_notice WHERE problem IS NOT NULL`;

type OutboxRow = UndeliveredNotice['event'] & { id: string; deliverAt: number; lastFailure: Retry['after'] | null };

export const pgNotices = (db: EntityManager): NoticeStore => ({
  async append(notices) {
    await db.query(
      `INSERT INTO interop_notice (message_hash, type, at, data, traceparent, deliver_at)
       SELECT *, r.at FROM jsonb_to_recordset($1)
         AS r ("messageHash" text, type text, at timestamptz, data jsonb, traceparent text)`,
      [batch(notices.map((notice) => ({ ...notice, at: toDate(notice.at) })))],
    );
  },

  async undelivered(which, except, limit) {
    // An untried notice is due whatever the clock says, since the clock may have stepped back.
    const [isDue, values] =
      which === 'untried'
        ? ['last_failure IS NULL AND deliver_at IS NOT NULL', []]
        : ['last_failure IS NOT NULL AND deliver_at <= $3', [toDate(which.retryBy)]];
    const found = await rows<OutboxRow>(
      db,
      `SELECT id, sequence::float8, ${NOTICE}, data, traceparent, ${ms('deliver_at')} AS "deliverAt",
         last_failure AS "lastFailure"
       FROM interop_notice WHERE deliver_at IS NOT NULL AND message_hash = ANY(ARRAY(
         SELECT message_hash FROM interop_notice WHERE ${isDue} AND message_hash <> ALL($1) ORDER BY deliver_at LIMIT $2))
       ORDER BY sequence`,
      [except, limit, ...values],
    );
    const byMessage = new Map<string, UndeliveredNotice[]>();
    for (const { id, deliverAt, lastFailure, ...event } of found) {
      const retry = lastFailure && { at: deliverAt, after: lastFailure };
      byMessage.set(event.messageHash, [...(byMessage.get(event.messageHash) ?? []), { id, event, retry }]);
    }
    return byMessage;
  },

  async delivered({ sequence }) {
    await db.query('DELETE FROM interop_notice WHERE sequence = $1', [sequence]);
  },

  async failed({ sequence }, problem, retry) {
    const sql = 'UPDATE interop_notice SET deliver_at = $2, last_failure = $3, problem = $4 WHERE sequence = $1';
    await db.query(sql, [sequence, toDate(retry?.at ?? null), retry?.after ?? null, problem]);
  },

  async postpone(_messageHash, sequences, { at, after }) {
    const sql = `UPDATE interop_notice SET deliver_at = greatest(deliver_at, $2), last_failure = $3
       WHERE sequence = ANY($1) AND deliver_at IS NOT NULL`;
    await db.query(sql, [sequences, toDate(at), after]);
  },

  async failures({ cursor, limit }) {
    const sql = `${FAILURES} AND ($1::bigint IS NULL OR sequence < $1) ORDER BY sequence DESC LIMIT $2`;
    return toPage(await rows<FailedNotice>(db, sql, [cursor, limit + 1]), limit);
  },

  async resend(id, now) {
    const [failure] = await rows<FailedNotice>(db, `${FAILURES} AND sequence = $1`, [id]);
    if (!failure) return null;
    const sql = `UPDATE interop_notice SET deliver_at = $3, last_failure = NULL
       WHERE message_hash = $1 AND (sequence = $2 OR last_failure = 'unavailable')`;
    await db.query(sql, [failure.messageHash, id, toDate(now)]);
    return { ...failure, nextTryAt: now };
  },

  async backlog() {
    const sql = `SELECT count(*)::integer AS notices, ${ms('min(at)')} AS "oldestAt"
       FROM interop_notice WHERE deliver_at IS NOT NULL`;
    const [row] = await rows<{ notices: number; oldestAt: number | null }>(db, sql);
    return row ?? { notices: 0, oldestAt: null };
  },

  async prune(now) {
    await db.query(
      `WITH old AS (DELETE FROM interop_notice WHERE deliver_at IS NULL AND at < $1::timestamptz - interval '37 days')
       UPDATE interop_notice SET deliver_at = NULL WHERE deliver_at < $1::timestamptz - interval '7 days'`,
      [toDate(now)],
    );
  },
});
