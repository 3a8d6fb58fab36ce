import { type EntityManager, EntitySchema } from 'typeorm';
import type {
  Backlog,
  DueMessage,
  InteropMessageStore,
  MessageFilter,
  MessageIndex,
  WaitingMessages,
} from '../../../application/interop/ports.js';
import { currentKey, type Delivery, over, waitOf } from '../../../domain/delivery/delivery.js';
import type { Hex } from '../../../domain/hex.js';
import type { Place } from '../../../domain/interop/events.js';
import type { GasProvider, InteropMessage, InteropWait } from '../../../domain/interop/message.js';
import { OUTSIDE_THE_SET } from '../../../domain/interop/reconcile.js';
import type { Waiting } from '../../../domain/waiting.js';
import { EntityTable } from '../bulk-statements.js';
import { amount, boolean, integer, json, text, time, wideInteger } from '../columns.js';
import { epochMs, rows, toDate, toPage } from '../sql.js';

/** Both a message and a refund keep the state of their delivery in these columns. */
export interface DeliveryColumns {
  waitingFor: Waiting<InteropWait> | null;
  dueAt: number | null;
  tries: number;
  retries: number;
}

export const DELIVERY_COLUMNS = {
  waitingFor: json('waiting_for'),
  dueAt: time('due_at'),
  tries: integer('tries'),
  retries: integer('retries'),
};

export function deliveryColumns(delivery: Delivery<InteropWait>): DeliveryColumns {
  const { dueAt, tries, retries } = delivery;
  return { waitingFor: waitOf(delivery), dueAt, tries, retries };
}

export function toDelivery(
  columns: DeliveryColumns,
  state: { isOpen: boolean; isSent: boolean; key: string | null; revertReason?: string | null },
): Delivery<InteropWait> {
  const { isOpen, isSent, key, revertReason: reason = null } = state;
  if (!isOpen) return over(columns, key, columns.dueAt);
  if (key !== null) return { kind: 'trying', ...columns, key, isSent };
  return { kind: 'held', ...columns, revert: reason === null ? null : { reason, txHash: null } };
}

/** A message is stored in this form. Version 0.1.0 reads the same rows, so the columns and JSON shapes must stay. */
interface MessageRow extends Omit<InteropMessage, 'delivery' | 'triedEmission'>, DeliveryColumns {
  intent: { key: string; emission: Place | null } | null;
  revertReason: string | null;
}

export const MessageEntity = new EntitySchema<MessageRow>({
  name: 'interop_message',
  columns: {
    id: { type: 'text', primary: true },
    source: wideInteger('source'),
    destination: amount('destination'),
    nonce: amount('nonce'),
    sender: text('sender'),
    target: text('target'),
    payload: text('payload'),
    emission: json('emission'),
    sentAt: time('sent_at'),
    parent: text('parent'),
    root: text('root'),
    depth: integer('depth'),
    status: text('status'),
    error: text('error'),
    relay: json('relay'),
    ...DELIVERY_COLUMNS,
    intent: json('intent'),
    revertReason: text('setback'),
    funding: json('funding'),
    hasReceipt: boolean('has_receipt'),
    wasRelayed: boolean('was_relayed'),
    traceparent: text('traceparent'),
    version: integer('version'),
  },
});

function toMessage(row: MessageRow): InteropMessage {
  const { intent, revertReason, waitingFor, dueAt, tries, retries, ...message } = row;
  const isOpen = row.status === 'pending' || row.status === 'submitted';
  const state = { isOpen, isSent: row.status === 'submitted', key: intent?.key ?? null, revertReason };
  const delivery = toDelivery({ waitingFor, dueAt, tries, retries }, state);
  return { ...message, delivery, triedEmission: intent?.emission ?? null };
}

function toRow({ delivery, triedEmission, ...message }: InteropMessage): MessageRow {
  const key = currentKey(delivery);
  const intent = key === null ? null : { key, emission: triedEmission };
  const revertReason = delivery.kind === 'held' ? (delivery.revert?.reason ?? null) : null;
  return { ...message, ...deliveryColumns(delivery), intent, revertReason };
}

