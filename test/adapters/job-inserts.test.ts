import { expect, test } from 'vitest';
import { PgJobStore } from '../../src/infrastructure/postgres/cctp/pg-job-store.js';
import { DEPLOYMENT, T0, word } from '../domain/cctp/builders.js';
import { createDatabase, openDatabase, sql } from '../support/database.js';

const create = (jobs, hash, sourceDomain = 6) =>
  jobs.create({ sourceDomain, txHash: word(hash) }, DEPLOYMENT, T0 + hash, `trace ${hash}`);

async function open() {
  const url = await createDatabase();
  return { url, jobs: new PgJobStore((await openDatabase(url)).manager) };
}

test('jobs that come together share a statement, and each gets its own answer and fields', async () => {
  const { url, jobs } = await open();
  await create(jobs, 2);

  const asked = [[3], [2], [3], [3, 7], [1], [2, 7]];
  const created = await Promise.all(asked.map((job) => create(jobs, ...job)));
  expect(created).toEqual([true, false, false, true, true, true]);
  expect(await jobs.withHash(word(1))).toMatchObject([{ sourceDomain: 6, createdAt: T0 + 1, traceparent: 'trace 1' }]);
  expect(await jobs.countByStatus()).toEqual({ pending: 5 });
  expect(await sql(url, 'SELECT DISTINCT xmin::text FROM cctp_job')).toHaveLength(2);
});

test('two replicas that are asked for the same jobs in opposite orders create each once', async () => {
  const { url, jobs } = await open();
  const other = new PgJobStore((await openDatabase(url)).manager);
  const hashes = Array.from({ length: 250 }, (_, at) => at + 1);

  const [here, there] = await Promise.all([
    Promise.all(hashes.map((hash) => create(jobs, hash))),
    Promise.all(hashes.toReversed().map((hash) => create(other, hash))),
  ]);
  expect(here).toEqual(there.toReversed().map((created) => !created));
  expect(await jobs.countByStatus()).toEqual({ pending: 250 });
});

test('a deadlock with a transaction that takes the jobs in another order fails no post', async () => {
  const url = await createDatabase();
  // Whoever checks for a deadlock loses it. A wait is checked only once, so the posts' check must come late enough.
  await sql(url, `ALTER DATABASE ${new URL(url).pathname.slice(1)} SET deadlock_timeout = '4s'`);
  const database = await openDatabase(url);
  const jobs = new PgJobStore(database.manager);
  const waits = () =>
    sql(url, `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'transactionid'`);

  let posts;
  const found = await database.manager.transaction(async (db) => {
    await db.query(`SET LOCAL deadlock_timeout = '1min'`);
    await create(new PgJobStore(db), 2);
    posts = Promise.all([1, 2, 3].map((hash) => create(jobs, hash)));
    await expect.poll(waits).toHaveLength(1);
    return create(new PgJobStore(db), 1);
  });

  expect(await posts).toEqual([!found, false, true]);
  expect(await jobs.countByStatus()).toEqual({ pending: 3 });
});

test('when the statement fails, all who shared it hear so, and the next ones are stored', async () => {
  const { url, jobs } = await open();
  await sql(url, 'ALTER TABLE cctp_job RENAME TO away');
  const failed = await Promise.allSettled([create(jobs, 1), create(jobs, 2)]);
  expect(failed.map(({ reason }) => reason.code)).toEqual(['42P01', '42P01']);

  await sql(url, 'ALTER TABLE away RENAME TO cctp_job');
  expect(await Promise.all([create(jobs, 1), create(jobs, 2)])).toEqual([true, true]);
});
