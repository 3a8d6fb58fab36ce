import DataLoader from 'dataloader';
import type { EntityManager } from 'typeorm';
import { codeOf } from '../../../application/errors.js';
import type { Deployment } from '../../../domain/cctp/deployment.js';
import type { BurnTx } from '../../../domain/cctp/job.js';
import { batch, DEADLOCK, rows } from '../sql.js';

type NewJob = BurnTx & Pick<Deployment, 'chainId' | 'router'> & { at: Date; traceparent: string | null };

const MAX_BATCH = 100;

/** In one order for all, so that two of these statements cannot deadlock. */
const INSERT = `
  INSERT INTO cctp_job (source_domain, tx_hash, chain_id, router, created_at, polling_since, next_poll_at, traceparent)
  SELECT "sourceDomain", "txHash", "chainId", router, at, at, at, traceparent FROM jsonb_to_recordset($1)
    AS job("sourceDomain" integer, "txHash" text, "chainId" bigint, router text, at timestamptz, traceparent text)
  ORDER BY 2, 1 ON CONFLICT (tx_hash, source_domain) DO NOTHING
  RETURNING source_domain AS "sourceDomain", tx_hash AS "txHash"`;

const keyOf = ({ sourceDomain, txHash }: BurnTx) => `${sourceDomain}:${txHash}`;

/**
 * Stores a job, and says whether it is new. Jobs that come in one turn of the event loop share a statement, which costs
 * PostgreSQL far more than a row does.
 */
export function jobInserts(db: EntityManager): (job: NewJob) => Promise<boolean> {
  const loader = new DataLoader<NewJob, boolean>((jobs) => insert(db, jobs), {
    cache: false,
    maxBatchSize: MAX_BATCH,
    batchScheduleFn: (send) => setImmediate(send),
  });
  return (job) => loader.load(job);
}

async function insert(db: EntityManager, jobs: readonly NewJob[]): Promise<boolean[]> {
  try {
    const created = new Set((await rows<BurnTx>(db, INSERT, [batch(jobs)])).map(keyOf));
    // Of several that ask for one job, only the first made it.
    return jobs.map((job) => created.delete(keyOf(job)));
  } catch (error) {
    if (codeOf(error) !== DEADLOCK || jobs.length === 1) throw error;
    // Discovery takes its jobs in the chain's order. A lone row holds nothing while it waits.
    return (await Promise.all(jobs.map((job) => insert(db, [job])))).flat();
  }
}