const waitsFor = (code: InteropWait) => `(status = 'pending' AND intent IS NULL AND waiting_for->>'code' = '${code}')`;

/** Finds the open message that `m` must wait for. Within a root, messages go by depth and then in the order sent. */
const BEHIND = `
  CASE WHEN m.depth > 0 THEN (
    SELECT e.id FROM interop_message e
    WHERE e.root = m.root AND e.depth > 0 AND e.status IN ('pending', 'submitted')
      AND e.waiting_for->>'code' IS DISTINCT FROM 'sponsorship'
      AND (e.depth, e.sent_at, e.source, e.nonce) < (m.depth, m.sent_at, m.source, m.nonce)
    ORDER BY e.depth, e.sent_at, e.source, e.nonce LIMIT 1) END`;

/** Sets the root and depth of the messages in $1 and their descendants. A parent not yet indexed counts as the root. */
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

export class PgInteropMessageStore implements InteropMessageStore {
  private readonly table: EntityTable<MessageRow>;

  constructor(private readonly db: EntityManager) {
    this.table = new EntityTable(db, MessageEntity);
  }

  async find(hashes: Hex[]): Promise<InteropMessage[]> {
    return (await this.table.select('SELECT * FROM interop_message WHERE id = ANY($1)', [hashes])).map(toMessage);
  }

  async dueSources(destination: number, now: number, except: Hex[]): Promise<number[]> {
    const sql = 'SELECT DISTINCT source FROM interop_message WHERE destination = $1 AND due_at <= $2 AND id <> ALL($3)';
    const found = await rows<{ source: string }>(this.db, sql, [destination, toDate(now), except]);
    return found.map(({ source }) => Number(source));
  }

  async due(source: number, destination: number, now: number, except: Hex[], limit: number): Promise<DueMessage[]> {
    const sql = `SELECT m.*, ${BEHIND} AS behind FROM (
         SELECT * FROM interop_message WHERE destination = $2 AND source = $1 AND due_at <= $3 AND id <> ALL($5)
         ORDER BY tries > 0 OR waiting_for IS NOT NULL, due_at, nonce LIMIT $4) m
       ORDER BY sent_at, nonce`;
    const values = [source, destination, toDate(now), limit, except];
    const found = await rows<Record<string, unknown> & { behind: Hex | null }>(this.db, sql, values);
    return found.map((row) => ({ message: toMessage(this.table.hydrate(row)), behind: row.behind }));
  }

  save(messages: InteropMessage[]): Promise<void> {
    return this.table.upsert(messages.map((message) => toRow({ ...message, version: message.version + 1 })));
  }

  async lockQueuedFromBefore(time: number, limit: number): Promise<InteropMessage[]> {
    const sql = `SELECT * FROM interop_message WHERE status = 'pending' AND (intent->'emission'->>'time')::float8 < $1
       LIMIT $2 FOR NO KEY UPDATE SKIP LOCKED`;
    return (await this.table.select(sql, [time, limit])).map(toMessage);
  }

  async traceLineage(hashes: Hex[]): Promise<void> {
    await this.db.query(LINEAGE, [hashes]);
  }

  async wake(which: WaitingMessages, now: number): Promise<bigint[]> {
    const [where, ...values] = conditionOf(which);
    // Only the wake-up at the start has a transaction of its own, in which it can wait for locks in their order.
    const waits = typeof which === 'object' && 'chainIds' in which;
    const sql = `WITH woken AS (
         UPDATE interop_message SET status = 'pending', error = NULL, due_at = least(due_at, $1), version = version + 1
         WHERE id = ANY(ARRAY(
           SELECT id FROM interop_message WHERE ${where} ORDER BY id FOR NO KEY UPDATE ${waits ? '' : 'SKIP LOCKED'}))
         RETURNING destination)
       SELECT DISTINCT destination FROM woken`;
    const woken = await rows<{ destination: string }>(this.db, sql, [toDate(now), ...values]);
    return woken.map(({ destination }) => BigInt(destination));
  }
}

