import {
  conjuncts,
  type Filter,
  type Row,
  type Select,
  type Selection,
} from '../../../application/hyperlane/index-reader.js';
import { Statement } from './statement.js';

const SENT = 'send_occurred_at';

/** Each of the scraper's ids is listed with the column that holds its block's time. */
const TIME_OF: Record<string, string | undefined> = {
  id: SENT,
  origin_tx_id: SENT,
  origin_block_id: SENT,
  destination_tx_id: 'delivery_occurred_at',
  destination_block_id: 'delivery_occurred_at',
};

/**
 * The scraper numbers its rows as it stores them, so its ids cannot be ordered among ours. They are shown in our form:
 * the block's second, then 21 bits. Those bits come from the scraper's id, with the highest one set, so that two young
 * databases, which both count from zero, do not meet. A row with no time keeps its id, which is lower than any with one.
 */
class ScraperStatement extends Statement {
  protected override column(name: string): string {
    // The scraper stores a block only after its chain's reorg period.
    if (name === 'is_provisional') return '(v.id IS NULL)';
    const [stored, time] = [super.column(name), TIME_OF[name]];
    if (!time || this.relation !== 'message_view') return stored;
    const second = `least(floor(date_part('epoch', v.${time})), 4294967295)::bigint`;
    return `(CASE WHEN v.${time} IS NULL THEN ${stored} ELSE (${second} << 21) + 1048576 + ${stored} % 1048576 END)`;
  }
}

type Query = (text: string, values: unknown[]) => Promise<Row[]>;

/** Reads selections from the scraper's own `message_view` and `domain`. */
export const scraperSelect =
  (query: Query): Select =>
  async (selection, maxBodyBytes) => {
    const { relation, columns, order, limit, offset } = selection;
    if (limit === 0) return [];
    const filter = relation === 'message_view' ? await withTimeBounds(query, selection) : selection.filter;
    const sql = new ScraperStatement(relation);
    const text = `SELECT ${sql.list(columns, maxBodyBytes)} FROM ${relation} v WHERE ${sql.condition(filter)}
      ${sql.orderBy(order)} LIMIT ${sql.bind(limit, 'int')} OFFSET ${sql.bind(offset, 'int')}`;
    const found = await query(text, sql.values);
    return found[0]?.too_large ? null : found;
  };

const sentAt = (operator: 'gte' | 'lt', second: number): Filter => ({
  kind: 'compare',
  column: SENT,
  operator,
  value: new Date(second * 1000).toISOString(),
});

/**
 * No index of the scraper's has the ids that we show, but one has the time. So a filter gains the times that it
 * implies: those of its conditions on `id`, and for a page in order of id, the second in which that page ends.
 */
async function withTimeBounds(query: Query, { filter, order, limit, offset }: Selection): Promise<Filter> {
  const parts = conjuncts(filter);
  const undated: Filter = { kind: 'null', column: SENT };
  const isDated = parts.some((part) => part.kind === 'not' && part.of.kind === 'null' && part.of.column === SENT);
  const orUndated = (bound: Filter): Filter => (isDated ? bound : { kind: 'or', of: [bound, undated] });
  const implied = parts.flatMap((part) => {
    if (part.kind !== 'compare' || part.column !== 'id') return [];
    const second = Number(BigInt(part.value) >> 21n);
    if (second < 0 || second >= 2 ** 32 - 1) return [];
    return [
      ...(['eq', 'gt', 'gte'].includes(part.operator) ? [orUndated(sentAt('gte', second))] : []),
      ...(['eq', 'lt', 'lte'].includes(part.operator) ? [orUndated(sentAt('lt', second + 1))] : []),
    ];
  });
  const bounded: Filter = { kind: 'and', of: [filter, ...implied] };
  const [first] = order;
  if (first?.column !== 'id') return bounded;

  const sql = new ScraperStatement('message_view');
  const [last] = await query(
    `SELECT floor(date_part('epoch', v.${SENT})) AS second FROM message_view v
     WHERE ${sql.condition(bounded)} AND v.${SENT} IS NOT NULL
     ORDER BY v.${SENT} ${first.descending ? 'DESC' : 'ASC'} LIMIT 1 OFFSET ${sql.bind(offset + limit - 1, 'int')}`,
    sql.values,
  );
  if (!last) return bounded;
  const second = Number(last.second);
  return { kind: 'and', of: [bounded, first.descending ? sentAt('gte', second) : orUndated(sentAt('lt', second + 1))] };
}
