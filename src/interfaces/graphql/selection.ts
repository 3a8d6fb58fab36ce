import { Kind, type GraphQLResolveInfo, type SelectionSetNode } from 'graphql';
import { InvalidQuery, type Order, type Selection } from '../../application/hyperlane/index-reader.js';
import type { Relation } from '../../application/hyperlane/relations.js';
import { atMost, LIMITS } from './limits.js';
import { filterOf, type Where } from './where.js';

export type Direction = Omit<Order, 'column'>;

export interface ListArguments {
  where?: Where | null;
  order_by?: Record<string, Direction | null>[] | null;
  distinct_on?: string[] | null;
  limit?: number | null;
  offset?: number | null;
}

/** What a root field asks of the reader. */
export function selectionOf(relation: Relation, args: ListArguments, info: GraphQLResolveInfo): Selection {
  const [limit, offset] = [args.limit ?? LIMITS.rows, args.offset ?? 0];
  if (limit < 0 || offset < 0) throw new InvalidQuery(`${limit < 0 ? 'limit' : 'offset'} is negative`);
  atMost('rows', limit, 'rows');
  atMost('offset', offset, 'for offset');
  const distinctOn = [...new Set(args.distinct_on)];
  const order = orderOf(args.order_by ?? []);
  const leading = order.slice(0, distinctOn.length).map(({ column }) => column);
  if (order.length > 0 && distinctOn.some((column) => !leading.includes(column)))
    throw new InvalidQuery('order_by must begin with the columns of distinct_on');
  return { relation, columns: columnsIn(info), filter: filterOf(args.where ?? {}), order, distinctOn, limit, offset };
}

function orderOf(objects: Record<string, Direction | null>[]): Order[] {
  atMost('listItems', objects.length, 'items in a list');
  const order = new Map<string, Order>();
  for (const [column, direction] of objects.flatMap((object) => Object.entries(object))) {
    if (direction && !order.has(column)) order.set(column, { column, ...direction });
  }
  return [...order.values()];
}

function columnsIn({ fieldNodes, fragments }: GraphQLResolveInfo): string[] {
  const names = (set: SelectionSetNode | undefined): string[] =>
    (set?.selections ?? []).flatMap((node) => {
      if (node.kind === Kind.FIELD) return node.name.value;
      return names(node.kind === Kind.INLINE_FRAGMENT ? node.selectionSet : fragments[node.name.value]?.selectionSet);
    });
  const columns = new Set(fieldNodes.flatMap(({ selectionSet }) => names(selectionSet)));
  columns.delete('__typename');
  return columns.size > 0 ? [...columns] : ['id'];
}
