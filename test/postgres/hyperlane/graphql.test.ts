import Fastify from 'fastify';
import { buildClientSchema, getIntrospectionQuery, printSchema } from 'graphql';
import pg from 'pg';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { ReadShare } from '../../../src/application/read-share.js';
import { Database } from '../../../src/infrastructure/postgres/database.js';
import { PgIndexReader } from '../../../src/infrastructure/postgres/hyperlane/pg-index-reader.js';
import { systemClock } from '../../../src/infrastructure/system-clock.js';
import { serveGraphql } from '../../../src/interfaces/graphql/route.js';
import { schemaSdl } from '../../../src/interfaces/graphql/schema.js';
import { createDatabase, silentLog, sql } from '../../support/database.js';

const SQL_TEXT = `x'); DROP TABLE hyperlane.domain; --"{,}\\`;
const server = Fastify();
const logged = [];
let url, database;

beforeAll(async () => {
  url = await createDatabase();
  database = await Database.connect({ url, entities: [], lockTimeoutMs: 10_000, log: silentLog });
  await database.migrate();
  await database.manager.query(
    `INSERT INTO hyperlane.domain (id, name, native_token, chain_id, is_test_net, time_created) VALUES
       (1, 'one', 'ETH', 9007199254740991, false, '2024-01-01 10:00'),
       (2, 'Two', 'ETH', 9007199254740993, true, '2024-01-01 12:00'),
       (3, $1, 'SOL', NULL, false, '2024-01-01 14:00:00.25')`,
    [SQL_TEXT],
  );
  await serveGraphql(server, new PgIndexReader(database), new ReadShare(systemClock, null), {
    ...silentLog,
    error: (_fields, line) => logged.push(line),
  });
});
afterAll(() => Promise.all([server.close(), database.close()]));

const post = (payload, type = 'application/json') =>
  server.inject({ method: 'POST', url: '/v1/graphql', payload, headers: { 'content-type': type } });
const ask = async (query, variables?) => (await post({ query, variables })).json();
const refusal = async (query, variables?) => (await ask(query, variables)).errors?.[0].message;
async function ids(args, declared = '$unused: Int', variables = {}) {
  const { data, errors } = await ask(`query (${declared}) { domain(${args}) { id } }`, variables);
  return errors ?? data.domain.map(({ id }) => id);
}
const times = (count, item) => Array.from({ length: count }, (_, n) => item.replace('#', n)).join(' ');

describe("Hasura's dialect", () => {
  test.for([
    ['id: { _eq: 2 }', [2]],
    ['id: { _neq: 2 }', [1, 3]],
    ['id: { _gt: 1, _lt: 3 }', [2]],
    ['id: { _gte: 2, _lte: 2 }', [2]],
    ['id: { _in: [1, 3] }', [1, 3]],
    ['id: { _in: [] }', []],
    ['id: { _nin: [1, 3] }', [2]],
    ['chain_id: { _nin: [] }', [1, 2, 3]],
    ['chain_id: { _is_null: true }', [3]],
    ['chain_id: { _is_null: false }', [1, 2]],
    ['chain_id: { _eq: 9007199254740993 }', [2]],
    ['chain_id: { _eq: "9007199254740992" }', []],
    ['name: { _like: "t%" }', []],
    ['name: { _ilike: "t%" }', [2]],
    ['name: { _nlike: "t%", _nilike: "O%" }', [2, 3]],
    ['time_created: { _eq: "2024-01-01T14:00:00+02:00" }', [2]],
    ['time_created: { _eq: "2024-01-01T14:00:00.250Z" }', [3]],
    ['_or: [{ id: { _eq: 1 } }, { is_test_net: { _eq: true } }], id: { _gt: 1 }', [2]],
    ['_not: { _and: [{ id: { _gt: 1 } }, { native_token: { _eq: "ETH" } }] }', [1, 3]],
    ['_and: []', [1, 2, 3]],
    ['_or: []', []],
  ])('where: { %s }', async ([where, expected]) => {
    expect(await ids(`where: { ${where} }, order_by: { id: asc }`)).toEqual(expected);
  });

  test.for([
    ['order_by: { chain_id: desc }', [3, 2, 1]],
    ['order_by: { chain_id: desc_nulls_last }', [2, 1, 3]],
    ['order_by: { chain_id: asc_nulls_first }', [3, 1, 2]],
    ['order_by: [{ native_token: asc }, { id: desc }]', [2, 1, 3]],
    ['order_by: { id: desc }, limit: 1, offset: 1', [2]],
    ['distinct_on: native_token, order_by: [{ native_token: desc }, { chain_id: asc }]', [3, 1]],
    ['limit: 0', []],
  ])('%s', async ([args, expected]) => {
    expect(await ids(args)).toEqual(expected);
  });

  test('a condition whose variable is not supplied is left out', async () => {
    const args = 'where: { id: { _eq: $id, _gt: 1 } }, order_by: { id: asc }';
    expect(await ids(args, '$id: Int')).toEqual([2, 3]);
    expect(await ids(args, '$id: Int', { id: 3 })).toEqual([3]);
  });

  test('fragments and aliases find their columns, and a bigint keeps every digit', async () => {
    const query = `query ($id: Int!) { ...root } fragment chain on domain { chain: chain_id }
      fragment root on query_root {
        safe: domain_by_pk(id: $id) { ...chain } unsafe: domain_by_pk(id: 2) { ... on domain { chain_id } }
        bare: domain_by_pk(id: 3) { __typename } none: domain_by_pk(id: 4) { id } }`;
    expect((await ask(query, { id: 1 })).data).toEqual({
      safe: { chain: 9007199254740991 },
      unsafe: { chain_id: '9007199254740993' },
      bare: { __typename: 'domain' },
      none: null,
    });
  });

  test('introspection gives the published schema', async () => {
    expect(printSchema(buildClientSchema((await ask(getIntrospectionQuery())).data))).toBe(schemaSdl());
  });

  test('SQL in a value stays text', async () => {
    for (const condition of ['_eq: $name', '_in: [$name, "other"]']) {
      expect(await ids(`where: { name: { ${condition} } }`, '$name: String!', { name: SQL_TEXT })).toEqual([3]);
      expect(await ids(`where: { name: { ${condition} } }`, '$name: String!', { name: "' OR ''='" })).toEqual([]);
    }
  });
});

