import { expect, test } from 'vitest';
import { PgJobStore } from '../../src/infrastructure/postgres/cctp/pg-job-store.js';
import { DEPLOYMENT, T0, word } from '../domain/cctp/builders.js';
import { createDatabase, openDatabase, sql } from '../support/database.js';

const create = (jobs, hash, sourceDomain = 6) =>
  jobs.create({ sourceDomain, txHash: word(hash) }, DEPLOYMENT, T0 + hash, { traceparent: `trace ${hash}` });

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

test('a job that a transaction holds delays only its own post, and the transaction can take the others', async () => {
  const database = await openDatabase(await createDatabase());
  const jobs = new PgJobStore(database.manager);

  let held;
  const [others, found] = await database.manager.transaction(async (db) => {
    const discovery = new PgJobStore(db);
    await create(discovery, 2);
    const [first, second, third] = [1, 2, 3].map((hash) => create(jobs, hash));
    held = second;
    return [await Promise.all([first, third]), await create(discovery, 1)];
  });

  expect({ others, found, held: await held }).toEqual({ others: [true, true], found: false, held: false });
  expect(await jobs.countByStatus()).toEqual({ pending: 3 });
});

test('the short wait of a shared statement is left on no connection and in no transaction', async () => {
  const database = await openDatabase(await createDatabase());
  const limitAfterCreate = async (db, hash) => {
    await create(new PgJobStore(db), hash);
    return db.query('SHOW lock_timeout');
  };
  const unlimited = [{ lock_timeout: '0' }];
  expect(await limitAfterCreate(database.manager, 1)).toEqual(unlimited);
  expect(await database.manager.transaction((db) => limitAfterCreate(db, 2))).toEqual(unlimited);
});

test('when the statement fails, all who shared it hear so, and the next ones are stored', async () => {
  const { url, jobs } = await open();
  await sql(url, 'ALTER TABLE cctp_job RENAME TO away');
  const failed = await Promise.allSettled([create(jobs, 1), create(jobs, 2)]);
  expect(failed.map(({ reason }) => reason.code)).toEqual(['42P01', '42P01']);

  await sql(url, 'ALTER TABLE away RENAME TO cctp_job');
  expect(await Promise.all([create(jobs, 1), create(jobs, 2)])).toEqual([true, true]);
});
