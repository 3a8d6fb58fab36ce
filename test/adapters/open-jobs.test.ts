import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { OpenJobs } from '../../src/application/cctp/open-jobs.js';
import { pgCctpStores } from '../../src/infrastructure/postgres/cctp/pg-cctp-stores.js';
import { NO_SUBSCRIBERS } from '../../src/infrastructure/postgres/cctp/pg-event-store.js';
import { PgLegacyImport } from '../../src/infrastructure/postgres/cctp/pg-legacy-import.js';
import { jobPlaces } from '../../src/infrastructure/postgres/migrations/13-job-places.js';
import { MIGRATIONS } from '../../src/infrastructure/postgres/migrations/index.js';
import { aJob, DEPLOYMENT, SERVING, T0, word } from '../domain/cctp/builders.js';
import { createDatabase, openDatabase, silentLog, sql } from '../support/database.js';

async function open(limit) {
  const url = await createDatabase();
  const database = await openDatabase(url);
  const stores = pgCctpStores(database, { wake: () => undefined }, NO_SUBSCRIBERS, SERVING);
  const openJobs = new OpenJobs({ ...stores, clock: { now: () => T0 }, log: silentLog, limits: { openJobs: limit } });
  const post = (hash, poster = 1) =>
    openJobs.admit(() =>
      stores.jobs.create({ sourceDomain: 6, txHash: word(hash) }, DEPLOYMENT, T0 + hash, { poster }),
    );
  const displaced = async () =>
    (await sql(url, `SELECT tx_hash FROM cctp_job WHERE error = 'displaced' ORDER BY 1`)).map((row) =>
      Number(row.tx_hash),
    );
  return { url, database, jobs: stores.jobs, post, displaced };
}

const range = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => from + index);

test('a burst over the limit shares its statements, and displaces one job for each new one', async () => {
  const { url, post, displaced } = await open(50);
  await Promise.all(range(1, 50).map((hash) => post(hash)));
  const opened = await Promise.all([...range(41, 80), ...range(71, 80)].map((hash) => post(hash)));

  expect(opened.filter(Boolean)).toHaveLength(30);
  expect(await displaced()).toEqual(range(1, 30));
  const writes = await sql(url, 'SELECT DISTINCT xmin::text FROM cctp_job');
  expect(writes.length).toBeLessThanOrEqual(4);
});

test.each([
  [4, 1],
  [5, 2],
])('beside a poster of %d unknown hashes, hash %d is displaced', async (count, victim) => {
  const { post, displaced } = await open(count);
  await post(1, 7);
  for (const hash of range(2, count + 1)) await post(hash, 8);
  expect(await displaced()).toEqual([victim]);
});

test('a job that is being marked as seen is passed over, without waiting for it', async () => {
  const { database, post, displaced } = await open(2);
  for (const hash of [1, 2]) await post(hash);
  await database.manager.transaction(async (follower) => {
    await follower.query('UPDATE cctp_job SET seen_at = now() WHERE tx_hash = $1', [word(1)]);
    await post(3);
  });
  await post(4);
  expect(await displaced()).toEqual([2, 3]);
});

test('an unknown hash does not keep the door open once seen burns fill the limit', async () => {
  const { url, jobs, post } = await open(2);
  for (const hash of [1, 2]) await post(hash);
  await sql(url, 'UPDATE cctp_job SET seen_at = now()');
  await jobs.create({ sourceDomain: 6, txHash: word(3) }, DEPLOYMENT, T0);
  expect(await post(4)).toBeNull();
});

test('the import leaves out a job that is stored under another spelling', async () => {
  const { database, jobs } = await open(2);
  await jobs.create({ sourceDomain: 25, txHash: '0x7' }, DEPLOYMENT, T0);
  const entries = [25, 6].map((sourceDomain) => ({
    job: aJob({ sourceDomain, txHash: word(7), sequence: 0 }),
    transfer: null,
  }));
  expect(await new PgLegacyImport(database).exclusively((writer) => writer.add(entries))).toBe(1);
});

test('the migration counts the jobs that were already held, and sees an older replica move one on', async () => {
  const client = await new pg.Client(await createDatabase()).connect();
  onTestFinished(() => client.end());
  for (const Migration of MIGRATIONS.slice(0, MIGRATIONS.indexOf(jobPlaces))) await new Migration().up(client);
  await client.query(`
    INSERT INTO cctp_job (id, source_domain, tx_hash, chain_id, router, created_at, polling_since, status)
    SELECT n, 6, n, 1, '0x', now(), now(), 'attested' FROM generate_series(1, 3) n;
    INSERT INTO cctp_transfer (id, source_domain, nonce, chain_id, router, burn_tx_hash, message, attestation, amount,
      status, recovered, finalized, tries, retries, attested_at, version, waiting_for)
    SELECT n, 6, n, 1, '0x', '0x', '0x', '0x', 1, 'attested', false, false, 0, 0, now(), 1, jsonb_build_object('code', code)
    FROM unnest(ARRAY['budget', 'gas_limit', 'below_minimum', 'funds']) WITH ORDINALITY waits (code, n);
    INSERT INTO cctp_job_transfer VALUES (1, '1'), (2, '2'), (3, '3'), (3, '4')`);
  await new jobPlaces().up(client);
  const held = async () => (await client.query('SELECT sum(jobs)::integer FROM cctp_held_tally')).rows[0].sum;

  expect(await held()).toBe(2);
  await client.query(`UPDATE cctp_job SET status = 'submitted' WHERE id = 1`);
  expect(await held()).toBe(1);
});
