import type { EntityManager } from 'typeorm';
import type { Intents } from '../../../application/sending/intents.js';
import type { IntentReport, IntentRequest } from '../../../domain/sending/intent.js';
import { reportOf } from '../../../domain/sending/slot.js';
import { batch, rows, toDate } from '../sql.js';
import { INTENT_JSON, toIntent, type IntentJson } from './intent-rows.js';
import { selectSlots } from './slot-rows.js';

export class PgIntents implements Intents {
  constructor(private readonly db: EntityManager) {}

  async submit(requests: IntentRequest[], now: number): Promise<void> {
    if (requests.length === 0) return;
    await this.db.query(
      `INSERT INTO sender_intent (key, chain_id, pool, target, data, access_list, priority, not_after, max_gas,
         unbudgeted, basis, created_at)
       SELECT *, $2 FROM jsonb_to_recordset($1) AS r (key text, "chainId" bigint, pool text, "to" text, data text,
         "accessList" jsonb, priority numeric, "notAfter" timestamptz, "maxGas" numeric, unbudgeted boolean, basis jsonb)
       ON CONFLICT (key) DO NOTHING`,
      [batch(requests.map((request) => ({ ...request, notAfter: toDate(request.notAfter) }))), toDate(now)],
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
    const live = await selectSlots(this.db, 's.intent_key = ANY($1) AND NOT s.released', [
      intents.map(({ key }) => key),
    ]);
    const slotOf = new Map(live.map((slot) => [slot.intent?.key, slot]));
    return intents.map((intent) => reportOf(intent, slotOf.get(intent.key)));
  }
}
