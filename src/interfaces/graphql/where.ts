import { InvalidQuery, type Filter, type Operator, type Value } from '../../application/hyperlane/index-reader.js';
import { atMost } from './limits.js';

/** A `_bool_exp`, already checked against the schema. A field whose variable was not supplied is absent from it. */
export interface Where {
  [key: string]: Where | Where[] | Comparisons | null;
}
type Comparisons = Record<string, Value | Value[] | null>;

export function filterOf(where: Where): Filter {
  const spent = { predicates: 0, bytes: 0 };
  const count = () => atMost('predicates', ++spent.predicates, 'predicates');

  /** An empty object costs a predicate too, or a filter could hold any number of them. */
  function all<Item>(object: Record<string, Item | null>, read: (key: string, item: Item) => Filter): Filter {
    const of = Object.entries(object).map(([key, item]) => {
      // To ignore it, as Hasura once did, would return every row to a caller who meant a few.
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
    // A variable can be named many times, so the size of the body does not bound this.
    spent.bytes += values.reduce<number>((sum, item) => sum + String(item).length, 0);
    atMost('bodyBytes', spent.bytes, 'bytes of values in a filter');
    const negatedIf = (isNegated: boolean, of: Filter): Filter => (isNegated ? { kind: 'not', of } : of);
    if (Array.isArray(value)) return negatedIf(operator === '_nin', { kind: 'in', column, values });
    if (operator === '_is_null') return negatedIf(value === false, { kind: 'null', column });
    return { kind: 'compare', column, operator: operator.slice(1) as Operator, value };
  }

  return expression(where, 0);
}
