import { once } from 'node:events';
import { request } from 'node:http';
import Fastify from 'fastify';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { fillMessages } from '../../../bench/hyperlane/fill-messages.js';
import { ReadShare } from '../../../src/application/read-share.js';
import { Database } from '../../../src/infrastructure/postgres/database.js';
import { PgIndexReader } from '../../../src/infrastructure/postgres/hyperlane/pg-index-reader.js';
import { systemClock } from '../../../src/infrastructure/system-clock.js';
import { serveGraphql } from '../../../src/interfaces/graphql/route.js';
import { createDatabase, silentLog } from '../../support/database.js';
import { DETAIL_COLUMNS } from '../../support/hyperlane-consumers.js';
import pg from 'pg';

const TOO_LARGE = 'Over the limit of 16777216 bytes in a reply: ask for fewer rows or fields';
const server = Fastify({ forceCloseConnections: true });
let database, url, fetchedBytes;

beforeAll(async () => {
  const databaseUrl = await createDatabase();
  database = await Database.connect({ url: databaseUrl, entities: [], lockTimeoutMs: 10_000, log: silentLog });
  await database.migrate();
  const client = await new pg.Client(databaseUrl).connect();
  await fillMessages(client, 1000).finally(() => client.end());
  await database.manager.query(
    `UPDATE hyperlane.message_current SET message_body = repeat('b', 65536)::bytea WHERE nonce <= 500`,
  );
  const reader = new PgIndexReader(database);
  async function select(...args) {
    const rows = await reader.select(...args);
    for (const row of rows ?? []) fetchedBytes += row.message_body?.length ?? 0;
    return rows;
  }
  await serveGraphql(server, { select }, new ReadShare(systemClock, null), silentLog);
  url = `${await server.listen({ host: '127.0.0.1', port: 0 })}/v1/graphql`;
});
afterAll(() => Promise.all([server.close(), database.close()]));

const POST = { method: 'POST', headers: { 'content-type': 'application/json' } };
const ask = async (query) => (await fetch(url, { ...POST, body: JSON.stringify({ query }) })).json();
const refusal = async (query) => (await ask(query)).errors?.[0].message;
const times = (count, item) => Array.from({ length: count }, (_, n) => item.replace('#', n)).join(' ');
/** The oldest rows, each of whose bodies is 128 KiB in a reply. */
const large = (limit, fields = 'message_body') => `message_view(order_by: { id: asc }, limit: ${limit}) { ${fields} }`;

test('a reply just under the limit is served, and one more row is refused', async () => {
  expect((await ask(`{ ${large(127)} }`)).data.message_view).toHaveLength(127);
  expect(await ask(`{ ${large(128)} }`)).toMatchObject({
    data: null,
    errors: [{ message: TOO_LARGE, extensions: { code: 'validation-failed' } }],
  });
});

test.for([
  ['rows', `{ ${large(500)} }`],
  ['aliases', `{ ${large(40, times(4, 'a#: message_body'))} }`],
  [
    'fragments',
    `{ ${large(50, '...f ... { b: message_body }')} } fragment f on message_view { message_body a: message_body }`,
  ],
  ['a root field that is written twice', `{ ${large(100, 'a: message_body')} ${large(100, 'b: message_body')} }`],
])('bodies that are too many through %s are never fetched', async ([, query]) => {
  fetchedBytes = 0;
  expect(await refusal(query)).toBe(TOO_LARGE);
  expect(fetchedBytes).toBe(0);
});

test('root fields share the limit', async () => {
  expect(await refusal(`{ a: ${large(64)} b: ${large(63)} }`)).toBeUndefined();
  expect(await refusal(`{ a: ${large(64)} b: ${large(64)} }`)).toBe(TOO_LARGE);
});

test("the Explorer's widest page fits seven times over", async () => {
  const { data } = await ask(`{ ${times(7, `q#: message_view(order_by: { id: desc }) { ${DETAIL_COLUMNS} }`)} }`);
  expect(Object.values(data).flat()).toHaveLength(3500);
});

test('introspection counts too', async () => {
  const introspection = `__schema { types { inputFields { type { inputFields { ${'a'.repeat(128)}: name ${'b'.repeat(128)}: name } } } } }`;
  expect(await refusal(`{ ${introspection} }`)).toBeUndefined();
  expect(await refusal(`{ ${introspection} ${large(127)} }`)).toBe(TOO_LARGE);
});

test('clients that do not read their replies hold 32 MiB for 30 s, and small replies still pass', async () => {
  const timers = vi.spyOn(globalThis, 'setTimeout');
  onTestFinished(() => timers.mockRestore());
  const unread = [];
  for (let n = 0; n < 2; n++) {
    const [response] = await once(request(url, POST).end(JSON.stringify({ query: `{ ${large(127)} }` })), 'response');
    unread.push(response);
  }
  const deadlines = timers.mock.calls.filter(([, ms]) => ms === 30_000).map(([onDeadline]) => onDeadline);
  expect(await refusal(`{ ${large(8)} }`)).toBe('Too many large replies are being sent: try again');
  expect(await refusal(`{ ${large(7)} }`)).toBeUndefined();

  for (const onDeadline of deadlines) onDeadline();
  for (const response of unread) await expect(response.toArray()).rejects.toThrow('aborted');
  expect(await refusal(`{ ${large(127)} }`)).toBeUndefined();
});
