import {
  DirectiveLocation,
  GraphQLBoolean,
  GraphQLDirective,
  GraphQLEnumType,
  GraphQLInputObjectType,
  GraphQLInt,
  GraphQLList,
  GraphQLNonNull,
  GraphQLObjectType,
  GraphQLSchema,
  printSchema,
  specifiedDirectives,
  type GraphQLFieldConfig,
  type GraphQLNullableType,
} from 'graphql';
import { COMPARISONS, PATTERNS, type IndexReader } from '../../application/hyperlane/index-reader.js';
import { columnsOf, type ColumnType, type Relation } from '../../application/hyperlane/relations.js';
import { LIMITS } from './limits.js';
import { SCALARS } from './scalars.js';
import { selectionOf, type Direction, type ListArguments } from './selection.js';

interface Context {
  reader: IndexReader;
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
  return {
    type: new GraphQLNonNull(listOf(row)),
    args: {
      where: { type: where },
      order_by: { type: listOf(order) },
      distinct_on: { type: listOf(column) },
      limit: { type: GraphQLInt, description: `At most ${LIMITS.rows}, which is also the default.` },
      offset: { type: GraphQLInt, description: `At most ${LIMITS.offset}.` },
    },
    resolve: (_root, args, { reader }, info) => reader.select(selectionOf(relation, args, info)),
  };
}

const domain = rowOf('domain');

const domainByKey: GraphQLFieldConfig<unknown, Context, { id: number }> = {
  type: domain,
  args: { id: { type: new GraphQLNonNull(GraphQLInt) } },
  resolve: async (_root, { id }, { reader }, info) =>
    (await reader.select(selectionOf('domain', { where: { id: { _eq: id } } }, info)))[0],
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
    },
  }),
  directives: [...specifiedDirectives, cached],
});

export const schemaSdl = (): string => printSchema(schema);