describe('a refusal names its cause', () => {
  const where = (filter) => `{ message_view(where: { ${filter} }) { id } }`;
  test.for([
    [where('sender: { _eq: "0x12" }'), 'Invalid bytea'],
    [where('send_occurred_at: { _gt: "2024-02-30T00:00:00Z" }'), 'Invalid timestamp'],
    [where('id: { _eq: 9223372036854775808 }'), 'Invalid bigint'],
    [where('total_payment: { _eq: "1; SELECT 1" }'), 'Invalid numeric'],
    [where('delivery_latency: { _gt: "3 fortnights" }'), 'A value is malformed or out of range'],
    [where('origin_domain: { _eq: "\\u0000" }'), 'A value is malformed or out of range'],
    [where('sender: { _eq: null }'), '_eq is null'],
    ['{ domain(limit: -1) { id } }', 'limit is negative'],
    ['{ domain(distinct_on: name, order_by: { id: asc }) { id } }', 'order_by must begin with'],
    ['{ message_view(confirmations: -1) { id } }', 'confirmations is negative'],
    ['{ message_view(confirmations: 1001) { id } }', 'limit of 1000 confirmations'],
    ['{ domain(cursor: { initial_value: {} }) { id } }', 'exactly one column'],
    ['{ domain(cursor: { initial_value: { id: null } }) { id } }', 'exactly one column'],
    ['{ domain(cursor: { initial_value: { id: 1, name: "a" } }) { id } }', 'exactly one column'],
    ['{ domain(cursor: { initial_value: { id: 1 } }, order_by: { id: desc }) { id } }', "in the cursor's direction"],
    ['{ domain { secret } }', 'Cannot query field "secret"'],
    ['{ domain { ...a } } fragment a on domain { ...a }', 'spreads itself'],
    ['{ domain { id } } fragment a on domain { id }', 'unused'],
    ['mutation { domain { id } }', 'Only queries'],
    ['{ domain {', 'Syntax Error'],
    ['query a { __typename } query b { __typename }', 'Must provide operation name'],
  ])('%s', async ([query, cause]) => {
    expect(await refusal(query)).toContain(cause);
  });

  test('a number that JSON has rounded', async () => {
    const query = 'query ($id: bigint) { domain(where: { chain_id: { _eq: $id } }) { id } }';
    expect(await refusal(query, { id: 2 ** 53 })).toContain('as a string if it is past 2^53');
  });

  test('a body that is no query', async () => {
    for (const [body, type, status] of [['[]'], ['{'], ['{"query":1}'], ['x', 'text/csv', 415]]) {
      const response = await post(body, type);
      expect(response.statusCode).toBe(status ?? 400);
      expect(response.json().errors).toMatchObject([{ extensions: { code: 'bad-request' } }]);
    }
  });

  test("but the database's own words go only to the log, and only when a broken column is selected", async () => {
    await sql(url, 'ALTER VIEW hyperlane.message_view RENAME nonce TO gone');
    onTestFinished(() => sql(url, 'ALTER VIEW hyperlane.message_view RENAME gone TO nonce'));
    expect(await ask('{ message_view { id } }')).toEqual({ data: { message_view: [] } });
    expect((await ask('{ message_view { nonce } }')).errors).toEqual([
      { message: 'Internal server error', path: ['message_view'], extensions: { code: 'unexpected' } },
    ]);
    expect(logged).toEqual([expect.stringContaining('v.nonce does not exist')]);
  });
});

