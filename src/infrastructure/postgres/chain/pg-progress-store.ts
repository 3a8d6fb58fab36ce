import type { EntityManager } from 'typeorm';
import type { FollowerPorts, Progress, ProgressStore } from '../../../application/chain/progress-store.js';
import type { ReorgLog } from '../../../application/chain/read-chains.js';
import type { Subscription } from '../../../application/chain/subscription.js';
import type { Prunable } from '../../../application/prune.js';
import type { UnitOfWork, Wakeups } from '../../../application/runtime.js';
import type { ChainEvent, Header } from '../../../domain/chain/blocks.js';
import type { Range } from '../../../domain/chain/coverage.js';
import { type Cursor, KEPT_FINAL_BLOCKS, type Reorg } from '../../../domain/chain/cursor.js';
import type { Hex } from '../../../domain/hex.js';
import type { Database } from '../database.js';
import { PgAdminLog } from '../pg-admin-log.js';
import { batch, epochMs, rows, toDate, toPage } from '../sql.js';

const READ = `
  SELECT json_build_object(
      'tip', json_build_object('number', tip_number, 'hash', tip_hash, 'time', tip_time), 'finalNumber', final_number,
      'firstBlock', first_block, 'headNumber', head_number, 'seenAt', ${epochMs('seen_at')}, 'halted', halted,
      'rewindTo', rewind_to, 'rewinds', rewinds, 'version', version) AS cursor,
    blocks_per_second AS "blocksPerSecond", history_problem AS "historyProblem",
    ARRAY(SELECT lane FROM chain_missed_reorg WHERE chain_id = $1) AS "lanesBehind",
    ARRAY(SELECT json_build_array(stream, ARRAY(SELECT json_build_object('from', lower(r), 'to', upper(r) - 1) FROM unnest(blocks) r))
      FROM chain_coverage WHERE chain_id = $1) AS coverage
  FROM chain_cursor WHERE chain_id = $1`;

const MOVE = `
  INSERT INTO chain_cursor AS c
    (chain_id, name, first_block, head_number, tip_number, tip_hash, tip_time, final_number, rewinds, version, seen_at)
  VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
  ON CONFLICT (chain_id) DO UPDATE
    SET (name, head_number, tip_number, tip_hash, tip_time, final_number, rewinds, version, seen_at, halted, rewind_to)
      = ($2, $4, $5, $6, $7, $8, $9, $10, $11, NULL, $12)
    WHERE c.version = excluded.version - 1
  RETURNING 1`;

const REORG_COLUMNS = `id, chain_id::float8 AS "chainId", ${epochMs('detected_at')}::float8 AS "detectedAt", reason, depth::float8,
         unwind_from_block::float8 AS "fromBlock", canonical_resume_block::float8 AS "resumeBlock",
         old_tip_hash AS "oldTipHash", new_tip_hash AS "newTipHash"`;

export class PgProgressStore implements ProgressStore {
  constructor(
    private readonly db: EntityManager,
    private readonly chain: { chainId: number; name: string },
  ) {}

  async read() {
    const [row] = await this.query<Omit<Progress, 'coverage'> & { coverage: [string, Range[]][] }>(READ);
    return row ? { ...row, coverage: new Map(row.coverage) } : null;
  }

  async hashes({ from, to }: Range): Promise<Map<number, Hex>> {
    const sql = 'SELECT number, hash FROM chain_block WHERE chain_id = $1 AND number BETWEEN $2 AND $3';
    const found = await this.query<{ number: string; hash: Hex }>(sql, from, to);
    return new Map(found.map(({ number, hash }) => [Number(number), hash]));
  }

  async move(cursor: Cursor, added: Pick<Header, 'number' | 'hash'>[]): Promise<boolean> {
    const { tip, firstBlock, headNumber, finalNumber, rewinds, version, seenAt, rewindTo } = cursor;
    const place = [firstBlock, headNumber, tip.number, tip.hash, tip.time, finalNumber];
    if ((await this.query(MOVE, this.chain.name, ...place, rewinds, version, toDate(seenAt), rewindTo)).length === 0)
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

  async noteHistoryProblem(problem: string | null): Promise<void> {
    await this.query('UPDATE chain_cursor SET history_problem = $2 WHERE chain_id = $1', problem);
  }

  async holds(cursor: Cursor, { number, hash }: Header): Promise<boolean> {
    await this.query('SELECT FROM chain_cursor WHERE chain_id = $1 FOR NO KEY UPDATE');
    if (await this.rewoundSince(cursor)) return false;
    return number <= cursor.finalNumber || (await this.hashes({ from: number, to: number })).get(number) === hash;
  }

  async rewoundSince({ rewinds }: Cursor): Promise<boolean> {
    // FOR KEY SHARE is the weakest lock: it lets the tip move, and holds off only the FOR UPDATE of a rewind.
    await this.query('SELECT FROM chain_cursor WHERE chain_id = $1 FOR KEY SHARE');
    // Rewinds are counted in a second statement, because one that waited for the lock returns the row as it was.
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
    // Rows are locked in the same order as in `cover`, or a reorg and a commit of history could deadlock.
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

  /** Runs a statement with the chain id as $1, and `values` from $2 on. */
  private query<Row>(sql: string, ...values: unknown[]): Promise<Row[]> {
    return rows(this.db, sql, [this.chain.chainId, ...values]);
  }
}

/** Builds a lane's ports on one of the follower's database transactions. */
export type PortsOn<Ports> = (db: EntityManager) => Ports;

/** Runs the follower's database transactions, and gives each subscription its own lane's ports within them. */
export class PgFollowerWork implements UnitOfWork<FollowerPorts> {
  private readonly lanes = new Map<Subscription, PortsOn<unknown>>();
  readonly run: UnitOfWork<FollowerPorts>['run'];

  constructor(database: Database, wakeups: Wakeups, chain: { chainId: number; name: string }) {
    const work = database.unitOfWork<FollowerPorts>(wakeups, (db) => ({
      progress: new PgProgressStore(db, chain),
      adminLog: new PgAdminLog(db),
      portsOf: <Ports>(subscription: Subscription<Ports>) => this.lanes.get(subscription)?.(db) as Ports,
    }));
    this.run = (step) => work.run(step);
  }

  bind<Ports>(subscription: Subscription<Ports>, portsOn: PortsOn<Ports>): void {
    this.lanes.set(subscription, portsOn);
  }
}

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

  /** Deletes old reorgs. Foreign keys delete the rows that the lanes keep about each of them. */
  async prune(before: number, limit: number): Promise<number> {
    const sql =
      'DELETE FROM chain_reorg WHERE id IN (SELECT id FROM chain_reorg WHERE detected_at < $1 AND id NOT IN (SELECT reorg_id FROM chain_missed_reorg) LIMIT $2) RETURNING 1';
    return (await rows(this.db, sql, [toDate(before), limit])).length;
  }
}
