import fc from 'fast-check';
import { graphql } from 'graphql';
import pg from 'pg';
import { expect, onTestFinished, test, vi } from 'vitest';
import { CutoverReader } from '../../../src/application/hyperlane/cutover-reader.js';
import { outOfTime } from '../../../src/application/hyperlane/index-reader.js';
import { PgIndexReader } from '../../../src/infrastructure/postgres/hyperlane/pg-index-reader.js';
import { PgScraper } from '../../../src/infrastructure/postgres/hyperlane/pg-scraper.js';
import { schema } from '../../../src/interfaces/graphql/schema.js';
import { openDatabase, silentLog } from '../../support/database.js';
import { createScraperDatabase } from '../../support/scraper.js';

const DOMAINS = [1, 2, 3, -4];
const INSERT_OURS =
  'INSERT INTO hyperlane.message_current SELECT * FROM jsonb_populate_recordset(NULL::hyperlane.message_current, $1)';
const START = 1_700_000_000;
const [OURS, THEIRS] = [1, 2];
const bytes = (n, length) => `\\x${n.toString(16).padStart(2 * length, '0')}`;
const iso = (seconds) => new Date(seconds * 1000).toISOString().slice(0, -1);

/** Each side may lack a message or its delivery. Few seconds hold them all, so that pages end inside one. */
const known = fc.constantFrom('missing', 'sent', 'sent', 'delivered', 'delivered');
const message = fc.record({
  origin: fc.constantFrom(...DOMAINS),
  destination: fc.constantFrom(...DOMAINS),
  second: fc.nat(7),
  /** The scraper's times may have fractions, and its ids follow neither them nor ours. */
  fraction: fc.constantFrom(0, 0, 0.25, 0.5),
  latency: fc.constantFrom(-90_000, -5, 9, 10, 100_000),
  sender: fc.nat(2),
  ours: known,
  theirs: known,
});

const world = fc.record({
  messages: fc.array(message, { minLength: 15, maxLength: 40 }),
  scraperIds: fc.uniqueArray(fc.integer({ min: 1, max: 5_000_000 }), { minLength: 40, maxLength: 40 }),
  cutOver: fc.subarray(DOMAINS),
  filter: fc.record({
    delivered: fc.option(fc.boolean(), { freq: 2 }),
    sender: fc.option(fc.nat(2), { freq: 2 }),
    isDated: fc.boolean(),
  }),
  limit: fc.integer({ min: 2, max: 9 }),
});

/** The number of payments tells which side a row came from. */
function rowOf(message, nonce, side, id) {
  const isDelivered = (side === OURS ? message.ours : message.theirs) === 'delivered';
  const sentAt = START + message.second + (side === OURS ? 0 : message.fraction);
  const address = bytes(message.sender, 20);
  return {
    ...{ id, msg_id: bytes(nonce, 32), nonce, num_payments: side, total_payment: 0, total_gas_amount: 0 },
    ...{
      origin_domain_id: message.origin,
      destination_domain_id: message.destination,
      sender: address,
      recipient: address,
    },
    ...{ origin_mailbox: address, origin_tx_id: id, origin_tx_hash: bytes(nonce, 32), origin_tx_sender: address },
    ...{ send_occurred_at: iso(sentAt), send_scraped_at: iso(sentAt), is_delivered: isDelivered },
    ...(isDelivered && {
      delivery_occurred_at: iso(sentAt + message.latency),
      delivery_latency: justified(message.latency),
    }),
  };
}

const justified = (seconds) => `${Math.trunc(seconds / 86_400)} days ${seconds % 86_400} seconds`;

/** This is the rule as the manual gives it. */
function shownOf(message, nonce, cutOver) {
  const sideOf = (domain) => (cutOver.includes(domain) ? OURS : THEIRS);
  const stateOn = (side) => (side === OURS ? message.ours : message.theirs);
  const [home, away] = [sideOf(message.origin), sideOf(message.destination)];
  if (stateOn(home) === 'missing') return [];
  const side = stateOn(home) === 'sent' && stateOn(away) === 'delivered' ? away : home;
  return { ...message, nonce, side, isDelivered: stateOn(side) === 'delivered' };
}

