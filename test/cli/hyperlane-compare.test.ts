import { expect, test } from 'vitest';
import { createDatabase, openDatabase, sql } from '../support/database.js';
import { xrelay } from './run.js';

/** More than two pages. Odd messages come from chain 1 and even ones from chain 2, one a minute. */
const MESSAGES = `
  CREATE TABLE message_view AS
  SELECT n, sha256(n::text::bytea) AS msg_id, true AS is_delivered, '\\xaa'::bytea AS destination_tx_hash,
    1::bigint AS num_payments, 10::numeric ^ 20 AS total_payment, 7::numeric AS total_gas_amount,
    2 - n % 2 AS origin_chain_id, 3 AS destination_chain_id, timestamp '2026-01-01' + n * interval '1 minute' AS send_occurred_at
  FROM generate_series(1, 4500) n`;

const run = (env, ...args: string[]) => xrelay(['hyperlane', 'compare', ...args], env);

test('it finds each kind of difference, within the chosen chains and times', async () => {
  const env = { DATABASE_URL: await createDatabase(), OTHER_DATABASE_URL: await createDatabase() };
  await sql(env.DATABASE_URL, `${MESSAGES}; DELETE FROM message_view WHERE n IN (2, 4, 6)`);
  await sql(
    env.OTHER_DATABASE_URL,
    `${MESSAGES}; DELETE FROM message_view WHERE n = 8;
     UPDATE message_view SET is_delivered = false WHERE n = 10;
     UPDATE message_view SET destination_tx_hash = '\\xbb' WHERE n = 12;
     UPDATE message_view SET total_payment = total_payment + 1 WHERE n = 14`,
  );

  const all = await run(env, '--examples', '2');
  expect(all.code).toBe(1);
  expect(all.stdout).toMatch(/messages +4497 +4499\ndelivered +4497 +4498\n/);
  expect(all.stdout).toMatch(/only ours: 1\n.*only theirs: 3\n( {2}0x\w{64}\n){2}\ndelivery: 2\n.*payments: 1\n/s);
  expect(all.stdout).toContain('paid: ours 100000000000000000000, theirs 100000000000000000001');

  const odd = await run(env, '--origin', '1', '--destination', '3,4');
  expect(odd).toMatchObject({ code: 0, stdout: expect.stringMatching(/messages +2250 +2250/) });
  const later = await run(env, '--from', '2026-01-01T00:15Z', '--to', '2026-01-01T01:00');
  expect(later).toMatchObject({ code: 0, stdout: expect.stringMatching(/messages +45 +45/) });
});

test('it reads the real view, and never takes an empty or failed comparison for agreement', async () => {
  const url = await createDatabase();
  await openDatabase(url);
  const absent = Object.assign(new URL(url), { pathname: '/absent' });
  absent.password ||= 'a-password';
  const env = { DATABASE_URL: url, OTHER_DATABASE_URL: url, ABSENT: absent.href };
  for (const [args, cause] of [
    [[], 'nothing was compared'],
    [['--theirs', 'ABSENT'], 'ABSENT: database "absent" does not exist'],
    [['--theirs', absent.href], 'expected the name of a variable'],
    [[`--url=${absent.href}`], 'unknown option'],
    [['--ours', 'UNSET'], 'UNSET: expected a postgres:// URL'],
    [['--from', '2026-01-01T00:00+02:00'], 'Expected a time in UTC'],
  ]) {
    const { code, stdout, stderr } = await run(env, ...args);
    expect([code, stdout, stderr]).toEqual([2, '', expect.stringContaining(cause)]);
    expect(stderr).not.toContain(absent.password);
  }
});
