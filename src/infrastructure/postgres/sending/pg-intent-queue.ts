import type { IntentQueue, OpenWork, QueuedChange, Waiters } from '../../../application/sending/sender-store.js';
import type { Intent, SenderWait } from '../../../domain/sending/intent.js';
import type { Database } from '../database.js';
import { batch, epochMs, rows, toDate } from '../sql.js';
import { INTENT_JSON, toIntent, type IntentJson } from './intent-rows.js';
import { PgIntents } from './pg-intents.js';

/** With $1 the chain and $2 the time. */
const QUEUED = `i.chain_id = $1 AND i.state = 'queued'`;
const STOPPED = `(i.stop IS NOT NULL OR i.not_after <= $2)`;
const DUE = `(i.retry_at IS NULL OR i.retry_at <= $2) AND ${STOPPED} IS NOT TRUE`;

export class PgIntentQueue implements IntentQueue {
  constructor(
    private readonly database: Database,
    private readonly chainId: number,
  ) {}

  async openWork(now: number): Promise<OpenWork> {
    const [work] = await this.query<OpenWork>(
      `SELECT coalesce(array_agg(DISTINCT i.pool) FILTER (WHERE ${DUE}), '{}') AS pools,
              coalesce(bool_or(${STOPPED}), false) AS stopped,
              EXISTS (SELECT FROM sender_slot WHERE chain_id = $1 AND stage <> 'final') AS watching
       FROM sender_intent i WHERE ${QUEUED}`,
      now,
    );
    return work ?? { pools: [], stopped: false, watching: false };
  }

  async due(pool: string, now: number, limit: number): Promise<Intent[]> {
    const found = await this.query<{ intent: IntentJson }>(
      `SELECT ${INTENT_JSON} AS intent FROM (
         SELECT * FROM sender_intent i WHERE ${QUEUED} AND ${DUE} AND i.pool = $3
         ORDER BY i.unbudgeted DESC, i.priority DESC, i.position LIMIT $4) i`,
      now,
      pool,
      limit,
    );
    return found.map(({ intent }) => toIntent(intent));
  }

  async update(changes: QueuedChange[]): Promise<void> {
    const records = changes.map(({ key, gasLimit, retryAt, ending, waitingFor }) => {
      return { key, gasLimit, retryAt: toDate(retryAt), ending, waitingFor };
    });
    await this.database.manager.query(
      `UPDATE sender_intent i SET gas_limit = r."gasLimit", retry_at = r."retryAt", ending = r.ending,
         waiting_for = r."waitingFor", state = CASE WHEN r.ending IS NULL THEN 'queued' ELSE 'ended' END,
         unread = i.unread OR r.ending IS NOT NULL OR i.waiting_for IS DISTINCT FROM r."waitingFor"
       FROM jsonb_to_recordset($1) AS r (key text, "gasLimit" numeric, "retryAt" timestamptz, ending jsonb, "waitingFor" jsonb)
       WHERE i.key = r.key AND i.state = 'queued'`,
      [batch(records)],
    );
  }

  async endStopped(now: number): Promise<void> {
    await this.query(
      `UPDATE sender_intent i SET state = 'ended', unread = true,
         ending = jsonb_build_object('state', 'dropped', 'cause', coalesce(i.stop, 'expired'))
       WHERE ${QUEUED} AND ${STOPPED}`,
      now,
    );
  }

  async markInvalid(key: string): Promise<void> {
    await this.database.manager.query(`UPDATE sender_intent SET stop = 'invalid' WHERE key = $1 AND stop IS NULL`, [
      key,
    ]);
  }

  withdraw(keys: string[]): Promise<void> {
    return new PgIntents(this.database.manager).withdraw(keys);
  }

  async explain(which: Waiters, reason: SenderWait | null, now: number): Promise<number> {
    const unmined = `i.key IN (
      SELECT key FROM sender_intent i WHERE ${QUEUED}
      UNION ALL SELECT intent_key FROM sender_slot WHERE chain_id = $1 AND stage = 'open')`;
    const [where, ...values] =
      which === 'unmined'
        ? [unmined]
        : 'key' in which
          ? ['i.chain_id = $1 AND i.key = $4', which.key]
          : [`${QUEUED} AND ${DUE} AND i.pool = $4`, which.pool];
    const changed = await this.query(
      `UPDATE sender_intent i SET unread = true, waiting_for = CASE WHEN $3::text IS NOT NULL THEN
         jsonb_build_object('code', $3::text, 'detail', null, 'since', ${epochMs('$2::timestamptz')}) END
       WHERE ${where} AND i.waiting_for->>'code' IS DISTINCT FROM $3::text RETURNING 1`,
      now,
      reason,
      ...values,
    );
    return changed.length;
  }

  private query<Row>(text: string, now: number, ...values: unknown[]): Promise<Row[]> {
    return rows<Row>(this.database.manager, text, [this.chainId, toDate(now), ...values]);
  }
}