test('paging through a half cut-over index gives every message exactly once, in order', async () => {
  const [database, theirs] = await Promise.all([openDatabase(), createScraperDatabase()]);
  const scraper = new PgScraper(theirs.url, silentLog);
  onTestFinished(() => scraper.close());
  const index = new PgIndexReader(database);

  async function check({ messages, scraperIds, cutOver, filter, limit }) {
    const rowsOf = (side, key, idOf) =>
      messages.flatMap((one, nonce) => (one[key] === 'missing' ? [] : rowOf(one, nonce, side, idOf(one, nonce))));
    await database.manager.query('DELETE FROM hyperlane.message_current');
    await database.manager.query(INSERT_OURS, [
      JSON.stringify(rowsOf(OURS, 'ours', ({ second }, nonce) => (START + second) * 2 ** 21 + nonce)),
    ]);
    await theirs.replace(
      'message_view',
      rowsOf(THEIRS, 'theirs', (_one, nonce) => scraperIds[nonce]),
    );

    const reader = new CutoverReader(index, scraper, cutOver, { now: () => 0 });
    const where = {
      ...(filter.delivered !== null && { is_delivered: { _eq: filter.delivered } }),
      ...(filter.sender !== null && { sender: { _eq: bytes(filter.sender, 20) } }),
      ...(filter.isDated && { send_occurred_at: { _is_null: false } }),
    };
    async function ask(args) {
      const source = `query ($where: message_view_bool_exp) { message_view(where: $where, ${args}) { id nonce num_payments } }`;
      const contextValue = { select: (selection) => reader.select(selection, 1000) };
      const { data, errors } = await graphql({ schema, source, variableValues: { where }, contextValue });
      expect(errors).toBeUndefined();
      return data.message_view;
    }
    async function walk(argsAfter, seen = []) {
      const page = await ask(`limit: ${limit}, ${argsAfter(seen)}`);
      return page.length < limit ? [...seen, ...page] : walk(argsAfter, [...seen, ...page]);
    }
    const byCursor = (ordering) => (seen) =>
      `order_by: { id: ${ordering.toLowerCase()} }` +
      (seen.length > 0 ? `, cursor: [{ initial_value: { id: ${seen.at(-1).id} }, ordering: ${ordering} }]` : '');

    const expected = messages
      .flatMap((one, nonce) => shownOf(one, nonce, cutOver))
      .filter(
        ({ isDelivered, sender }) =>
          (filter.delivered ?? isDelivered) === isDelivered && (filter.sender ?? sender) === sender,
      );
    function expectAll(rows, keyOf) {
      const found = rows.toSorted((a, b) => a.nonce - b.nonce).map((row) => [row.nonce, row.num_payments]);
      expect(found).toEqual(expected.map(({ nonce, side }) => [nonce, side]));
      const keys = rows.map((row) => keyOf(expected.find(({ nonce }) => nonce === row.nonce)));
      expect(keys).toEqual(keys.toSorted((a, b) => a - b));
    }

    const newestFirst = await walk(byCursor('DESC'));
    expectAll(newestFirst, ({ second }) => -second);
    expect(await walk(byCursor('ASC'))).toEqual(newestFirst.toReversed());
    const byOffset = (order) => walk((seen) => `order_by: ${order}, offset: ${seen.length}`);
    expectAll(await byOffset('{ origin_tx_id: desc }'), ({ second }) => -second);
    expectAll(await byOffset('{ delivery_latency: asc }'), ({ isDelivered, latency }) => (isDelivered ? latency : 1e9));
    const newestOfEach = await ask('distinct_on: [sender], order_by: [{ sender: asc }, { id: desc }]');
    expect(newestOfEach).toEqual(
      [0, 1, 2].flatMap((sender) => newestFirst.find(({ nonce }) => messages[nonce].sender === sender) ?? []),
    );
  }

  await fc.assert(fc.asyncProperty(world, check), {
    seed: 1,
    numRuns: Number(process.env.FUZZ_RUNS ?? 30),
    endOnFailure: true,
  });
});

