import type { EntityManager } from 'typeorm';
import type { IntentHistory, Ledger, UnminedNonces } from '../../../application/sending/ledger.js';
import type { Hex } from '../../../domain/hex.js';
import { epochMs, rows } from '../sql.js';
import { selectSlots } from './slot-rows.js';

export class PgLedger implements Ledger {
  constructor(
    private readonly db: EntityManager,
    private readonly chainId: number,
  ) {}

  async history(intentKeys: string[]): Promise<IntentHistory[]> {
    const intents = await rows<Omit<IntentHistory, 'slots'>>(
      this.db,
      `SELECT key, ending, ${epochMs('created_at')}::float8 AS "createdAt" FROM sender_intent WHERE key = ANY($1) ORDER BY position`,
      [intentKeys],
    );
    // Spelt out, because live and released slots have an index each.
    const slots = await selectSlots(this.db, 's.intent_key = ANY($1) AND (s.released OR NOT s.released)', [intentKeys]);
    slots.sort((a, b) => a.attempts[0].signedAt - b.attempts[0].signedAt);
    return intents.map((intent) => ({ ...intent, slots: slots.filter((slot) => slot.intent?.key === intent.key) }));
  }

  async intentKeysOf(clue: { txHash: Hex } | { nonce: number }): Promise<string[]> {
    const [from, value] =
      'txHash' in clue
        ? ['sender_slot JOIN sender_attempt USING (chain_id, address, nonce) WHERE hash = $2', clue.txHash]
        : ['sender_slot WHERE nonce = $2', clue.nonce];
    const sql = `SELECT intent_key AS key FROM ${from} AND chain_id = $1 AND intent_key IS NOT NULL`;
    return (await rows<{ key: string }>(this.db, sql, [this.chainId, value])).map(({ key }) => key);
  }

  unmined(): Promise<UnminedNonces[]> {
    return rows(
      this.db,
      `SELECT address, json_agg(${epochMs('created_at')} ORDER BY nonce) AS "signedAt"
       FROM sender_slot WHERE chain_id = $1 AND stage = 'open' AND receipt IS NULL GROUP BY address`,
      [this.chainId],
    );
  }
}
