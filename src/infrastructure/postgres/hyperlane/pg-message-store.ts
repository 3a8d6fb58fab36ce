import type { EntityManager } from 'typeorm';
import type { MessageStore } from '../../../application/hyperlane/index-messages.js';
import type { Range } from '../../../domain/chain/coverage.js';
import type { Reorg } from '../../../domain/chain/cursor.js';
import type { Address, Hex } from '../../../domain/hex.js';
import type { HyperlaneEvent } from '../../../domain/hyperlane/events.js';
import type { Dispatched, NonceGap } from '../../../domain/hyperlane/message.js';
import { byteaArray } from '../bulk-statements.js';
import { batch, rows } from '../sql.js';
import { type DescribedChain, registerDomains } from './pg-chain-registry.js';
import { insertRawRows } from './raw-rows.js';

const MESSAGE_TABLES = ['dispatch', 'delivery', 'gas_payment', 'merkle_insertion'];
const OTHER_TABLES = ['dispatch_tx_log', 'transaction', 'block'];
/** This condition matches the rows of chain $1 from its first orphaned block, $2, onwards. */
const ORPHANED = 'chain_id = $1 AND block_number >= $2';

const stateOf = (id: string) => `(SELECT to_jsonb(v) FROM hyperlane.message_view v WHERE v.msg_id = ${id})`;

export class PgMessageStore implements MessageStore {
  constructor(
    private readonly db: EntityManager,
    private readonly chain: DescribedChain,
  ) {}

  add(events: HyperlaneEvent[]): Promise<void> {
    return insertRawRows(this.db, this.chain, events);
  }

  async dispatchesAround(mailbox: Address, { from, to }: Range): Promise<Dispatched[]> {
    await this.db.query(`SELECT pg_advisory_xact_lock(hashtext('hyperlane chain'), hashtext($1))`, [
      String(this.chain.chainId),
    ]);
    const nearest = (edge: string, where: string) =>
      `(SELECT ${edge}(block_number) FROM hyperlane_raw.dispatch WHERE chain_id = $1 AND block_number ${where})`;
    const sql = `SELECT nonce::float8, block_number::float8 AS "blockNumber" FROM hyperlane_raw.dispatch
       WHERE chain_id = $1 AND address = decode($2, 'hex')
         AND block_number BETWEEN coalesce(${nearest('max', '< $3')}, $3) AND coalesce(${nearest('min', '> $4')}, $4)`;
    return rows(this.db, sql, [this.chain.chainId, mailbox.slice(2), from, to]);
  }

  async noteGaps(mailbox: Address, gaps: NonceGap[]): Promise<void> {
    const sql = `INSERT INTO hyperlane_raw.nonce_jump SELECT $1, decode($2, 'hex'), *
       FROM jsonb_to_recordset($3) AS r ("fromNonce" bigint, "toNonce" bigint, "from" bigint, "to" bigint)
       ON CONFLICT DO NOTHING`;
    await this.db.query(sql, [this.chain.chainId, mailbox.slice(2), batch(gaps)]);
  }

  async firstBlockOfNewest(count: number): Promise<number | null> {
    const sql = `SELECT block_number::float8 AS block FROM hyperlane_raw.transaction WHERE chain_id = $1
       ORDER BY block_number DESC LIMIT 1 OFFSET $2`;
    return (await rows<{ block: number }>(this.db, sql, [this.chain.chainId, count - 1]))[0]?.block ?? null;
  }

  confirmDomain(): Promise<void> {
    return registerDomains(this.db, [this.chain]);
  }

  async orphan({ id, fromBlock }: Reorg): Promise<void> {
    const values = [this.chain.chainId, fromBlock, id];
    const touched = MESSAGE_TABLES.map((table) => `SELECT msg_id FROM hyperlane_raw.${table} WHERE ${ORPHANED}`);
    const sql = `INSERT INTO hyperlane_raw.reorg_affected_message (reorg_event_id, msg_id, before_state)
       SELECT $3, touched.msg_id, ${stateOf('touched.msg_id')} FROM (${touched.join(' UNION ')}) touched`;
    await this.db.query(sql, values);
    for (const table of [...MESSAGE_TABLES, ...OTHER_TABLES]) {
      await this.db.query(
        `WITH gone AS (DELETE FROM hyperlane_raw.${table} WHERE ${ORPHANED} RETURNING *)
         INSERT INTO hyperlane_raw.orphaned_event (reorg_event_id, source_table, chain_id, block_number, msg_id, row_data)
         SELECT $3, '${table}', chain_id, block_number, ${MESSAGE_TABLES.includes(table) ? 'msg_id' : 'NULL'}, to_jsonb(gone)
         FROM gone`,
        values,
      );
    }
  }

