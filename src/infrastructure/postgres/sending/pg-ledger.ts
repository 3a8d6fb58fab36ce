import type { EntityManager } from 'typeorm';
import type { IntentHistory, Ledger, UnminedNonces } from '../../../application/sending/sender-store.js';
import type { Hex } from '../../../domain/hex.js';
import type { Subject } from '../../../domain/sending/intent.js';
import { epochMs, rows } from '../sql.js';
import { selectSlots } from './sender-rows.js';

export class PgLedger implements Ledger {
  constructor(private readonly db: EntityManager) {}

  async history(intentKeys: string[]): Promise<IntentHistory[]> {
    const intents = await rows<Omit<IntentHistory, 'slots'>>(
      this.db,
      `SELECT key, coalesce(ending, abandoned) AS ending, ${epochMs('created_at')}::float8 AS "createdAt"
       FROM sender_intent WHERE key = ANY($1) ORDER BY position`,
      [intentKeys],
    );
    // The condition names both live and released slots, because each kind has its own partial index.
    const slots = await selectSlots(this.db, 's.intent_key = ANY($1) AND (s.released OR NOT s.released)', [intentKeys]);
    slots.sort((a, b) => a.attempts[0].signedAt - b.attempts[0].signedAt);
    return intents.map((intent) => ({ ...intent, slots: slots.filter((slot) => slot.intent?.key === intent.key) }));
  }

  subjectsOf(clue: { txHash: Hex } | { nonce: number }): Promise<Subject[]> {
    const [slots, value] =
      'txHash' in clue
        ? ['sender_slot JOIN sender_attempt USING (chain_id, address, nonce) WHERE hash = $1', clue.txHash]
        : ['sender_slot WHERE nonce = $1', clue.nonce];
    return rows(
      this.db,
      `SELECT subject_kind AS kind, subject_id AS id FROM sender_intent
       WHERE key = ANY(ARRAY(SELECT intent_key FROM ${slots}))`,
      [value],
    );
  }

  unmined(chainId: number): Promise<UnminedNonces[]> {
    return rows(
      this.db,
      `SELECT address, json_agg(${epochMs('created_at')} ORDER BY nonce) AS "signedAt"
       FROM sender_slot WHERE chain_id = $1 AND stage = 'open' AND receipt IS NULL AND NOT stranded GROUP BY address`,
      [chainId],
    );
  }
}
