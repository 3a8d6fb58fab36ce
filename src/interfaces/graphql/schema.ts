import {
  DirectiveLocation,
  GraphQLBoolean,
  GraphQLDirective,
  GraphQLEnumType,
  GraphQLError,
  type GraphQLFieldConfig,
  GraphQLInputObjectType,
  GraphQLInt,
  GraphQLList,
  GraphQLNonNull,
  type GraphQLNullableType,
  GraphQLObjectType,
  type GraphQLResolveInfo,
  GraphQLScalarType,
  GraphQLSchema,
  GraphQLString,
  Kind,
  printSchema,
  specifiedDirectives,
} from 'graphql';
import {
  columnsOf,
  type ColumnType,
  COMPARISONS,
  PATTERNS,
  type Relation,
  type Row,
  type Selection,
} from '../../application/hyperlane/index-reader.js';
import { LIMITS } from './limits.js';
import { type Direction, type Fields, fieldsOf, type ListArguments, selectionOf } from './selection.js';

interface ScalarForm {
  description: string;
  expected: string;
  /** Returns the value in the form that the `IndexReader` takes, or null if the text is not valid for this scalar. */
  read(text: string): string | null;
  isNumber?: true;
}

function scalar(name: string, form: ScalarForm): GraphQLScalarType {
  const parse = (input: unknown) => {
    const value = typeof input === 'string' ? form.read(input) : null;
    if (value === null) throw new GraphQLError(`Invalid ${name}: expected ${form.expected}`);
    return value;
  };
  // JSON.parse has already rounded a number past 2^53, and to compare with it would give wrong rows.
  const isExact = (input: unknown) => typeof input === 'number' && Math.abs(input) <= Number.MAX_SAFE_INTEGER;
  return new GraphQLScalarType({
    name,
    description: form.description,
    serialize: (text) => (form.isNumber && Number.isSafeInteger(Number(text)) ? Number(text) : text),
    parseValue: (input) => parse(form.isNumber && isExact(input) ? String(input) : input),
    parseLiteral: (node) => {
      const isNumber = node.kind === Kind.INT || node.kind === Kind.FLOAT;
      return parse(node.kind === Kind.STRING || (isNumber && form.isNumber) ? node.value : null);
    },
  });
}

const matching = (pattern: RegExp) => (text: string) => (pattern.test(text) ? text : null);

const TIMESTAMP = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d)?(\.\d{1,9})?(Z|[+-]\d\d:\d\d)?)?$/;

/** Converts a timestamp to UTC, because PostgreSQL would ignore its zone offset. */
function readTimestamp(text: string): string | null {
  const [, day, minute = '00:00', second = ':00', fraction = '', zone = 'Z'] = TIMESTAMP.exec(text) ?? [];
  if (day === undefined) return null;
  const time = new Date(`${day}T${minute}${second}${zone}`);
  // The day is compared with its parsed form, because `Date` takes 30 February for a day in March.
  if (Number.isNaN(time.getTime()) || !new Date(day).toISOString().startsWith(day)) return null;
  return time.toISOString().replace('.000Z', fraction);
}

const NUMBERS = 'A JSON number up to 2^53 - 1, and a decimal string beyond.';

const SCALARS: Record<ColumnType, GraphQLScalarType> = {
  int: GraphQLInt,
  boolean: GraphQLBoolean,
  text: GraphQLString,
  bigint: scalar('bigint', {
    description: `A signed 64-bit integer. ${NUMBERS}`,
    expected: 'a signed 64-bit integer, as a string if it is past 2^53',
    read: (text) => (/^-?\d{1,19}$/.test(text) && BigInt.asIntN(64, BigInt(text)) === BigInt(text) ? text : null),
    isNumber: true,
  }),
  numeric: scalar('numeric', {
    description: `An amount. ${NUMBERS}`,
    expected: 'a decimal number, as a string if it is past 2^53',
    read: matching(/^-?\d{1,100}(\.\d{1,100})?$/),
    isNumber: true,
  }),
  bytea: scalar('bytea', {
    description: 'Bytes: a backslash, x, and hex digits.',
    expected: '\\x and pairs of hex digits',
    read: (text) => (text.length % 2 === 0 && /^\\x[0-9a-fA-F]*$/.test(text) ? text : null),
  }),
  timestamp: scalar('timestamp', {
    description: 'A time in UTC, such as 2022-08-28T17:30:15. An input may end in Z or an offset.',
    expected: 'an ISO 8601 time such as 2022-08-28T17:30:15Z',
    read: readTimestamp,
  }),
  interval: scalar('interval', {
    description: 'A length of time as PostgreSQL writes it, such as 00:00:32 or 2 days 01:00:00.',
    expected: 'a length of time such as 00:00:32 or 2 days',
    read: matching(/^(?=.*\d)[\w .:+-]{1,64}$/),
  }),
};

export interface Context {
  select(selection: Selection, fields: Fields): Promise<Row[]>;
}

function read(relation: Relation, args: ListArguments, context: Context, info: GraphQLResolveInfo): Promise<Row[]> {
  const fields = fieldsOf(info);
  return context.select(selectionOf(relation, args, fields), fields);
}

