import type { EntityManager } from 'typeorm';
import { codeOf } from '../../../application/errors.js';
import type { Prunable } from '../../../application/prune.js';
import type { SlotStore, SpendingLimit } from '../../../application/sending/sender-store.js';
import type { Address } from '../../../domain/hex.js';
import {
  type Attempt,
  costOf,
  isReleased,
  type Slot,
  type WatchedBlock,
  withAttempt,
} from '../../../domain/sending/slot.js';
import type { Database } from '../database.js';
import { batch, DEADLOCK, rows, toDate } from '../sql.js';
import { insertAttempts, selectSlots } from './sender-rows.js';

/** These error codes, a unique violation and a deadlock, mean that another replica took the nonce or intent first. */
const LOST_TO_A_RIVAL = ['23505', DEADLOCK];
const UNRECEIPTED = `stage <> 'final' AND receipt IS NULL`;
/** No wallet has this many slots in flight. The limit matters only when a lagging node reports an old nonce. */
const MAX_SLOTS_READ = 1024;

class ClaimLost extends Error {}

export class PgSlotStore implements SlotStore {
  constructor(
    private readonly database: Database,
    private readonly chainId: number,
  ) {}

  async claim(slots: Slot[], budgets: SpendingLimit[]): Promise<boolean> {
    try {
      await this.database.transaction(async (db) => {
        await this.insertSlots(db, slots);
        await insertAttempts(db, slots);
        const keys = slots.flatMap(({ intent }) => intent?.key ?? []);
        const assigned = await rows(
          db,
          `UPDATE sender_intent SET state = 'assigned', unread = true, waiting_for = NULL, retry_at = NULL
           WHERE key = ANY($1) AND state = 'queued' AND stop IS NULL RETURNING 1`,
          [keys],
        );
        if (assigned.length !== keys.length) throw new ClaimLost();
        for (const budget of budgets) await this.checkBudget(db, budget);
      });
      return true;
    } catch (error) {
      if (error instanceof ClaimLost || LOST_TO_A_RIVAL.includes(codeOf(error))) return false;
      throw error;
    }
  }

  addAttempt(slot: Slot, attempt: Attempt): Promise<Slot | null> {
    const next = { ...withAttempt(slot, attempt), version: slot.version + 1 };
    return this.database.transaction(async (db) => {
      if ((await this.compareAndSet(db, [withAttempt(slot, attempt)])) === 0) return null;
      await insertAttempts(db, [next]);
      return next;
    });
  }

  async advance(slots: Slot[]): Promise<void> {
    await this.compareAndSet(this.database.manager, slots);
  }

  async noteSends(slots: Slot[]): Promise<void> {
    const records = slots.map(({ address, nonce, version, lastSend }) => ({ address, nonce, version, lastSend }));
    await this.database.manager.query(
      `UPDATE sender_slot s SET last_send = r."lastSend"
       FROM jsonb_to_recordset($2) AS r (address text, nonce bigint, version integer, "lastSend" jsonb)
       WHERE (s.chain_id, s.address, s.nonce, s.version) = ($1, r.address, r.nonce, r.version)`,
      [this.chainId, batch(records)],
    );
  }

  async busyWallets(headNumber: number): Promise<Address[]> {
    const found = await rows<{ address: Address }>(
      this.database.manager,
      `SELECT address FROM sender_slot WHERE chain_id = $1 AND ${UNRECEIPTED} AND NOT stranded
       UNION SELECT address FROM sender_slot WHERE chain_id = $1 AND stage <> 'final' AND block_number > $2`,
      [this.chainId, headNumber],
    );
    return found.map(({ address }) => address);
  }

  ofWallet(address: Address, fromNonce: number): Promise<Slot[]> {
    const own = 'SELECT nonce FROM sender_slot WHERE chain_id = $1 AND address = $2';
    // The highest mined slot is always read, or the slots above it would seem to follow a nonce gap and be stranded.
    const highestMined = `${own} AND nonce >= $3 AND block_number IS NOT NULL ORDER BY nonce DESC LIMIT 1`;
    return selectSlots(
      this.database.manager,
      `s.chain_id = $1 AND s.address = $2 AND s.nonce = ANY (ARRAY(
         (${own} AND nonce >= $3 ORDER BY nonce LIMIT ${MAX_SLOTS_READ}) UNION ALL (${highestMined})
         UNION ALL ${own} AND ${UNRECEIPTED}))`,
      [this.chainId, address, fromNonce],
    );
  }

