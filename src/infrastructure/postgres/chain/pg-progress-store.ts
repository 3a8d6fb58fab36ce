import type { EntityManager } from 'typeorm';
import type { ProgressStore } from '../../../application/chain/progress-store.js';
import type { ChainEvent, Header } from '../../../domain/chain/blocks.js';
import { KEPT_FINAL_BLOCKS, type Cursor, type Reorg } from '../../../domain/chain/cursor.js';
import type { Range } from '../../../domain/chain/ranges.js';
import type { Hex } from '../../../domain/hex.js';
import { batch, epochMs, rows, toDate } from '../sql.js';
import { REORG_COLUMNS } from './pg-reorg-log.js';

const READ = `
  SELECT json_build_object(
      'tip', json_build_object('number', tip_number, 'hash', tip_hash, 'time', tip_time), 'finalNumber', final_number,
      'firstBlock', first_block, 'headNumber', head_number, 'seenAt', ${epochMs('seen_at')}, 'halted', halted,
      'rewindTo', rewind_to, 'rewinds', rewinds, 'version', version) AS cursor,
    blocks_per_second AS "blocksPerSecond", ARRAY(SELECT lane FROM chain_missed_reorg WHERE chain_id = $1) AS "lanesBehind",
    ARRAY(SELECT json_build_array(stream, ARRAY(SELECT json_build_object('from', lower(r), 'to', upper(r) - 1) FROM unnest(blocks) r))
      FROM chain_coverage WHERE chain_id = $1) AS coverage
  FROM chain_cursor WHERE chain_id = $1`;

const MOVE = `
  INSERT INTO chain_cursor AS c
    (chain_id, name, first_block, head_number, tip_number, tip_hash, tip_time, final_number, rewinds, version, seen_at)
  VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
  ON CONFLICT (chain_id) DO UPDATE
    SET (name, head_number, tip_number, tip_hash, tip_time, final_number, rewinds, version, seen_at, halted, rewind_to)
      = ($2, $4, $5, $6, $7, $8, $9, $10, $11, NULL, NULL)
    WHERE c.version = excluded.version - 1
  RETURNING 1`;

export class PgProgressStore implements ProgressStore {
  constructor(
    private readonly db: EntityManager,
    private readonly chain: { chainId: number; name: string },
  ) {}

  async read() {
    const [row] = await this.query<{
      cursor: Cursor;
      blocksPerSecond: number | null;
      lanesBehind: string[];
      coverage: [string, Range[]][];
    }>(READ);
    return row ? { ...row, coverage: new Map(row.coverage) } : null;
  }

  async hashes({ from, to }: Range): Promise<Map<number, Hex>> {
    const found = await this.query<{ number: string; hash: Hex }>(
      'SELECT number, hash FROM chain_block WHERE chain_id = $1 AND number BETWEEN $2 AND $3',
      from,
      to,
    );
    return new Map(found.map(({ number, hash }) => [Number(number), hash]));
  }

  async move(cursor: Cursor, added: Pick<Header, 'number' | 'hash'>[]): Promise<boolean> {
    const { tip, firstBlock, headNumber, finalNumber, rewinds, version, seenAt } = cursor;
    const place = [firstBlock, headNumber, tip.number, tip.hash, tip.time, finalNumber];
    if ((await this.query(MOVE, this.chain.name, ...place, rewinds, version, toDate(seenAt))).length === 0)
      return false;
    await this.query(
      `WITH old AS (DELETE FROM chain_block WHERE chain_id = $1 AND number < $2),
         orphaned AS (DELETE FROM chain_block WHERE chain_id = $1 AND number > $3)
       INSERT INTO chain_block SELECT $1, * FROM unnest($4::bigint[], $5::text[]) b (number, hash) WHERE number >= $2
       ON CONFLICT (chain_id, number) DO UPDATE SET hash = excluded.hash WHERE chain_block.hash <> excluded.hash`,
      finalNumber - KEPT_FINAL_BLOCKS,
      tip.number,
      added.map(({ number }) => number),
      added.map(({ hash }) => hash),
    );
    return true;
  }

  async observe({ headNumber, seenAt, halted }: Pick<Cursor, 'headNumber' | 'seenAt' | 'halted'>): Promise<void> {
    const sql = 'UPDATE chain_cursor SET head_number = $2, seen_at = $3, halted = $4 WHERE chain_id = $1';
    await this.query(sql, headNumber, toDate(seenAt), halted);
  }

  async noteHead(headNumber: number): Promise<void> {
    await this.query('UPDATE chain_cursor SET head_number = $2 WHERE chain_id = $1 AND head_number < $2', headNumber);
  }

  async notePace(blocksPerSecond: number): Promise<void> {
    await this.query('UPDATE chain_cursor SET blocks_per_second = $2 WHERE chain_id = $1', blocksPerSecond);
  }

