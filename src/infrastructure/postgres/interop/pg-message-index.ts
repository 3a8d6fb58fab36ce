import type { EntityManager } from 'typeorm';
import type { Backlog, MessageFilter, MessageIndex } from '../../../application/interop/message-index.js';
import type { Hex } from '../../../domain/hex.js';
import type { Provider } from '../../../domain/interop/message.js';
import { EntityTable } from '../entity-table.js';
import { toPage } from '../page.js';
import { epochMs, rows } from '../sql.js';
import { MessageEntity } from './entities.js';

/** `$` stands for the value. */
const CONDITIONS: Record<Exclude<keyof MessageFilter, 'limit'>, string> = {
  status: 'status = $',
  waitingFor: `status IN ('pending', 'submitted') AND waiting_for->>'code' = $`,
  refund: 'id IN (SELECT id FROM interop_refund WHERE status = $ AND receipt IS NOT NULL)',
  source: 'source = $',
  destination: 'destination = $',
  sender: 'sender = $',
  target: 'target = $',
  root: 'root = $',
  txHash: `emission->>'txHash' = $`,
  cursor: 'position < $',
};

export class PgMessageIndex implements MessageIndex {
  constructor(private readonly db: EntityManager) {}

  async search(filter: MessageFilter) {
    const given = (Object.keys(CONDITIONS) as (keyof typeof CONDITIONS)[]).filter((name) => filter[name] !== undefined);
    const where = given.map((name, at) => `AND ${CONDITIONS[name].replace('$', () => `$${at + 2}`)}`);
    const found = await rows<Record<string, unknown> & { position: string }>(
      this.db,
      `SELECT * FROM interop_message WHERE true ${where.join(' ')} ORDER BY position DESC LIMIT $1`,
      [filter.limit + 1, ...given.map((name) => filter[name])],
    );
    const table = new EntityTable(this.db, MessageEntity);
    const { items, nextCursor } = toPage(
      found.map((row) => ({ id: row.position, row })),
      filter.limit,
    );
    return { items: items.map(({ row }) => table.hydrate(row)), nextCursor };
  }

  attemptsOf(hash: Hex): ReturnType<MessageIndex['attemptsOf']> {
    return rows(
      this.db,
      `SELECT message_hash AS "messageHash", kind, number, ${epochMs('at')}::float8 AS at, result, tx_hash AS "txHash", error,
         (SELECT address FROM sender_attempt WHERE hash = a.tx_hash LIMIT 1) AS relayer
       FROM interop_attempt a WHERE message_hash = $1 ORDER BY kind DESC, number`,
      [hash],
    );
  }

  async backlog(): Promise<Backlog> {
    const [open, [pending]] = await Promise.all([
      rows<Omit<Backlog['waits'][number], 'code'> & { code: Backlog['waits'][number]['code'] | null }>(
        this.db,
        `SELECT waiting_for->>'code' AS code, count(*)::integer AS messages, min((waiting_for->>'since')::float8) AS "oldestSince"
         FROM interop_message WHERE status IN ('pending', 'submitted') GROUP BY 1 ORDER BY 3`,
      ),
      rows<{ refunds: number }>(
        this.db,
        `SELECT count(*)::integer AS refunds FROM interop_refund WHERE status = 'pending' AND receipt IS NOT NULL`,
      ),
    ]);
    return {
      relays: open.reduce((total, { code, messages }) => total + (code === 'sponsorship' ? 0 : messages), 0),
      refunds: pending?.refunds ?? 0,
      waits: open.flatMap(({ code, ...group }) => (code ? { code, ...group } : [])),
    };
  }

  async tankTotals({ chainId, provider }: Provider) {
    const found = await rows<{ kind: string; events: number; total: string | null }>(
      this.db,
      'SELECT kind, count(*)::integer AS events, sum(amount) AS total FROM interop_event WHERE provider = $2 AND chain_id = $1 GROUP BY 1',
      [chainId, provider],
    );
    const of = (kind: string) => found.find((row) => row.kind === kind);
    const total = (kind: string) => BigInt(of(kind)?.total ?? 0);
    return {
      deposited: total('deposit'),
      claimed: total('claimed'),
      withdrawn: total('withdrawn'),
      authorizations: of('authorized')?.events ?? 0,
    };
  }
}