const listOf = <Type extends GraphQLNullableType>(type: Type) => new GraphQLList(new GraphQLNonNull(type));

const mapValues = <Key extends string, From, To>(record: Record<Key, From>, map: (value: From, key: Key) => To) =>
  Object.fromEntries((Object.keys(record) as Key[]).map((key) => [key, map(record[key], key)])) as Record<Key, To>;

const DIRECTIONS: Record<string, Direction> = {
  asc: { descending: false, nullsFirst: false },
  asc_nulls_first: { descending: false, nullsFirst: true },
  asc_nulls_last: { descending: false, nullsFirst: false },
  desc: { descending: true, nullsFirst: true },
  desc_nulls_first: { descending: true, nullsFirst: true },
  desc_nulls_last: { descending: true, nullsFirst: false },
};
const direction = new GraphQLEnumType({ name: 'order_by', values: mapValues(DIRECTIONS, (value) => ({ value })) });

const cursorOrdering = new GraphQLEnumType({
  name: 'cursor_ordering',
  values: { ASC: { value: DIRECTIONS.asc }, DESC: { value: DIRECTIONS.desc } },
});

const comparisons = mapValues(SCALARS, (type, column: ColumnType) => {
  const operators = [...COMPARISONS, ...(column === 'text' ? PATTERNS : [])];
  return new GraphQLInputObjectType({
    name: `${type.name}_comparison_exp`,
    fields: {
      ...Object.fromEntries(operators.map((operator) => [`_${operator}`, { type }])),
      _in: { type: listOf(type) },
      _nin: { type: listOf(type) },
      _is_null: { type: GraphQLBoolean },
    },
  });
});

const rowOf = (name: Relation) =>
  new GraphQLObjectType({ name, fields: mapValues(columnsOf(name), (type) => ({ type: SCALARS[type] })) });

function listField(relation: Relation, row: GraphQLObjectType): GraphQLFieldConfig<unknown, Context, ListArguments> {
  const columns = columnsOf(relation);
  const where: GraphQLInputObjectType = new GraphQLInputObjectType({
    name: `${relation}_bool_exp`,
    fields: () => ({
      _and: { type: listOf(where) },
      _or: { type: listOf(where) },
      _not: { type: where },
      ...mapValues(columns, (type) => ({ type: comparisons[type] })),
    }),
  });
  const order = new GraphQLInputObjectType({
    name: `${relation}_order_by`,
    fields: mapValues(columns, () => ({ type: direction })),
  });
  const column = new GraphQLEnumType({ name: `${relation}_select_column`, values: mapValues(columns, () => ({})) });
  const start = new GraphQLInputObjectType({
    name: `${relation}_stream_cursor_value_input`,
    fields: mapValues(columns, (type) => ({ type: SCALARS[type] })),
  });
  const cursor = new GraphQLInputObjectType({
    name: `${relation}_stream_cursor_input`,
    fields: { initial_value: { type: new GraphQLNonNull(start) }, ordering: { type: cursorOrdering } },
  });
  const confirmations = {
    type: GraphQLInt,
    description: `Counts only events with this many blocks on top, from 0, the default, to ${LIMITS.confirmations}.`,
  };
  return {
    type: new GraphQLNonNull(listOf(row)),
    args: {
      where: { type: where },
      order_by: { type: listOf(order) },
      distinct_on: { type: listOf(column) },
      limit: { type: GraphQLInt, description: `At most ${LIMITS.rows}, which is also the default.` },
      offset: { type: GraphQLInt, description: `At most ${LIMITS.offset}.` },
      cursor: { type: new GraphQLList(cursor), description: 'Gives the rows strictly after a value of one column.' },
      ...(relation === 'message_view' && { confirmations }),
    },
    resolve: (_root, args, context, info) => read(relation, args, context, info),
  };
}

const domain = rowOf('domain');

const domainByKey: GraphQLFieldConfig<unknown, Context, { id: number }> = {
  type: domain,
  args: { id: { type: new GraphQLNonNull(GraphQLInt) } },
  resolve: async (_root, { id }, context, info) =>
    (await read('domain', { where: { id: { _eq: id } } }, context, info))[0],
};

const cached = new GraphQLDirective({
  name: 'cached',
  description: 'Accepted and ignored: every answer is read from the database.',
  locations: [DirectiveLocation.QUERY],
  args: { ttl: { type: GraphQLInt }, refresh: { type: GraphQLBoolean } },
});

/** Types are named as Hasura names them, because clients declare their variables with those names. */
export const schema = new GraphQLSchema({
  query: new GraphQLObjectType<unknown, Context>({
    name: 'query_root',
    fields: {
      message_view: listField('message_view', rowOf('message_view')),
      domain: listField('domain', domain),
      domain_by_pk: domainByKey,
      chain_head: listField('chain_head', rowOf('chain_head')),
    },
  }),
  directives: [...specifiedDirectives, cached],
});

export const schemaSdl = (): string => printSchema(schema);