function conditionOf(which: WaitingMessages): [string, ...unknown[]] {
  if (which === 'tank_funds') return [waitsFor('tank_funds')];
  if ('roots' in which) return [`root = ANY($2) AND ${waitsFor('order')}`, which.roots];
  if ('childrenOf' in which) return [`parent = ANY($2) AND ${waitsFor('authorization')}`, which.childrenOf];
  const isUnserved = `${waitsFor('sponsorship')} OR (status = 'skipped' AND error = $3)`;
  return [`destination = ANY($2) AND (${isUnserved})`, which.chainIds, OUTSIDE_THE_SET];
}

/** Each filter of a message search has an SQL condition, in which `$` stands for the filter's value. */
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

const SUMMARY = Object.entries(MessageEntity.options.columns)
  .filter(([property]) => property !== 'payload')
  .map(([property, column]) => column.name ?? property)
  .join(', ');

const OPEN_BY_WAIT = `SELECT waiting_for->>'code' AS code, count(*)::integer AS messages, min((waiting_for->>'since')::float8) AS "oldestSince"
         FROM interop_message WHERE status IN ('pending', 'submitted') GROUP BY 1 ORDER BY 3`;
const PENDING_REFUNDS = `SELECT count(*)::integer AS refunds FROM interop_refund WHERE status = 'pending' AND receipt IS NOT NULL`;

export class PgMessageIndex implements MessageIndex {
  constructor(private readonly db: EntityManager) {}

  async search(filter: MessageFilter) {
    const given = (Object.keys(CONDITIONS) as (keyof typeof CONDITIONS)[]).filter((name) => filter[name] !== undefined);
    const where = given.map((name, at) => `AND ${CONDITIONS[name].replace('$', () => `$${at + 2}`)}`);
    const sql = `SELECT position, ${SUMMARY} FROM interop_message WHERE true ${where.join(' ')} ORDER BY position DESC LIMIT $1`;
    const values = [filter.limit + 1, ...given.map((name) => filter[name])];
    const found = await rows<Record<string, unknown> & { position: string }>(this.db, sql, values);
    const table = new EntityTable(this.db, MessageEntity);
    const positioned = found.map((row) => ({ id: row.position, row }));
    const { items, nextCursor } = toPage(positioned, filter.limit);
    return { items: items.map(({ row }) => toMessage(table.hydrate(row))), nextCursor };
  }

  attemptsOf(hash: Hex): ReturnType<MessageIndex['attemptsOf']> {
    const sql = `SELECT message_hash AS "messageHash", kind, number, ${epochMs('at')}::float8 AS at, result, tx_hash AS "txHash", error,
         (SELECT address FROM sender_attempt WHERE hash = a.tx_hash LIMIT 1) AS relayer
       FROM interop_attempt a WHERE message_hash = $1 ORDER BY kind DESC, number`;
    return rows(this.db, sql, [hash]);
  }

  async backlog(): Promise<Backlog> {
    const [open, [pending]] = await Promise.all([
      rows<{ code: InteropWait | null; messages: number; oldestSince: number }>(this.db, OPEN_BY_WAIT),
      rows<{ refunds: number }>(this.db, PENDING_REFUNDS),
    ]);
    return {
      relays: open.reduce((total, { code, messages }) => total + (code === 'sponsorship' ? 0 : messages), 0),
      refunds: pending?.refunds ?? 0,
      waits: open.flatMap(({ code, ...group }) => (code ? { code, ...group } : [])),
    };
  }

  async tankTotals({ chainId, provider }: GasProvider) {
    const sql =
      'SELECT kind, count(*)::integer AS events, sum(amount) AS total FROM interop_event WHERE provider = $2 AND chain_id = $1 GROUP BY 1';
    const found = await rows<{ kind: string; events: number; total: string | null }>(this.db, sql, [chainId, provider]);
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