  watchedBlocks(): Promise<WatchedBlock[]> {
    return rows(
      this.database.manager,
      `SELECT block_number::float8 AS number, block_hash AS hash, bool_and(stage = 'confirmed') AS confirmed
       FROM sender_slot WHERE chain_id = $1 AND stage <> 'final' AND block_number IS NOT NULL
       GROUP BY block_number, block_hash ORDER BY block_number`,
      [this.chainId],
    );
  }

  inBlock({ number, hash }: WatchedBlock): Promise<Slot[]> {
    const where = `s.chain_id = $1 AND s.block_number = $2 AND s.block_hash = $3 AND s.stage <> 'final'`;
    return selectSlots(this.database.manager, where, [this.chainId, number, hash]);
  }

  async spent(pool: string, since: number, payer: string, db = this.database.manager): Promise<bigint> {
    const sql = `SELECT sum(cost) AS wei FROM sender_slot
       WHERE chain_id = $1 AND pool = $2 AND created_at > $3 AND payer = $4`;
    const [total] = await rows<{ wei: string | null }>(db, sql, [this.chainId, pool, toDate(since), payer]);
    return BigInt(total?.wei ?? 0);
  }

  private async insertSlots(db: EntityManager, slots: Slot[]): Promise<void> {
    const records = slots.map((slot) => {
      const { address, nonce, pool, payer, intent, attempts } = slot;
      return { address, nonce, pool, payer, key: intent?.key, cost: costOf(slot), at: toDate(attempts[0].signedAt) };
    });
    await db.query(
      `INSERT INTO sender_slot (chain_id, address, nonce, pool, payer, intent_key, cost, created_at)
       SELECT $1, * FROM jsonb_to_recordset($2)
         AS r (address text, nonce bigint, pool text, payer text, key text, cost numeric, at timestamptz)`,
      [this.chainId, batch(records)],
    );
  }

  /** Checks the gas budget under a lock held until commit, so that each new slot counts the spending of all before. */
  private async checkBudget(db: EntityManager, { pool, payer, since, limit }: SpendingLimit): Promise<void> {
    await db.query('SELECT pg_advisory_xact_lock(hashtext($1))', [`budget ${this.chainId} ${pool}`]);
    if ((await this.spent(pool, since, payer, db)) > limit) throw new ClaimLost();
  }

  /** Stores the slots whose version is unchanged, marks their intents' reports unread, and returns how many. */
  private async compareAndSet(db: EntityManager, slots: Slot[]): Promise<number> {
    const records = slots.map((slot) => {
      const { address, nonce, version, stage, inclusion, receipt, lastSend, stranded } = slot;
      const derived = { cost: costOf(slot), released: isReleased(slot) };
      return { address, nonce, version, stage, ...inclusion, receipt, lastSend, stranded, ...derived };
    });
    const stored = await rows(
      db,
      `WITH stored AS (
         UPDATE sender_slot s SET stage = r.stage, tx_hash = r."txHash", block_number = r."blockNumber",
           block_hash = r."blockHash", receipt = r.receipt, last_send = r."lastSend", cost = r.cost,
           released = r.released, stranded = r.stranded, version = s.version + 1
         FROM jsonb_to_recordset($2) AS r (address text, nonce bigint, version integer, stage text, "txHash" text,
           "blockNumber" bigint, "blockHash" text, receipt jsonb, "lastSend" jsonb, cost numeric, released boolean,
           stranded boolean)
         WHERE (s.chain_id, s.address, s.nonce, s.version) = ($1, r.address, r.nonce, r.version)
         RETURNING s.intent_key, s.released
       ), told AS (
         UPDATE sender_intent i SET unread = true, waiting_for = NULL,
           state = CASE WHEN stored.released THEN 'queued' ELSE i.state END
         FROM stored WHERE i.key = stored.intent_key
       ) SELECT 1 FROM stored`,
      [this.chainId, batch(records)],
    );
    return stored.length;
  }
}

/** Prunes the signed bytes of final nonces, which are never sent again. An attempt keeps its hash, fees and time. */
export const signedBytes = (db: EntityManager): Prunable => ({
  what: 'signed transactions',
  async prune(before, limit) {
    const pruned = await rows(
      db,
      `UPDATE sender_attempt SET raw = '0x' WHERE (chain_id, address, nonce, position) IN (
         SELECT chain_id, address, nonce, position FROM sender_attempt a JOIN sender_slot s USING (chain_id, address, nonce)
         WHERE a.raw <> '0x' AND a.signed_at < $1 AND s.stage = 'final' LIMIT $2
       ) RETURNING 1`,
      [toDate(before), limit],
    );
    return pruned.length;
  },
});
