import type { EntityManager } from 'typeorm';
import type { MessageStore } from '../../../application/hyperlane/index-messages.js';
import type { Reorg } from '../../../domain/chain/cursor.js';
import type { Range } from '../../../domain/chain/ranges.js';
import type { Address, Hex } from '../../../domain/hex.js';
import type { HyperlaneEvent } from '../../../domain/hyperlane/events.js';
import type { Dispatched } from '../../../domain/hyperlane/nonce-gaps.js';
import { byteaArray } from '../bulk-insert.js';
import { rows } from '../sql.js';
import { DROP_UNDISPATCHED, LOCK_MESSAGES, RECOMPUTE } from './projection.js';
import { insertRawRows, type IndexedChain } from './raw-rows.js';

const MESSAGE_TABLES = ['dispatch', 'delivery', 'gas_payment', 'merkle_insertion'];
const OTHER_TABLES = ['dispatch_tx_log', 'transaction', 'block'];
/** With $1 the chain and $2 the first orphaned block. */
const ORPHANED = 'chain_id = $1 AND block_number >= $2';

const stateOf = (id: string) => `(SELECT to_jsonb(v) FROM hyperlane.message_view v WHERE v.msg_id = ${id})`;

export class PgMessageStore implements MessageStore {
  constructor(
    private readonly db: EntityManager,
    private readonly chain: IndexedChain,
  ) {}

  add(events: HyperlaneEvent[]): Promise<void> {
    return insertRawRows(this.db, this.chain, events);
  }

  dispatchesAround(mailbox: Address, { from, to }: Range): Promise<Dispatched[]> {
    const nearest = (edge: string, where: string) =>
      `(SELECT ${edge}(block_number) FROM hyperlane_raw.dispatch WHERE chain_id = $1 AND block_number ${where})`;
    return rows(
      this.db,
      `SELECT nonce::float8, block_number::float8 AS "blockNumber" FROM hyperlane_raw.dispatch
       WHERE chain_id = $1 AND address = decode($2, 'hex')
         AND block_number BETWEEN coalesce(${nearest('max', '< $3')}, $3) AND coalesce(${nearest('min', '> $4')}, $4)`,
      [this.chain.chainId, mailbox.slice(2), from, to],
    );
  }

  async orphan({ id, fromBlock }: Reorg): Promise<void> {
    const values = [this.chain.chainId, fromBlock, id];
    const touched = MESSAGE_TABLES.map((table) => `SELECT msg_id FROM hyperlane_raw.${table} WHERE ${ORPHANED}`);
    await this.db.query(
      `INSERT INTO hyperlane_raw.reorg_affected_message (reorg_event_id, msg_id, before_state)
       SELECT $3, touched.msg_id, ${stateOf('touched.msg_id')} FROM (${touched.join(' UNION ')}) touched`,
      values,
    );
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
    // A statement of its own, so that the next one sees what the last holder of the locks committed.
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
    await this.notify('hyperlane_projection_updated', {
      chainId,
      fromBlock: range.from,
      toBlock: range.to,
      messages: ids.length,
    });
  }

  private async affectedBy({ id }: Reorg): Promise<Hex[]> {
    const sql = `SELECT '0x' || encode(msg_id, 'hex') AS id FROM hyperlane_raw.reorg_affected_message WHERE reorg_event_id = $1`;
    return (await rows<{ id: Hex }>(this.db, sql, [id])).map((row) => row.id);
  }

  private async notify(channel: string, payload: object): Promise<void> {
    await this.db.query('SELECT pg_notify($1, $2)', [channel, JSON.stringify(payload)]);
  }
}
