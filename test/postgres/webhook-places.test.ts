import { expect, test } from 'vitest';
import { DeliverWebhooks } from '../../src/application/cctp/deliver-webhooks.js';
import { pgOutbox } from '../../src/infrastructure/postgres/cctp/pg-event-store.js';
import { systemClock } from '../../src/infrastructure/system-clock.js';
import { openDatabase, silentLog } from '../support/database.js';

test('100 retries and 1,000 first tries can hang at once, and neither kind takes the places of the other', async () => {
  const { manager } = await openDatabase();
  const addJobs = (name, count, lastFailure) =>
    manager.query(
      `WITH jobs AS (INSERT INTO cctp_job (source_domain, tx_hash, chain_id, router, created_at, polling_since) 
         SELECT 6, $1::text || n, 1, '0x', now(), now() FROM generate_series(1, $2) n RETURNING id)
       INSERT INTO cctp_job_event (job_id, sequence, type, at, summary, deliver_at, last_failure)
       SELECT id, 1, $1, now(), $4, now() - interval '1 minute', $3 FROM jobs`,
      [name, count, lastFailure, { status: 'polling', attestedAt: null, submittedAt: null, confirmedAt: null }],
    );
  const open = {};
  const deliver = (_id, { type }) => new Promise(() => (open[type] = (open[type] ?? 0) + 1));
  const webhooks = new DeliverWebhooks(
    { clock: systemClock, log: silentLog, polling: { intervalMs: 100 } },
    pgOutbox(manager, null),
    { deliver },
  );
  const runPasses = async () => {
    for (let pass = 0; pass < 20; pass++) await webhooks.run();
  };

  await addJobs('retry', 101, 'unavailable');
  await runPasses();
  expect(open).toEqual({ retry: 100 });
  await addJobs('first', 1001, null);
  await runPasses();
  expect(open).toEqual({ retry: 100, first: 1000 });
});