describe('limits', () => {
  const filtered = (filter) => `{ domain(where: ${filter}) { id } }`;
  const nested = (count, open, inner, close) => open.repeat(count) + inner + close.repeat(count);
  const deepValue = (count) => JSON.parse(nested(count, '[', '', ']'));
  test.for([
    [500, 'rows', (n) => [`{ domain(limit: ${n}) { id } }`]],
    [5000, 'for offset', (n) => [`{ domain(offset: ${n}) { id } }`]],
    [10, 'root fields', (n) => [`{ ${times(n, 'q#: domain { id }')} }`]],
    [16, 'aliases', (n) => [`{ domain { ${times(n, 'a#: id')} } }`]],
    [128, 'characters in an alias', (n) => [`{ domain { ${'a'.repeat(n)}: id } }`]],
    [600, 'fields', (n) => [`{ domain { ${times(n - 1, 'id')} } }`]],
    [16, 'levels of fields', (n) => [`{ __type(name: "domain") { ${nested(n - 2, 'ofType {', 'name', '}')} } }`]],
    [8, 'levels of _and, _or and _not', (n) => [filtered(nested(n, '{ _not:', '{}', '}'))]],
    [100, 'predicates', (n) => [filtered(`{ _or: [${times(n, '{ id: { _eq: # } }')}] }`)]],
    [100, 'predicates', (n) => [filtered(`{ _or: [${times(n, '{}')}] }`)]],
    [1000, 'items in a list', (n) => [filtered(`{ id: { _in: [${times(n, '#')}] } }`)]],
    [32, 'nested brackets', (n) => [nested(n - 1, '{ ...', '{ __typename }', '}')]],
    [32, 'nested brackets', (n) => ['{ __typename }', { unused: deepValue(n) }]],
    [10_000, 'tokens', (n) => [`query ($unused: [Int] = [${times(n - 15, '0')}]) { __typename }`]],
    [
      131_072,
      'bytes of values in a filter',
      (n) => [
        `query ($a: String!, $b: String!) ${filtered('{ name: { _in: [$a, $a, $b] } }')}`,
        { a: 'a'.repeat(60_000), b: 'b'.repeat(n - 120_000) },
      ],
    ],
  ])('%i %s', async ([limit, what, request]) => {
    expect(await refusal(...request(limit))).toBeUndefined();
    expect(await refusal(...request(limit + 1))).toBe(`Over the limit of ${limit} ${what}`);
  });

  test('131072 bytes of body', async () => {
    const padded = (bytes) => post('{"query":"{ __typename }"}'.padEnd(bytes));
    expect((await padded(131_072)).statusCode).toBe(200);
    const response = await padded(131_073);
    expect([response.statusCode, response.json().errors[0].message]).toEqual([
      413,
      'Request body is over 131072 bytes',
    ]);
  });

  test('stuck queries hold four connections until their time is up, and the rest are turned away', async () => {
    const blocker = await new pg.Client(url).connect();
    onTestFinished(() => blocker.end());
    await blocker.query('BEGIN; LOCK hyperlane.domain');
    const causes = await Promise.all(Array.from({ length: 20 }, () => refusal('{ domain { id } }')));
    expect(causes.sort()).toEqual([
      ...Array(4).fill('The query ran for over 3000 ms'),
      ...Array(16).fill('Too many queries are waiting: try again'),
    ]);
    await blocker.query('ROLLBACK');
    expect(await ids('where: { id: { _eq: 1 } }')).toEqual([1]);
  });
});
