import fc from 'fast-check';
import Fastify from 'fastify';
import { afterAll, beforeAll, expect } from 'vitest';
import { z } from 'zod';
import { ReadShare } from '../../src/application/read-share.js';
import { Database } from '../../src/infrastructure/postgres/database.js';
import { PgIndexReader } from '../../src/infrastructure/postgres/hyperlane/pg-index-reader.js';
import { systemClock } from '../../src/infrastructure/system-clock.js';
import { serveGraphql } from '../../src/interfaces/graphql/route.js';
import { relayRequest } from '../../src/interfaces/http/cctp/schemas.js';
import { paging } from '../../src/interfaces/http/schemas.js';
import { word } from '../domain/cctp/builders.js';
import { createDatabase, silentLog } from '../support/database.js';
import { damaged, damagedJson, fuzz } from './support.js';

const REFUSALS = ['Invalid sourceDomain', 'Invalid txHash format', 'Request body must be a JSON object'];

fuzz(
  'a POST body is a burn, or gets one of three refusals',
  damagedJson({ sourceDomain: 6, txHash: word(0xabc) }, [0, 5, 25, '6', word(1).toUpperCase()]),
  ['burn', ...REFUSALS],
  (body) => {
    const { data, error } = relayRequest.safeParse(body);
    if (data) expect(data).toEqual({ sourceDomain: body.sourceDomain, txHash: body.txHash.toLowerCase() });
    else expect(REFUSALS).toContain(error.issues[0].message);
    return data ? 'burn' : error.issues[0].message;
  },
);

const page = z.object(paging);
const parameter = damaged(['1', '200', '9'.repeat(18)], ['9', 'e3', '.0']);

fuzz(
  "a page's cursor fits a bigint, and its limit is 1 to 200",
  fc.record({ cursor: fc.oneof(parameter, fc.array(parameter)), limit: parameter }, { requiredKeys: [] }),
  ['read', 'refused'],
  (query) => {
    const { data, error } = page.safeParse(query);
    if (error) expect(error.issues[0].message).toMatch(/^Invalid (cursor|limit): expected/);
    else expect([BigInt(data.cursor ?? 0) < 2n ** 63n, data.limit >= 1, data.limit <= 200]).not.toContain(false);
    return error ? 'refused' : 'read';
  },
);

const DATABASE_SHARE = 0.1;
const server = Fastify();
const logged = [];
let database;

beforeAll(async () => {
  database = await Database.connect({
    url: await createDatabase(),
    entities: [],
    lockTimeoutMs: 10_000,
    log: silentLog,
  });
  await database.migrate();
  await database.manager.query(`INSERT INTO hyperlane.domain (id, name, native_token, is_test_net)
    SELECT id, 'chain' || id, 'ETH', false FROM generate_series(1, 5) id`);
  await serveGraphql(server, new PgIndexReader(database), new ReadShare(systemClock, null), {
    ...silentLog,
    error: (_fields, line) => logged.push(line),
  });
});
afterAll(() => Promise.all([server.close(), database.close()]));

/** The answer, which must not be a fault of ours. */
async function ask(query, variables) {
  const response = await server.inject({ method: 'POST', url: '/v1/graphql', payload: { query, variables } });
  expect(logged.splice(0)).toEqual([]);
  return response.json();
}

const id = fc.integer({ min: 0, max: 6 });
/** A filter, and what it means. */
const { filter } = fc.letrec((tie) => ({
  filter: fc.oneof(
    { maxDepth: 3 },
    id.map((n) => [{ id: { _gte: n } }, (row) => row >= n]),
    id.map((n) => [{ name: { _neq: `chain${n}` } }, (row) => row !== n]),
    fc.array(id).map((list) => [{ id: { _in: list } }, (row) => list.includes(row)]),
    fc.array(id).map((list) => [{ id: { _nin: list } }, (row) => !list.includes(row)]),
    tie('filter').map(([where, holds]) => [{ _not: where }, (row) => !holds(row)]),
    fc
      .tuple(fc.constantFrom(['_and', 'every'], ['_or', 'some']), fc.array(tie('filter'), { maxLength: 3 }))
      .map(([[key, method], parts]) => [
        { [key]: parts.map(([where]) => where) },
        (row) => parts[method](([, holds]) => holds(row)),
      ]),
  ),
}));

fuzz(
  'a where clause selects the rows that it means',
  filter,
  ['none', 'some'],
  async ([where, holds]) => {
    const query = 'query ($where: domain_bool_exp) { domain(where: $where, order_by: { id: asc }) { id } }';
    const rows = [1, 2, 3, 4, 5].filter(holds).map((row) => ({ id: row }));
    expect(await ask(query, { where })).toEqual({ data: { domain: rows } });
    return rows.length > 0 ? 'some' : 'none';
  },
  DATABASE_SHARE,
);

const QUERY = `query ($where: message_view_bool_exp) { page: message_view(where: $where, limit: 5, order_by: { id: desc })
  { ...row } } fragment row on message_view { id msg_id }`;
const TIMES = ['2024-02-29T10:00:00.5+02:00', '0000-01-01', '0001-01-01T00:00+23:59', '9999-12-31T24:00-23:59'];
const comparison = fc
  .tuple(
    fc.constantFrom(
      ['id', ['1', '-9223372036854775808']],
      ['sender', ['\\xabcd', '\\x']],
      ['send_occurred_at', TIMES],
      ['delivery_latency', ['00:00:32', '2 days', '99999999999 years']],
      ['total_payment', ['1.5', '9'.repeat(100)]],
      ['origin_domain', ['base', '%\\']],
    ),
    fc.constantFrom('_eq', '_gt', '_lte', '_in', '_like'),
  )
  .chain(([[column, samples], operator]) => damaged(samples).map((value) => ({ [column]: { [operator]: value } })));
const WHERE = {
  _or: [{ sender: { _in: ['\\xab'] } }, { _not: { is_delivered: { _is_null: true } } }],
  nonce: { _gt: 1 },
};

fuzz(
  'any query and variables get rows or a refusal',
  fc.oneof(
    fc.tuple(damaged([QUERY], ['...row', '@skip(if: true)', '(', ')', 'null', '__typename']), fc.constant(WHERE)),
    fc.tuple(fc.constant(QUERY), fc.oneof(comparison, damagedJson(WHERE))),
  ),
  ['rows', 'refused'],
  async ([query, where]) => {
    const { errors = [] } = await ask(query, { where });
    for (const { extensions } of errors) expect(['validation-failed', 'bad-request']).toContain(extensions.code);
    return errors.length > 0 ? 'refused' : 'rows';
  },
  DATABASE_SHARE,
);