  async holds(cursor: Cursor, { number, hash }: Header): Promise<boolean> {
    await this.query('SELECT FROM chain_cursor WHERE chain_id = $1 FOR NO KEY UPDATE');
    if (await this.rewoundSince(cursor)) return false;
    return number <= cursor.finalNumber || (await this.hashes({ from: number, to: number })).get(number) === hash;
  }

  async rewoundSince({ rewinds }: Cursor): Promise<boolean> {
    // The weakest lock, which lets the tip move and holds off only the FOR UPDATE of a rewind.
    await this.query('SELECT FROM chain_cursor WHERE chain_id = $1 FOR KEY SHARE');
    // Read apart: after a wait, that lock still returns the row as it was before.
    const [row] = await this.query<{ rewinds: number }>('SELECT rewinds FROM chain_cursor WHERE chain_id = $1');
    return row?.rewinds !== rewinds;
  }

  async requestRewind(toBlock: number): Promise<void> {
    await this.query('UPDATE chain_cursor SET rewind_to = $2, version = version + 1 WHERE chain_id = $1', toBlock);
  }

  async cover(streams: string[], { from, to }: Range): Promise<void> {
    await this.query(
      `INSERT INTO chain_coverage AS c SELECT $1, unnest($2::text[]), int8multirange(int8range($3, $4, '[]'))
       ON CONFLICT (chain_id, stream) DO UPDATE SET blocks = c.blocks + excluded.blocks`,
      streams.toSorted(),
      from,
      to,
    );
  }

  async uncover(streams: string[], { from, to }: Range): Promise<void> {
    await this.query(
      `UPDATE chain_coverage SET blocks = blocks - int8multirange(int8range($3, $4, '[]')) WHERE chain_id = $1 AND stream = ANY($2)`,
      streams,
      from,
      to,
    );
  }

  async takeMissedReorg(lane: string): Promise<Reorg | null> {
    const [reorg] = await this.query<Reorg>(
      `WITH missed AS (DELETE FROM chain_missed_reorg WHERE chain_id = $1 AND lane = $2 RETURNING reorg_id)
       SELECT ${REORG_COLUMNS} FROM chain_reorg WHERE id IN (SELECT reorg_id FROM missed)`,
      lane,
    );
    return reorg ?? null;
  }

  async forget({ id, fromBlock: block }: Reorg, lanes: string[]): Promise<void> {
    await this.query(
      `INSERT INTO chain_missed_reorg AS m SELECT DISTINCT $1::bigint, split_part(stream, ':', 1), $2::bigint, $3::bigint FROM chain_coverage
       WHERE chain_id = $1 AND split_part(stream, ':', 1) <> ALL($4) AND blocks && int8range($3, NULL)
       ON CONFLICT (chain_id, lane) DO UPDATE SET (reorg_id, from_block) = ($2, $3) WHERE $3 < m.from_block`,
      id,
      block,
      lanes,
    );
    // In the order of `cover`, or this and a commit of history could each wait for the other.
    await this.query('SELECT FROM chain_coverage WHERE chain_id = $1 ORDER BY stream COLLATE "C" FOR UPDATE');
    const sql = 'UPDATE chain_coverage SET blocks = blocks - int8multirange(int8range($2, NULL)) WHERE chain_id = $1';
    await this.query(sql, block);
  }

  async recordReorg(reorg: Omit<Reorg, 'id' | 'chainId'>): Promise<Reorg> {
    const { detectedAt, fromBlock, resumeBlock, depth, oldTipHash, newTipHash, reason } = reorg;
    if (reason === 'operator_rewind') await this.query('SELECT FROM chain_cursor WHERE chain_id = $1 FOR UPDATE');
    const [row] = await this.query<{ id: string }>(
      `WITH orphaned AS (DELETE FROM chain_undecodable_log WHERE chain_id = $1 AND block_number >= $3)
       INSERT INTO chain_reorg
         (chain_id, detected_at, unwind_from_block, canonical_resume_block, depth, old_tip_hash, new_tip_hash, reason)
       VALUES ($1, $2, $3, $4, $5, $6, $7, $8) RETURNING id`,
      ...[toDate(detectedAt), fromBlock, resumeBlock, depth, oldTipHash, newTipHash, reason],
    );
    return { ...reorg, id: row?.id ?? '', chainId: this.chain.chainId };
  }

  async keepUndecodable(subscription: string, events: ChainEvent[]): Promise<void> {
    await this.query(
      `INSERT INTO chain_undecodable_log SELECT $1, block, hash, position, $2, log
       FROM jsonb_to_recordset($3) AS r (block bigint, hash text, position integer, log jsonb) ON CONFLICT DO NOTHING`,
      subscription,
      batch(
        events.map(({ transaction: { block, hash }, position, log }) => ({ block: block.number, hash, position, log })),
      ),
    );
  }

  /** With the chain id as $1. */
  private query<Row>(sql: string, ...values: unknown[]): Promise<Row[]> {
    return rows(this.db, sql, [this.chain.chainId, ...values]);
  }
}
