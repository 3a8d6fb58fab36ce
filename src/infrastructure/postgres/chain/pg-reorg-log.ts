import type { EntityManager } from 'typeorm';
import type { ReorgLog } from '../../../application/chain/read-chains.js';
import type { Prunable } from '../../../application/prune.js';
import type { Reorg } from '../../../domain/chain/cursor.js';
import { toPage } from '../page.js';
import { epochMs, rows, toDate } from '../sql.js';

export const REORG_COLUMNS = `id, chain_id::float8 AS "chainId", ${epochMs('detected_at')}::float8 AS "detectedAt", reason, depth::float8,
         unwind_from_block::float8 AS "fromBlock", canonical_resume_block::float8 AS "resumeBlock",
         old_tip_hash AS "oldTipHash", new_tip_hash AS "newTipHash"`;

export class PgReorgLog implements ReorgLog, Prunable {
  readonly what = 'reorgs';

  constructor(private readonly db: EntityManager) {}

  async list({ chainId, cursor, limit }: Parameters<ReorgLog['list']>[0]) {
    const found = await rows<Reorg>(
      this.db,
      `SELECT ${REORG_COLUMNS}
       FROM chain_reorg WHERE ($1::bigint IS NULL OR chain_id = $1) AND ($2::bigint IS NULL OR id < $2)
       ORDER BY id DESC LIMIT $3`,
      [chainId, cursor, limit + 1],
    );
    return toPage(found, limit);
  }

  /** The lanes' history goes with its reorg, by their foreign keys. */
  async prune(before: number, limit: number): Promise<number> {
    const sql =
      'DELETE FROM chain_reorg WHERE id IN (SELECT id FROM chain_reorg WHERE detected_at < $1 AND id NOT IN (SELECT reorg_id FROM chain_missed_reorg) LIMIT $2) RETURNING 1';
    return (await rows(this.db, sql, [toDate(before), limit])).length;
  }
}
