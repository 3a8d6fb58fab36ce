import type { EntityManager } from 'typeorm';
import { codeOf } from '../../../application/errors.js';
import type { SlotStore, SpendingLimit } from '../../../application/sending/sender-store.js';
import type { Address, Hex } from '../../../domain/hex.js';
import type { WatchedBlock } from '../../../domain/sending/finality.js';
import { costOf, isReleased, withAttempt, type Attempt, type Slot } from '../../../domain/sending/slot.js';
import type { Database } from '../database.js';
import { batch, DEADLOCK, rows, toDate } from '../sql.js';
import { insertAttempts, selectSlots } from './slot-rows.js';

/** A unique violation, or a deadlock with a rival that takes the same intents in another order. */
const LOST_TO_A_RIVAL = ['23505', DEADLOCK];
const UNRECEIPTED = `stage <> 'final' AND receipt IS NULL`;
/** Above any wallet's depth. It matters only when a node that is far behind reports an old nonce. */
const MAX_SLOTS_READ = 1024;

class ClaimLost extends Error {}

export class PgSlotStore implements SlotStore {
  constructor(
    private readonly database: Database,
    private readonly chainId: number,
  ) {}

  async claim(slots: Slot[], budget: SpendingLimit | null): Promise<boolean> {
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
        if (budget) await this.checkBudget(db, budget);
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
    await this.database.manager.query(
      `UPDATE sender_slot s SET last_send = r."lastSend"
       FROM jsonb_to_recordset($2) AS r (address text, nonce bigint, version integer, "lastSend" jsonb)
       WHERE (s.chain_id, s.address, s.nonce, s.version) = ($1, r.address, r.nonce, r.version)`,
      [
        this.chainId,
        batch(slots.map(({ address, nonce, version, lastSend }) => ({ address, nonce, version, lastSend }))),
      ],
    );
  }

  async busyWallets(headNumber: number): Promise<Address[]> {
    const found = await rows<{ address: Address }>(
      this.database.manager,
      `SELECT address FROM sender_slot WHERE chain_id = $1 AND ${UNRECEIPTED}
       UNION SELECT address FROM sender_slot WHERE chain_id = $1 AND stage <> 'final' AND block_number > $2`,
      [this.chainId, headNumber],
    );
    return found.map(({ address }) => address);
  }

  ofWallet(address: Address, fromNonce: number): Promise<Slot[]> {
    const own = 'SELECT nonce FROM sender_slot WHERE chain_id = $1 AND address = $2';
    return selectSlots(
      this.database.manager,
      `s.chain_id = $1 AND s.address = $2 AND s.nonce = ANY (ARRAY(
         (${own} AND nonce >= $3 ORDER BY nonce LIMIT ${MAX_SLOTS_READ}) UNION ALL ${own} AND ${UNRECEIPTED}))`,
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

  inBlock({ number, hash }: { number: number; hash: Hex }): Promise<Slot[]> {
    const where = `s.chain_id = $1 AND s.block_number = $2 AND s.block_hash = $3 AND s.stage <> 'final'`;
    return selectSlots(this.database.manager, where, [this.chainId, number, hash]);
  }

  async spent(pool: string, since: number, db = this.database.manager): Promise<bigint> {
    const [total] = await rows<{ wei: string | null }>(
      db,
      'SELECT sum(cost) AS wei FROM sender_slot WHERE chain_id = $1 AND pool = $2 AND created_at > $3',
      [this.chainId, pool, toDate(since)],
    );
    return BigInt(total?.wei ?? 0);
  }

  private async insertSlots(db: EntityManager, slots: Slot[]): Promise<void> {
    const records = slots.map((slot) => {
      const { address, nonce, pool, intent, attempts } = slot;
      return { address, nonce, pool, key: intent?.key, cost: costOf(slot), at: toDate(attempts[0].signedAt) };
    });
    await db.query(
      `INSERT INTO sender_slot (chain_id, address, nonce, pool, intent_key, cost, created_at)
       SELECT $1, * FROM jsonb_to_recordset($2) AS r (address text, nonce bigint, pool text, key text, cost numeric, at timestamptz)`,
      [this.chainId, batch(records)],
    );
  }

  /** Claims take turns from here to their commit, so each sees all that were made before it. */
  private async checkBudget(db: EntityManager, { pool, since, limit }: SpendingLimit): Promise<void> {
    await db.query('SELECT pg_advisory_xact_lock(hashtext($1))', [`budget ${this.chainId} ${pool}`]);
    if ((await this.spent(pool, since, db)) > limit) throw new ClaimLost();
  }

  /** Stores the slots whose version still stands, and tells their intents, in one statement. Returns how many. */
  private async compareAndSet(db: EntityManager, slots: Slot[]): Promise<number> {
    const records = slots.map((slot) => {
      const { address, nonce, version, stage, inclusion, receipt, lastSend } = slot;
      return {
        address,
        nonce,
        version,
        stage,
        ...inclusion,
        receipt,
        lastSend,
        cost: costOf(slot),
        released: isReleased(slot),
      };
    });
    const stored = await rows(
      db,
      `WITH stored AS (
         UPDATE sender_slot s SET stage = r.stage, tx_hash = r."txHash", block_number = r."blockNumber",
           block_hash = r."blockHash", receipt = r.receipt, last_send = r."lastSend", cost = r.cost,
           released = r.released, version = s.version + 1
         FROM jsonb_to_recordset($2) AS r (address text, nonce bigint, version integer, stage text, "txHash" text,
           "blockNumber" bigint, "blockHash" text, receipt jsonb, "lastSend" jsonb, cost numeric, released boolean)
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
