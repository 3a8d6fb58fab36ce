import type { Filter, Operator, Order, Selection, Value } from '../../../application/hyperlane/index-reader.js';
import { columnsOf, type ColumnType, type Relation } from '../../../application/hyperlane/relations.js';
import { addressScans } from './address-scans.js';

const OPERATORS: Record<Operator, string> = {
  eq: '=',
  neq: '<>',
  gt: '>',
  gte: '>=',
  lt: '<',
  lte: '<=',
  like: 'LIKE',
  nlike: 'NOT LIKE',
  ilike: 'ILIKE',
  nilike: 'NOT ILIKE',
};

/** The check that lets a column's name into SQL. */
function typeOf(relation: Relation, column: string): ColumnType {
  const columns = columnsOf(relation);
  const type = Object.hasOwn(columns, column) ? columns[column] : undefined;
  if (!type) throw new Error(`${relation} has no column ${column}`);
  return type;
}

/** Columns of the row `v`, in the forms that the port promises. */
export function selectList(relation: Relation, columns: string[]): string {
  const read = (column: string) => {
    const type = typeOf(relation, column);
    if (type === 'int' || type === 'boolean') return `v.${column}`;
    if (type === 'bytea') return `chr(92) || 'x' || encode(v.${column}, 'hex')`;
    return type === 'timestamp' ? `to_json(v.${column}) #>> '{}'` : `v.${column}::text`;
  };
  return columns.map((column) => `${read(column)} AS ${column}`).join(', ');
}

export function selectSql(selection: Selection): { text: string; values: unknown[] } {
  const { relation, columns, filter, order, distinctOn, limit, offset } = selection;
  const values: unknown[] = [];
  const bind = (value: Value | Value[], type: string) => `$${values.push(value)}::${type}`;
  const named = (column: string) => (typeOf(relation, column), `v.${column}`);

  function condition(part: Filter): string {
    switch (part.kind) {
      case 'and':
        return `(${part.of.map(condition).join(' AND ') || 'true'})`;
      case 'or':
        return `(${part.of.map(condition).join(' OR ') || 'false'})`;
      case 'not':
        return `(NOT ${condition(part.of)})`;
      case 'null':
        return `(${named(part.column)} IS NULL)`;
      case 'in': {
        const { column, values: list } = part;
        // Only an equality lets an index on (column, id) give the order too.
        if (list.length === 1 && list[0] !== undefined)
          return condition({ kind: 'compare', column, operator: 'eq', value: list[0] });
        return `(${named(column)} = ANY(${bind(list, `${typeOf(relation, column)}[]`)}))`;
      }
      case 'compare': {
        const value = bind(part.value, typeOf(relation, part.column));
        const implied = part.column === 'send_occurred_at' ? idBound(part.operator, value) : '';
        return `(${named(part.column)} ${OPERATORS[part.operator]} ${value}${implied})`;
      }
    }
  }

  const term = ({ column, descending, nullsFirst }: Order) =>
    `${named(column)} ${descending ? 'DESC' : 'ASC'} NULLS ${nullsFirst ? 'FIRST' : 'LAST'}`;
  const orderBy = order.length > 0 ? `ORDER BY ${withoutTies(order).map(term).join(', ')}` : '';
  const distinct = distinctOn.length > 0 ? `DISTINCT ON (${distinctOn.map(named).join(', ')})` : '';

  function source(): string {
    const split = addressScans(selection);
    if (!split) return `hyperlane.${relation} v WHERE ${condition(filter)}`;
    const [rest, needed] = [condition(split.rest), bind(limit + offset, 'int')];
    const direction = order[0]?.descending ? 'DESC' : 'ASC';
    // With a plain equality the column would drop out of the order, and the index on id alone could serve it.
    const scans = split.scans.map(
      ({ column, value }) => `(SELECT v.id FROM hyperlane.${relation} v
        WHERE ${named(column)} = ANY(${bind([value], 'bytea[]')}) AND ${rest}
        ORDER BY ${named(column)} ${direction}, v.id ${direction} LIMIT ${needed})`,
    );
    return `(${scans.join(' UNION ')}) v`;
  }

  // Ids first: PostgreSQL then drops the joins that the filter does not need, and runs the rest for one page only.
  const page = `SELECT ${distinct} v.id FROM ${source()} ${orderBy}
    LIMIT ${bind(limit, 'int')} OFFSET ${bind(offset, 'int')}`;
  return {
    text: `SELECT ${selectList(relation, columns)} FROM hyperlane.${relation} v WHERE v.id = ANY(ARRAY(${page})) ${orderBy}`,
    values,
  };
}

/** Ends in `id`, which is unique, so that pages neither repeat a row nor skip one. */
function withoutTies(order: Order[]): Order[] {
  const at = order.findIndex(({ column }) => column === 'id');
  if (at >= 0) return order.slice(0, at + 1);
  const descending = order[0]?.descending ?? false;
  return [...order, { column: 'id', descending, nullsFirst: descending }];
}

/** An id begins with its block's time (see `time_key`), so a scan in order of id can start at the time asked for. */
function idBound(operator: Operator, time: string): string {
  const second = `least(floor(date_part('epoch', ${time})), 4294967295)::bigint`;
  if (operator === 'gt' || operator === 'gte') return ` AND v.id >= ${second} << 21`;
  return operator === 'lt' || operator === 'lte' ? ` AND v.id < (${second} + 1) << 21` : '';
}