  async project(added: Hex[], range: Range, reorg: Reorg | null): Promise<void> {
    const affected = reorg ? await this.affectedBy(reorg) : [];
    const ids = [...new Set([...added, ...affected])];
    const list = [byteaArray(ids)];
    // The locks are taken in a statement of their own, so that the recomputation sees what their last holder committed.
    await this.db.query(LOCK_MESSAGES, list);
    await this.db.query(RECOMPUTE, list);
    const { chainId } = this.chain;
    if (reorg) {
      await this.db.query(DROP_UNDISPATCHED, list);
      await this.db.query(
        `UPDATE hyperlane_raw.reorg_affected_message a SET after_state = ${stateOf('a.msg_id')} WHERE reorg_event_id = $1`,
        [reorg.id],
      );
      const { id: reorgEventId, fromBlock, depth } = reorg;
      await this.notify('hyperlane_reorg', { chainId, reorgEventId, fromBlock, depth, messages: affected.length });
    }
    if (ids.length === 0) return;
    const { from: fromBlock, to: toBlock } = range;
    await this.notify('hyperlane_projection_updated', { chainId, fromBlock, toBlock, messages: ids.length });
  }

  private async affectedBy({ id }: Reorg): Promise<Hex[]> {
    const sql = `SELECT '0x' || encode(msg_id, 'hex') AS id FROM hyperlane_raw.reorg_affected_message WHERE reorg_event_id = $1`;
    return (await rows<{ id: Hex }>(this.db, sql, [id])).map((row) => row.id);
  }

  private async notify(channel: string, payload: object): Promise<void> {
    await this.db.query('SELECT pg_notify($1, $2)', [channel, JSON.stringify(payload)]);
  }
}

/** Messages are locked in 64 groups by their first byte, as a batch has more ids than PostgreSQL has locks. */
const LOCK_MESSAGES = `
  SELECT pg_advisory_xact_lock(hashtext('hyperlane message'), bucket)
  FROM (SELECT DISTINCT get_byte(id, 0) % 64 AS bucket FROM unnest($1::bytea[]) id ORDER BY 1) buckets`;

/** The event is picked before its transaction is joined, or stale statistics could cause a full scan for each id. */
const firstWithTransaction = (table: string, order: string) => `
  SELECT e.*, t.id AS tx_id, t.sender AS tx_sender, t.recipient AS tx_recipient
  FROM (SELECT * FROM hyperlane_raw.${table} WHERE msg_id = wanted.id ORDER BY ${order} LIMIT 1) e
  JOIN hyperlane_raw.transaction t USING (tx_hash, chain_id, block_number)`;

const SOURCES = {
  nonce: 'hyperlane.signed(d.nonce)',
  origin_domain_id: 'hyperlane.signed(d.origin_domain)',
  destination_domain_id: 'hyperlane.signed(d.destination_domain)',
  sender: 'd.sender',
  recipient: 'd.recipient',
  message_body: 'd.message_body',
  origin_mailbox: 'd.address',
  origin_tx_id: 'd.tx_id',
  origin_tx_hash: 'd.tx_hash',
  origin_tx_sender: 'd.tx_sender',
  origin_tx_recipient: 'd.tx_recipient',
  send_occurred_at: 'd.block_time',
  send_scraped_at: 'd.indexed_at',
  is_delivered: 'v.tx_id IS NOT NULL',
  destination_mailbox: 'v.address',
  destination_tx_id: 'v.tx_id',
  destination_tx_hash: 'v.tx_hash',
  destination_tx_sender: 'v.tx_sender',
  destination_tx_recipient: 'v.tx_recipient',
  delivery_occurred_at: 'v.block_time',
  delivery_scraped_at: 'v.indexed_at',
  num_payments: 'p.payments',
  total_payment: 'p.paid',
  total_gas_amount: 'p.gas',
};
const COLUMNS = Object.keys(SOURCES);

/**
 * Rebuilds each message in $1 from the raw rows of every chain: its earliest dispatch, its earliest delivery (one on
 * its destination is preferred), and the sum of its gas payments. A row's id changes only with its dispatch's time.
 * Each part is a lookup by index for one message, so the plan does not depend on statistics, which a backfill outruns.
 */
const RECOMPUTE = `
  INSERT INTO hyperlane.message_current AS m (msg_id, id, ${COLUMNS.join()})
  SELECT wanted.id, hyperlane_raw.time_key(d.block_time), ${Object.values(SOURCES).join()}
  FROM unnest($1::bytea[]) wanted (id)
  CROSS JOIN LATERAL (${firstWithTransaction('dispatch', 'block_time, tx_hash')}) d
  LEFT JOIN LATERAL (${firstWithTransaction('delivery', 'domain <> d.destination_domain, block_time, tx_hash')}) v ON true
  CROSS JOIN LATERAL (
    SELECT count(*) AS payments, coalesce(sum(payment), 0) AS paid, coalesce(sum(gas_amount), 0) AS gas
    FROM hyperlane_raw.gas_payment WHERE msg_id = wanted.id) p
  ON CONFLICT (msg_id) DO UPDATE SET (id, ${COLUMNS.join()}) = (
    CASE WHEN m.send_occurred_at = excluded.send_occurred_at THEN m.id ELSE excluded.id END,
    ${COLUMNS.map((column) => `excluded.${column}`).join()})`;

const DROP_UNDISPATCHED = `
  DELETE FROM hyperlane.message_current m
  WHERE msg_id = ANY($1) AND NOT EXISTS (SELECT FROM hyperlane_raw.dispatch WHERE msg_id = m.msg_id)`;
