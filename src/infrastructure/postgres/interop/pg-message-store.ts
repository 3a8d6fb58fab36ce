import type { EntityManager } from 'typeorm';
import type { DueMessage, MessageStore } from '../../../application/interop/stores.js';
import type { Hex } from '../../../domain/hex.js';
import type { InteropMessage } from '../../../domain/interop/message.js';
import { OUTSIDE_THE_SET } from '../../../domain/interop/reconcile.js';
import { EntityTable } from '../entity-table.js';
import { rows, toDate } from '../sql.js';
import { MessageEntity } from './entities.js';

const waitsFor = (...codes: string[]) =>
  `(status = 'pending' AND intent IS NULL AND waiting_for->>'code' IN ('${codes.join("', '")}'))`;

/** Within a root, parents go before children, and then messages in the order in which they were sent. */
const BEHIND = `
  CASE WHEN m.depth > 0 THEN (
    SELECT e.id FROM interop_message e
    WHERE e.root = m.root AND e.depth > 0 AND e.status IN ('pending', 'submitted')
      AND e.waiting_for->>'code' IS DISTINCT FROM 'sponsorship'
      AND (e.depth, e.sent_at, e.source, e.nonce) < (m.depth, m.sent_at, m.source, m.nonce)
    ORDER BY e.depth, e.sent_at, e.source, e.nonce LIMIT 1) END`;

/** A parent that is not indexed counts as the root, until it is. */
const LINEAGE = `
  WITH RECURSIVE line AS (
    SELECT m.id, coalesce(p.root, m.parent, m.id) AS root,
      CASE WHEN m.parent IS NULL THEN 0 ELSE coalesce(p.depth, 0) + 1 END AS depth, 0 AS steps
    FROM interop_message m LEFT JOIN interop_message p ON p.id = m.parent WHERE m.id = ANY($1)
    UNION ALL
    SELECT child.id, line.root, line.depth + 1, line.steps + 1 FROM line JOIN interop_message child ON child.parent = line.id
  ) CYCLE id SET looped USING path
  UPDATE interop_message m SET root = line.root, depth = line.depth, version = version + 1
  FROM (SELECT DISTINCT ON (id) * FROM line WHERE NOT looped ORDER BY id, steps DESC) line
  WHERE m.id = line.id AND (m.root, m.depth) <> (line.root, line.depth)`;

export class PgMessageStore implements MessageStore {
  private readonly table: EntityTable<InteropMessage>;

  constructor(private readonly db: EntityManager) {
    this.table = new EntityTable(db, MessageEntity);
  }

  find(hashes: Hex[]): Promise<InteropMessage[]> {
    return this.table.select('SELECT * FROM interop_message WHERE id = ANY($1)', [hashes]);
  }

  async dueSources(destination: number, now: number, except: Hex[]): Promise<number[]> {
    const sql = 'SELECT DISTINCT source FROM interop_message WHERE destination = $1 AND due_at <= $2 AND id <> ALL($3)';
    return (await rows<{ source: string }>(this.db, sql, [destination, toDate(now), except])).map(({ source }) =>
      Number(source),
    );
  }

  async due(source: number, destination: number, now: number, except: Hex[], limit: number): Promise<DueMessage[]> {
    const found = await rows<Record<string, unknown> & { behind: Hex | null }>(
      this.db,
      `SELECT m.*, ${BEHIND} AS behind FROM (
         SELECT * FROM interop_message WHERE destination = $2 AND source = $1 AND due_at <= $3 AND id <> ALL($5)
         ORDER BY tries > 0 OR waiting_for IS NOT NULL, due_at, nonce LIMIT $4) m
       ORDER BY sent_at, nonce`,
      [source, destination, toDate(now), limit, except],
    );
    return found.map((row) => ({ message: this.table.hydrate(row), behind: row.behind }));
  }

  save(messages: InteropMessage[]): Promise<void> {
    return this.table.upsert(messages.map((message) => ({ ...message, version: message.version + 1 })));
  }

  async traceLineage(hashes: Hex[]): Promise<void> {
    await this.db.query(LINEAGE, [hashes]);
  }

  async wake(which: Parameters<MessageStore['wake']>[0], now: number): Promise<bigint[]> {
    const [where, ...values] = conditionOf(which);
    const woken = await rows<{ destination: string }>(
      this.db,
      `WITH woken AS (
         UPDATE interop_message SET status = 'pending', error = NULL, due_at = least(due_at, $1), version = version + 1
         WHERE ${where} RETURNING destination)
       SELECT DISTINCT destination FROM woken`,
      [toDate(now), ...values],
    );
    return woken.map(({ destination }) => BigInt(destination));
  }
}

function conditionOf(which: Parameters<MessageStore['wake']>[0]): [string, ...unknown[]] {
  if (which === 'short') return [waitsFor('tank_funds')];
  if ('roots' in which) return [`root = ANY($2) AND ${waitsFor('order')}`, which.roots];
  if ('childrenOf' in which) return [`parent = ANY($2) AND ${waitsFor('authorization')}`, which.childrenOf];
  return [
    `destination = ANY($2) AND (${waitsFor('sponsorship')} OR (status = 'skipped' AND error = $3))`,
    which.chainIds,
    OUTSIDE_THE_SET,
  ];
}
