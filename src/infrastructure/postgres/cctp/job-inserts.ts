import DataLoader from 'dataloader';
import type { EntityManager } from 'typeorm';
import { codeOf } from '../../../application/errors.js';
import type { Deployment } from '../../../domain/cctp/deployment.js';
import type { BurnTx } from '../../../domain/cctp/job.js';
import { batch, DEADLOCK, rows } from '../sql.js';

type NewJob = BurnTx & Pick<Deployment, 'chainId' | 'router'> & { at: Date; traceparent: string | null };

const MAX_BATCH = 100;
/** Under `deadlock_timeout`, so that in a deadlock with discovery or an import it is the posts that go again. */
const SHARED_WAIT = '100ms';
const LOCK_TIMEOUT = '55P03';

/** In one order for all, so that two of these statements cannot deadlock. */
const inserting = (condition: string) => `
  INSERT INTO cctp_job (source_domain, tx_hash, chain_id, router, created_at, polling_since, next_poll_at, traceparent)
  SELECT "sourceDomain", "txHash", "chainId", router, at, at, at, traceparent FROM jsonb_to_recordset($1)
    AS job("sourceDomain" integer, "txHash" text, "chainId" bigint, router text, at timestamptz, traceparent text)
  WHERE ${condition} ORDER BY 2, 1 ON CONFLICT (tx_hash, source_domain) DO NOTHING
  RETURNING source_domain AS "sourceDomain", tx_hash AS "txHash"`;

const ALONE = inserting('true');
/** The statement is its own transaction, so the setting ends with it and costs no round trip. */
const SHARED = inserting(`(SELECT set_config('lock_timeout', '${SHARED_WAIT}', true)) IS NOT NULL`);

const keyOf = ({ sourceDomain, txHash }: BurnTx) => `${sourceDomain}:${txHash}`;

/**
 * Stores a job, and says whether it is new. Jobs that come in one turn of the event loop share a statement, which costs
 * PostgreSQL far more than a row does.
 */
export function jobInserts(db: EntityManager): (job: NewJob) => Promise<boolean> {
  const alone = async (job: NewJob) => (await insert(db, ALONE, [job])).includes(true);
  // A shared statement that gave way would abort the caller's transaction.
  if (db.queryRunner) return alone;

  const loader = new DataLoader<NewJob, boolean>((jobs) => insert(db, SHARED, jobs), {
    cache: false,
    maxBatchSize: MAX_BATCH,
    batchScheduleFn: (send) => setImmediate(send),
  });
  return (job) =>
    loader.load(job).catch((error: unknown) => {
      if (![LOCK_TIMEOUT, DEADLOCK].includes(codeOf(error))) throw error;
      // Someone holds one of the jobs. Alone, only that one waits, and it holds nothing meanwhile.
      return alone(job);
    });
}

async function insert(db: EntityManager, statement: string, jobs: readonly NewJob[]): Promise<boolean[]> {
  const created = new Set((await rows<BurnTx>(db, statement, [batch(jobs)])).map(keyOf));
  // Of several that ask for one job, only the first made it.
  return jobs.map((job) => created.delete(keyOf(job)));
}