test('a busy route to a chain that we do not follow still gives its few messages in flight', async () => {
  const [database, theirs] = await Promise.all([openDatabase(), createScraperDatabase()]);
  const scraper = new PgScraper(theirs.url, silentLog);
  onTestFinished(() => scraper.close());
  const [count, inFlight] = [7000, [6990, 5000, 3]];
  const rowsOf = (side) =>
    Array.from({ length: count }, (_, nonce) => {
      const state = { ours: 'sent', theirs: inFlight.includes(nonce) ? 'sent' : 'delivered' };
      const one = { origin: 1, destination: 2, second: nonce, fraction: 0, latency: 1, sender: 1, ...state };
      return rowOf(one, nonce, side, side === OURS ? (START + nonce) * 2 ** 21 : nonce);
    });
  await database.manager.query(INSERT_OURS, [JSON.stringify(rowsOf(OURS))]);
  // The scraper lacks the newest message, and has one from another chain with no time.
  const undated = {
    id: 9,
    msg_id: '\\x01',
    nonce: -1,
    origin_domain_id: 2,
    destination_domain_id: 1,
    is_delivered: false,
  };
  await theirs.replace('message_view', [...rowsOf(THEIRS).slice(0, -1), undated]);

  const index = new PgIndexReader(database);
  let rowsRead = 0;
  const counting = (select) => async (selection, maxBodyBytes) => {
    const rows = await select(selection, maxBodyBytes);
    rowsRead += rows.length;
    return rows;
  };
  const reader = new CutoverReader(
    { snapshot: (work) => index.snapshot((select) => work(counting(select))) },
    scraper,
    [1],
    { now: () => 0 },
  );
  const source =
    '{ message_view(where: { is_delivered: { _eq: false } }, order_by: { id: desc }, limit: 100) { nonce } }';
  const contextValue = { select: (selection) => reader.select(selection, 0) };
  const noncesInFlight = async () =>
    (await graphql({ schema, source, contextValue })).data.message_view.map(({ nonce }) => nonce);
  expect(await noncesInFlight()).toEqual([count - 1, ...inFlight, -1]);
  expect(rowsRead).toBeLessThan(count / 2);

  // Newer messages that our index has yet to read fill the scraper's list, and must not push the old ones out of it.
  const unread = Array.from({ length: 10_000 }, (_, n) => {
    const one = { origin: 1, destination: 2, second: count + n, fraction: 0, latency: 1, sender: 1, theirs: 'sent' };
    return rowOf(one, count + n, THEIRS, count + n);
  });
  await theirs.replace('message_view', [...rowsOf(THEIRS), ...unread]);
  expect(await noncesInFlight()).toEqual(inFlight);
});

test("counts a scraper that cannot list its domains in time as an outage, but not a caller's slow query", async () => {
  const { url } = await createScraperDatabase();
  const onOutage = vi.fn();
  const scraper = new PgScraper(url, silentLog, onOutage);
  onTestFinished(() => scraper.close());
  const blocker = new pg.Client({ connectionString: url });
  await blocker.connect();
  onTestFinished(() => blocker.end());
  await blocker.query('BEGIN READ WRITE; LOCK message_view');

  const selection = {
    ...{ relation: 'message_view', columns: ['nonce'], filter: { kind: 'and', of: [] } },
    ...{ order: [], distinctOn: [], limit: 1, offset: 0, confirmations: 0 },
  };
  await expect(scraper.snapshot((select) => select(selection, 0))).rejects.toThrow(outOfTime());
  expect(onOutage).not.toHaveBeenCalled();
  await expect(scraper.domains()).rejects.toThrow(outOfTime());
  expect(onOutage).toHaveBeenCalledOnce();
});
