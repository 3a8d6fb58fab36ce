import {
  conjuncts,
  type Filter,
  type Operator,
  type Selection,
  type Value,
} from '../../../application/hyperlane/index-reader.js';
import { confirmedMessages, PROVISIONAL } from './depth-sql.js';
import { type Comparison, Statement } from './statement.js';

/**
 * Writes a selection from our own index as one SQL statement, in two steps:
 * 1. An inner query finds the ids of the page. A filter on a few addresses becomes one index scan for each address.
 * 2. The outer query reads the columns of those rows only.
 */
export function selectSql(selection: Selection, maxBodyBytes: number): { text: string; values: unknown[] } {
  const sql = new IndexStatement(selection.relation);
  const rows = selection.confirmations > 0 ? sql.confirmedPage(selection) : sql.page(selection);
  const text = `SELECT ${sql.list(selection.columns, maxBodyBytes)} FROM ${rows} ${sql.orderBy(selection.order)}`;
  return { text, values: sql.values };
}

class IndexStatement extends Statement {
  private get table(): string {
    return this.relation === 'chain_head'
      ? '(SELECT chain_id AS id, * FROM hyperlane.chain_head)'
      : `hyperlane.${this.relation}`;
  }

  protected override column(name: string): string {
    return name === 'is_provisional' ? `(v.msg_id IN (${PROVISIONAL}))` : super.column(name);
  }

  protected override comparison(part: Comparison, value: () => string): string {
    // Few messages are provisional, and only an array makes PostgreSQL look them up instead of scanning for them.
    if (part.column === 'is_provisional' && part.operator === 'eq' && part.value === true)
      return `v.msg_id = ANY(ARRAY(${PROVISIONAL}))`;
    return super.comparison(part, value) + (part.column === 'send_occurred_at' ? idBound(part.operator, value) : '');
  }

  /** Selecting only ids lets PostgreSQL drop the joins that the filter does not need, and run the rest for one page. */
  page(selection: Selection, further = 'true'): string {
    const ids = `SELECT ${this.distinctOn(selection.distinctOn)} v.id FROM ${this.matches(selection, further)}
      ${this.slice(selection)}`;
    return `${this.table} v WHERE v.id = ANY(ARRAY(${ids}))`;
  }

  /** The stored row serves for a message with no shallow event. The few others are rewritten, and paged with them. */
  confirmedPage(selection: Selection): string {
    const { filter, distinctOn, confirmations, limit, offset } = selection;
    const stored = this.page(
      { ...selection, limit: limit + offset, offset: 0 },
      'v.msg_id NOT IN (SELECT msg_id FROM shallow)',
    );
    const { columns, withClause } = confirmedMessages(this.bind(confirmations, 'int'));
    return `(${withClause} SELECT ${this.distinctOn(distinctOn)} * FROM (
        SELECT ${columns} FROM ${stored} UNION ALL SELECT ${columns} FROM confirmed v WHERE ${this.condition(filter)}) v
      ${this.slice(selection)}) v`;
  }

  private slice({ order, limit, offset }: Selection): string {
    return `${this.orderBy(order)} LIMIT ${this.bind(limit, 'int')} OFFSET ${this.bind(offset, 'int')}`;
  }

  private matches(selection: Selection, further: string): string {
    const { filter, order, limit, offset } = selection;
    const split = addressScans(selection);
    const where = `${this.condition(split?.rest ?? filter)} AND ${further}`;
    if (!split) return `${this.table} v WHERE ${where}`;
    const needed = this.bind(limit + offset, 'int');
    const direction = order[0]?.descending ? 'DESC' : 'ASC';
    // The address is matched with ANY, because with `=` PostgreSQL could choose the slower index on id alone.
    const scans = split.scans.map(
      ({ column, value }) => `(SELECT v.id FROM ${this.table} v
        WHERE ${this.column(column)} = ANY(${this.bind([value], 'bytea[]')}) AND ${where}
        ORDER BY ${this.column(column)} ${direction}, v.id ${direction} LIMIT ${needed})`,
    );
    return `(${scans.join(' UNION ')}) v`;
  }
}

/** An id begins with its block's time (see `time_key`), so a scan in order of id can start at the time asked for. */
function idBound(operator: Operator, time: () => string): string {
  const second = () => `least(floor(date_part('epoch', ${time()})), 4294967295)::bigint`;
  if (operator === 'gt' || operator === 'gte') return ` AND v.id >= ${second()} << 21`;
  return operator === 'lt' || operator === 'lte' ? ` AND v.id < (${second()} + 1) << 21` : '';
}

/** Each of these address columns has an index on (column, id). */
const ADDRESS_COLUMNS = ['sender', 'recipient', 'origin_tx_sender', 'destination_tx_sender'];
/** PostgreSQL plans each address's scan separately, so more scans than this cost more than they save. */
const MAX_SCANS = 24;

interface AddressScan {
  column: string;
  value: Value;
}

/**
 * Splits a selection that is ordered by id into a scan for each address in its filter, and the rest of the filter.
 * Any other selection gives null. Without the split, PostgreSQL looks for a busy address from the newest message down,
 * however long ago that address was last busy.
 */
function addressScans({ filter, order, distinctOn }: Selection): { scans: AddressScan[]; rest: Filter } | null {
  const [first] = order;
  if (first?.column !== 'id' || first.nullsFirst !== first.descending || distinctOn.length > 0) return null;
  const parts = conjuncts(filter);
  for (const [at, part] of parts.entries()) {
    const scans = scansFor(part) ?? [];
    if (scans.length > 0 && scans.length <= MAX_SCANS)
      return { scans, rest: { kind: 'and', of: parts.toSpliced(at, 1) } };
  }
  return null;
}

/** Returns a scan for each address in a filter, or null if the filter is anything but a choice of addresses. */
function scansFor(filter: Filter): AddressScan[] | null {
  if (filter.kind === 'or' || (filter.kind === 'and' && filter.of.length === 1)) {
    const parts = filter.of.map(scansFor);
    return parts.every((part) => part !== null) ? parts.flat() : null;
  }
  if (!('column' in filter) || !ADDRESS_COLUMNS.includes(filter.column)) return null;
  const { column } = filter;
  if (filter.kind === 'in') return filter.values.map((value) => ({ column, value }));
  return filter.kind === 'compare' && filter.operator === 'eq' ? [{ column, value: filter.value }] : null;
}
