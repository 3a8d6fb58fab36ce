import { type GraphQLResolveInfo, Kind, type SelectionSetNode } from 'graphql';
import {
  type Filter,
  InvalidQuery,
  type Operator,
  type Order,
  type Relation,
  type Selection,
  type Value,
} from '../../application/hyperlane/index-reader.js';
import { atMost, LIMITS } from './limits.js';

export type Direction = Omit<Order, 'column'>;

export interface ListArguments {
  where?: Where | null;
  order_by?: Record<string, Direction | null>[] | null;
  distinct_on?: string[] | null;
  limit?: number | null;
  offset?: number | null;
  cursor?: (Cursor | null)[] | null;
  confirmations?: number | null;
}

interface Cursor {
  initial_value: Record<string, Value | null>;
  ordering?: Direction | null;
}

const ASCENDING: Direction = { descending: false, nullsFirst: false };

/** Maps each key of a reply's row to the column that fills it. With aliases, one column can fill several keys. */
export type Fields = Map<string, string>;

/** Turns a root field's arguments into a `Selection` for the `IndexReader`, and refuses those over a limit. */
export function selectionOf(relation: Relation, args: ListArguments, fields: Fields): Selection {
  const counts = { limit: args.limit ?? LIMITS.rows, offset: args.offset ?? 0, confirmations: args.confirmations ?? 0 };
  for (const [name, count] of Object.entries(counts)) if (count < 0) throw new InvalidQuery(`${name} is negative`);
  const { limit, offset, confirmations } = counts;
  atMost('confirmations', confirmations, 'confirmations');
  atMost('rows', limit, 'rows');
  atMost('offset', offset, 'for offset');
  const distinctOn = [...new Set(args.distinct_on)];
  const { filter, order } = afterCursor(args.cursor ?? [], filterOf(args.where ?? {}), orderOf(args.order_by ?? []));
  const leading = order.slice(0, distinctOn.length).map(({ column }) => column);
  if (order.length > 0 && distinctOn.some((column) => !leading.includes(column)))
    throw new InvalidQuery('order_by must begin with the columns of distinct_on');
  return { relation, columns: columnsIn(fields), filter, order, distinctOn, ...counts };
}

/** Narrows a query to the rows strictly after its cursor. Without `order_by`, the cursor also gives the order. */
function afterCursor(cursors: (Cursor | null)[], filter: Filter, order: Order[]): Pick<Selection, 'filter' | 'order'> {
  const [cursor, another] = cursors.filter((given) => given !== null);
  if (!cursor) return { filter, order };
  const [entry, ...others] = Object.entries(cursor.initial_value);
  const [column = '', value = null] = entry ?? [];
  if (another || others.length > 0 || value === null)
    throw new InvalidQuery('cursor takes one initial_value, which must hold exactly one column that is not null');
  const direction = cursor.ordering ?? ASCENDING;
  const [first = { column, ...direction }, ...rest] = order;
  if (first.column !== column || first.descending !== direction.descending)
    throw new InvalidQuery("order_by must begin with the cursor's column, in the cursor's direction");
  const isAfter: Filter = { kind: 'compare', column, operator: direction.descending ? 'lt' : 'gt', value };
  return { filter: { kind: 'and', of: [filter, isAfter] }, order: [first, ...rest] };
}

function orderOf(objects: Record<string, Direction | null>[]): Order[] {
  atMost('listItems', objects.length, 'items in a list');
  const order = new Map<string, Order>();
  for (const [column, direction] of objects.flatMap((object) => Object.entries(object))) {
    if (direction && !order.has(column)) order.set(column, { column, ...direction });
  }
  return [...order.values()];
}

/** Collects the fields that a root field selects, including those in its fragments. */
export function fieldsOf({ fieldNodes, fragments }: GraphQLResolveInfo): Fields {
  const entries = (set: SelectionSetNode | undefined): [string, string][] =>
    (set?.selections ?? []).flatMap((node): [string, string][] => {
      if (node.kind === Kind.FIELD) return [[(node.alias ?? node.name).value, node.name.value]];
      return entries(node.kind === Kind.INLINE_FRAGMENT ? node.selectionSet : fragments[node.name.value]?.selectionSet);
    });
  return new Map(fieldNodes.flatMap(({ selectionSet }) => entries(selectionSet)));
}

function columnsIn(fields: Fields): string[] {
  const columns = new Set(fields.values());
  columns.delete('__typename');
  return columns.size > 0 ? [...columns] : ['id'];
}

/** A `where` argument has already passed the schema. A field whose variable was not supplied is absent from it. */
interface Where {
  [key: string]: Where | Where[] | Comparisons | null;
}
type Comparisons = Record<string, Value | Value[] | null>;

/** Turns Hasura's `where` syntax into a `Filter`, and refuses one with too many levels, predicates or bytes. */
function filterOf(where: Where): Filter {
  const spent = { predicates: 0, bytes: 0 };
  const count = () => atMost('predicates', ++spent.predicates, 'predicates');

  /** An empty object counts as a predicate too. Otherwise a filter could hold any number of empty objects. */
  function all<Item>(object: Record<string, Item | null>, read: (key: string, item: Item) => Filter): Filter {
    const of = Object.entries(object).map(([key, item]) => {
      // Ignoring a null condition, as Hasura once did, would return every row to a caller who meant a few.
      if (item === null) throw new InvalidQuery(`${key} is null: leave it out, or use _is_null`);
      return read(key, item);
    });
    if (of.length === 0) count();
    return { kind: 'and', of };
  }

  function expression(object: Where, depth: number): Filter {
    atMost('filterDepth', depth, 'levels of _and, _or and _not');
    return all(object, (key, item) => {
      if (Array.isArray(item)) {
        if (item.length === 0) count();
        return { kind: key === '_or' ? 'or' : 'and', of: item.map((inner) => expression(inner, depth + 1)) };
      }
      if (key === '_not') return { kind: 'not', of: expression(item as Where, depth + 1) };
      return all(item as Comparisons, (operator, value) => predicate(key, operator, value));
    });
  }

  function predicate(column: string, operator: string, value: Value | Value[]): Filter {
    count();
    const values = [value].flat();
    atMost('listItems', values.length, 'items in a list');
    // A query can use one variable many times, so the request's size does not bound the bytes in its filter.
    spent.bytes += values.reduce<number>((sum, item) => sum + String(item).length, 0);
    atMost('bodyBytes', spent.bytes, 'bytes of values in a filter');
    const negatedIf = (isNegated: boolean, of: Filter): Filter => (isNegated ? { kind: 'not', of } : of);
    if (Array.isArray(value)) return negatedIf(operator === '_nin', { kind: 'in', column, values });
    if (operator === '_is_null') return negatedIf(value === false, { kind: 'null', column });
    return { kind: 'compare', column, operator: operator.slice(1) as Operator, value };
  }

  return expression(where, 0);
}
