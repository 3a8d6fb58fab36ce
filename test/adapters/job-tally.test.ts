import fc from 'fast-check';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { JOB_STATUSES } from '../../src/domain/cctp/job.js';
import { PgJobStore } from '../../src/infrastructure/postgres/cctp/pg-job-store.js';
import { MIGRATIONS } from '../../src/infrastructure/postgres/migrations/index.js';
import { jobTally } from '../../src/infrastructure/postgres/migrations/9-job-tally.js';
import { createDatabase, openDatabase, sql } from '../support/database.js';

const insert = (status, count) => `
  INSERT INTO cctp_job (source_domain, tx_hash, chain_id, router, created_at, polling_since, status)
  SELECT 6, gen_random_uuid(), 1, '0x', now(), now(), '${status}' FROM generate_series(1, ${count})`;

async function connect(url) {
  const client = await new pg.Client(url).connect();
  onTestFinished(() => client.end());
  return client;
}

test('the counts equal the rows after any writes, kept or rolled back', async () => {
  const { manager } = await openDatabase();
  const status = fc.constantFrom(...JOB_STATUSES);
  const few = fc.integer({ min: 1, max: 5 });
  const write = fc.oneof(
    fc.tuple(status, few).map((args) => insert(...args)),
    fc.tuple(status, few).map(([to, n]) => `UPDATE cctp_job SET status = '${to}' WHERE id % ${n} = 0`),
    few.map((n) => `UPDATE cctp_job SET polls = polls + 1 WHERE id % ${n} = 0`),
    few.map((n) => `DELETE FROM cctp_job WHERE id % 7 = ${n}`),
  );
  const transaction = fc.tuple(fc.array(write, { maxLength: 4 }), fc.constantFrom('COMMIT', 'COMMIT', 'ROLLBACK'));

  for (const [writes, end] of fc.sample(transaction, { seed: 9, numRuns: 100 })) {
    await manager.query(['BEGIN', ...writes, end].join(';'));
    const counted = await manager.query('SELECT status, count(*)::integer FROM cctp_job GROUP BY 1');
    expect(await new PgJobStore(manager).countByStatus()).toEqual(
      Object.fromEntries(counted.map(({ status, count }) => [status, count])),
    );
    const open = await manager.query(`SELECT FROM cctp_job WHERE status NOT IN ('confirmed', 'failed')`);
    expect(await new PgJobStore(manager).countOpen()).toBe(open.length);
  }
  expect(await manager.query('SELECT FROM cctp_job_tally')).toHaveLength(JOB_STATUSES.length);
});

test('a writer does not wait for one that has stood still', async () => {
  const url = await createDatabase();
  const jobs = new PgJobStore((await openDatabase(url)).manager);
  await sql(url, insert('confirmed', 1));
  const frozen = await connect(url);
  await frozen.query(`BEGIN; ${insert('confirmed', 2)}`);

  await sql(url, `SET lock_timeout = '1s'; ${insert('confirmed', 4)}`);
  expect(await jobs.countByStatus()).toEqual({ confirmed: 5 });
  await frozen.query('COMMIT');
  expect(await jobs.countByStatus()).toEqual({ confirmed: 7 });
});

test('the migration counts the jobs that were there before it', async () => {
  const client = await connect(await createDatabase());
  for (const Migration of MIGRATIONS.slice(0, MIGRATIONS.indexOf(jobTally))) await new Migration().up(client);
  await client.query([insert('confirmed', 3), insert('failed', 2), insert('polling', 1)].join(';'));
  await new jobTally().up(client);

  expect((await client.query('SELECT status, jobs::integer FROM cctp_job_tally ORDER BY 1')).rows).toEqual([
    { status: 'confirmed', jobs: 3 },
    { status: 'failed', jobs: 2 },
    { status: 'polling', jobs: 1 },
  ]);
});
