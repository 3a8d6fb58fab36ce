import type { EntityManager } from 'typeorm';
import type { Intents } from '../../../application/sending/intents.js';
import type {
  Blocked,
  IntentQueue,
  OpenWork,
  QueuedChange,
  Waiters,
} from '../../../application/sending/sender-store.js';
import {
  type Ending,
  type Intent,
  type IntentReport,
  type IntentRequest,
  payersOf,
  type SenderWait,
} from '../../../domain/sending/intent.js';
import { reportOf } from '../../../domain/sending/slot.js';
import type { Database } from '../database.js';
import { batch, epochMs, rows, toDate } from '../sql.js';
import { INTENT_JSON, type IntentJson, selectSlots, toIntent } from './sender-rows.js';

export class PgIntents implements Intents {
  constructor(private readonly db: EntityManager) {}

  async submit(requests: IntentRequest[], now: number): Promise<void> {
    if (requests.length === 0) return;
    const records = requests.map((request) => ({
      ...request,
      ...request.subject,
      notAfter: toDate(request.notAfter),
      payers: payersOf(request),
    }));
    await this.db.query(
      `INSERT INTO sender_intent (key, chain_id, pool, target, data, access_list, priority, not_after, max_gas,
         unbudgeted, basis, expectation, subject_kind, subject_id, try_number, wallet, payers, gas_price, traceparent,
         created_at)
       SELECT *, $2 FROM jsonb_to_recordset($1) AS r (key text, "chainId" bigint, pool text, "to" text, data text,
         "accessList" jsonb, priority numeric, "notAfter" timestamptz, "maxGas" numeric, unbudgeted boolean, basis jsonb,
         expectation jsonb, kind text, id text, number integer, "from" text, payers text[], "gasPrice" jsonb,
         traceparent text)
       ON CONFLICT (key) DO NOTHING`,
      [batch(records), toDate(now)],
    );
  }

  async withdraw(keys: string[]): Promise<void> {
    if (keys.length === 0) return;
    await this.db.query(`UPDATE sender_intent SET stop = 'withdrawn' WHERE key = ANY($1) AND stop IS NULL`, [keys]);
  }

  async read(pool: string, limit: number): Promise<IntentReport[]> {
    // The sender marks an intent unread in the transaction that changes its slot, so it waits on this lock.
    const found = await rows<{ intent: IntentJson }>(
      this.db,
      `WITH next AS MATERIALIZED (
         SELECT key FROM sender_intent WHERE pool = $1 AND unread ORDER BY position LIMIT $2 FOR NO KEY UPDATE SKIP LOCKED)
       UPDATE sender_intent i SET unread = false FROM next WHERE i.key = next.key RETURNING ${INTENT_JSON} AS intent`,
      [pool, limit],
    );
    if (found.length === 0) return [];
    const intents = found.map(({ intent }) => toIntent(intent));
    const keys = intents.map(({ key }) => key);
    const live = await selectSlots(this.db, 's.intent_key = ANY($1) AND NOT s.released', [keys]);
    const slotOf = new Map(live.map((slot) => [slot.intent?.key, slot]));
    return intents.map((intent) => reportOf(intent, slotOf.get(intent.key)));
  }

  async markUnread(keys: string[]): Promise<void> {
    await this.db.query('UPDATE sender_intent SET unread = true WHERE key = ANY($1)', [keys]);
  }
}

/** In these SQL conditions, $1 is the chain id and $2 is the present time. */
const QUEUED = `i.chain_id = $1 AND i.state = 'queued'`;
const STOPPED = `(i.stop IS NOT NULL OR i.not_after <= $2)`;
const DUE = `(i.retry_at IS NULL OR i.retry_at <= $2) AND ${STOPPED} IS NOT TRUE`;

const isSpentOut = (payers: string) => `(i.payers <@ ${payers}::text[] AND NOT i.unbudgeted)`;

export class PgIntentQueue implements IntentQueue {
  constructor(
    private readonly database: Database,
    private readonly chainId: number,
  ) {}

  async openWork(now: number): Promise<OpenWork> {
    const [work] = await this.query<OpenWork>(
      `SELECT coalesce(array_agg(DISTINCT i.pool) FILTER (WHERE ${DUE}), '{}') AS pools,
              coalesce(bool_or(${STOPPED}), false) AS stopped,
              EXISTS (SELECT FROM sender_slot WHERE chain_id = $1 AND stage <> 'final' AND NOT stranded) AS watching
       FROM sender_intent i WHERE ${QUEUED}`,
      now,
    );
    return work ?? { pools: [], stopped: false, watching: false };
  }

  async due(
    pool: string,
    now: number,
    limit: number,
    { full, spentOut }: Blocked = { full: [], spentOut: [] },
  ): Promise<Intent[]> {
    const found = await this.query<{ intent: IntentJson }>(
      `SELECT ${INTENT_JSON} AS intent FROM (
         SELECT * FROM sender_intent i WHERE ${QUEUED} AND ${DUE} AND i.pool = $3
           AND (i.wallet IS NULL OR i.wallet <> ALL($5)) AND NOT ${isSpentOut('$6')}
         ORDER BY i.unbudgeted DESC, i.priority DESC, i.position LIMIT $4) i`,
      now,
      pool,
      limit,
      full,
      spentOut,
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
         ending = coalesce(i.abandoned, jsonb_build_object('state', 'dropped', 'cause', coalesce(i.stop, 'expired')))
       WHERE ${QUEUED} AND ${STOPPED}`,
      now,
    );
  }

  async abandon(key: string, ending: Ending): Promise<void> {
    const stop = ending.state === 'dropped' && ending.cause === 'invalid' ? 'invalid' : 'withdrawn';
    await this.database.manager.query(
      `UPDATE sender_intent SET stop = coalesce(stop, $2), abandoned = $3, unread = true
       WHERE key = $1 AND state = 'assigned' AND abandoned IS NULL`,
      [key, stop, ending],
    );
  }

  withdraw(keys: string[]): Promise<void> {
    return new PgIntents(this.database.manager).withdraw(keys);
  }

  async explain(which: Waiters, reason: SenderWait | null, now: number, detail: string | null = null): Promise<number> {
    const unmined = `i.key IN (
      SELECT key FROM sender_intent i WHERE ${QUEUED}
      UNION ALL SELECT intent_key FROM sender_slot WHERE chain_id = $1 AND stage = 'open' AND NOT stranded)`;
    const [where, ...values] =
      which === 'unmined'
        ? [unmined]
        : 'key' in which
          ? ['i.chain_id = $1 AND i.key = $6', which.key]
          : [`${QUEUED} AND ${DUE} AND i.pool = $6`, which.pool];
    const code = `coalesce($3::text, CASE WHEN ${isSpentOut('$5')} THEN 'budget' END)`;
    const changed = await this.query(
      `UPDATE sender_intent i SET unread = true, waiting_for = CASE WHEN ${code} IS NOT NULL THEN
         jsonb_build_object('code', ${code}, 'detail', $4::text, 'since', ${epochMs('$2::timestamptz')}) END
       WHERE ${where} AND i.waiting_for->>'code' IS DISTINCT FROM ${code} RETURNING 1`,
      now,
      reason,
      detail,
      (typeof which === 'object' && 'pool' in which && which.spentOut) || [],
      ...values,
    );
    return changed.length;
  }

  private query<Row>(text: string, now: number, ...values: unknown[]): Promise<Row[]> {
    return rows<Row>(this.database.manager, text, [this.chainId, toDate(now), ...values]);
  }
}
