import {
  columnsOf,
  type ColumnType,
  type Filter,
  type Operator,
  type Order,
  type Relation,
  type Value,
  withoutTies,
} from '../../../application/hyperlane/index-reader.js';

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

/** Every column name passes this check before it enters SQL, because a name cannot be bound as a parameter. */
function typeOf(relation: Relation, column: string): ColumnType {
  const columns = columnsOf(relation);
  const type = Object.hasOwn(columns, column) ? columns[column] : undefined;
  if (!type) throw new Error(`${relation} has no column ${column}`);
  return type;
}

/** A message's body is the only column whose size has no bound. */
const BODY = 'message_body';

export type Comparison = Extract<Filter, { kind: 'compare' }>;

/** Writes the parts of one SELECT over the row `v`, and collects the values that they bind. */
export class Statement {
  readonly values: unknown[] = [];

  constructor(protected readonly relation: Relation) {}

  bind(value: Value | Value[], type: string): string {
    return `$${this.values.push(value)}::${type}`;
  }

  /** Gives the expression for a column. A database that does not store one as GraphQL shows it overrides this. */
  protected column(name: string): string {
    typeOf(this.relation, name);
    return `v.${name}`;
  }

  protected comparison({ column, operator }: Comparison, value: () => string): string {
    return `${this.column(column)} ${OPERATORS[operator]} ${value()}`;
  }

  condition(part: Filter): string {
    switch (part.kind) {
      case 'and':
      case 'or': {
        const joined = part.of.map((inner) => this.condition(inner)).join(` ${part.kind} `);
        return `(${joined || String(part.kind === 'and')})`;
      }
      case 'not':
        return `(NOT ${this.condition(part.of)})`;
      case 'null':
        return `(${this.column(part.column)} IS NULL)`;
      case 'in': {
        const { column, values } = part;
        // A list of one value becomes an equality, because only then can an index on (column, id) give the order too.
        if (values.length === 1 && values[0] !== undefined)
          return this.condition({ kind: 'compare', column, operator: 'eq', value: values[0] });
        return `(${this.column(column)} = ANY(${this.bind(values, `${typeOf(this.relation, column)}[]`)}))`;
      }
      case 'compare':
        return `(${this.comparison(part, () => this.bind(part.value, typeOf(this.relation, part.column)))})`;
    }
  }

  orderBy(order: Order[]): string {
    const term = ({ column, descending, nullsFirst }: Order) =>
      `${this.sortKey(column)} ${descending ? 'DESC' : 'ASC'} NULLS ${nullsFirst ? 'FIRST' : 'LAST'}`;
    return order.length > 0 ? `ORDER BY ${withoutTies(order).map(term).join(', ')}` : '';
  }

  distinctOn(columns: string[]): string {
    return columns.length > 0 ? `DISTINCT ON (${columns.map((column) => this.sortKey(column)).join(', ')})` : '';
  }

  /** A message's text is ordered by its bytes, so that two databases with different locales agree. */
  private sortKey(column: string): string {
    const isText = this.relation === 'message_view' && typeOf(this.relation, column) === 'text';
    return this.column(column) + (isText ? ' COLLATE "C"' : '');
  }

  /**
   * Reads columns in the forms that `IndexReader` promises. If the rows' message bodies total over `maxBodyBytes`, each
   * row has `too_large` in place of its body.
   */
  list(columns: string[], maxBodyBytes?: number): string {
    const item = (column: string) => {
      if (column !== BODY || maxBodyBytes === undefined) return `${this.read(column)} AS ${column}`;
      // Measuring the bodies is cheap, because PostgreSQL knows a stored value's length without reading it.
      const tooLarge = `sum(octet_length(v.${BODY})) OVER () > ${this.bind(maxBodyBytes, 'bigint')}`;
      return `${tooLarge} AS too_large, CASE WHEN NOT ${tooLarge} THEN ${this.read(BODY)} END AS ${BODY}`;
    };
    return columns.map(item).join(', ');
  }

  private read(column: string): string {
    const [type, value] = [typeOf(this.relation, column), this.column(column)];
    if (type === 'int' || type === 'boolean') return value;
    if (type === 'bytea') return `chr(92) || 'x' || encode(${value}, 'hex')`;
    return type === 'timestamp' ? `to_json(${value}) #>> '{}'` : `${value}::text`;
  }
}
