import { GraphQLBoolean, GraphQLError, GraphQLInt, GraphQLScalarType, GraphQLString, Kind } from 'graphql';
import type { ColumnType } from '../../application/hyperlane/relations.js';

interface Form {
  description: string;
  expected: string;
  /** The value as the reader takes it, or null if it is not of this form. */
  read(text: string): string | null;
  isNumber?: true;
}

function scalar(name: string, form: Form): GraphQLScalarType {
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

/** PostgreSQL would ignore an offset, so it is applied here. */
function readTimestamp(text: string): string | null {
  const [, day, minute = '00:00', second = ':00', fraction = '', zone = 'Z'] = TIMESTAMP.exec(text) ?? [];
  if (day === undefined) return null;
  const time = new Date(`${day}T${minute}${second}${zone}`);
  // Date takes 30 February for a day in March.
  if (Number.isNaN(time.getTime()) || !new Date(day).toISOString().startsWith(day)) return null;
  return time.toISOString().replace('.000Z', fraction);
}

const NUMBERS = 'A JSON number up to 2^53 - 1, and a decimal string beyond.';

export const SCALARS: Record<ColumnType, GraphQLScalarType> = {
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
