import type { EntityManager } from 'typeorm';
import type { ActivityMinute, JobFilter, JobIndex, WaitGroup } from '../../../application/cctp/job-index.js';
import type { Deployment } from '../../../domain/cctp/deployment.js';
import { EntityTable } from '../entity-table.js';
import { toPage } from '../page.js';
import { epochMs, rows, toDate } from '../sql.js';
import { JobEntity } from './entities.js';

/**
 * `jobWaiting` and `transferWaiting`, for all open jobs at once. With $1 the chain, $2 the router and $3 the time.
 * The OFFSET keeps the planner from reading the link of every finished job.
 */
const WAITS = `(
  SELECT j.id AS job_id,
    CASE WHEN (j.chain_id, j.router) <> ($1, $2) THEN 'other_router' WHEN c.since IS NOT NULL THEN 'iris_unavailable'
      ELSE coalesce(j.poll_wait->>'code', 'attestation') END AS code,
    coalesce(${epochMs('c.since')}, (j.poll_wait->>'since')::bigint, ${epochMs('j.polling_since')}) AS since
  FROM cctp_job j LEFT JOIN cctp_iris_cooldown c ON c.until > $3 WHERE j.status IN ('pending', 'polling')
  UNION ALL
  SELECT l.job_id,
    CASE WHEN (t.chain_id, t.router) <> ($1, $2) THEN 'other_router'
      ELSE coalesce(t.waiting_for->>'code', CASE t.status WHEN 'attested' THEN 'queue' ELSE 'mining' END) END,
    coalesce((t.waiting_for->>'since')::bigint, ${epochMs(`CASE t.status WHEN 'attested' THEN t.attested_at ELSE t.submitted_at END`)})
  FROM cctp_transfer t, LATERAL (SELECT job_id FROM cctp_job_transfer WHERE transfer_id = t.id OFFSET 0) l
  WHERE t.status IN ('attested', 'submitted')
) w`;

/** With $4 the cursor, $5 the status and $6 the wait. */
const FILTERED = `cctp_job WHERE ($4::bigint IS NULL OR id < $4) AND ($5::text IS NULL OR status = $5)
  AND ($6::text IS NULL OR id = ANY(ARRAY(SELECT job_id FROM ${WAITS} WHERE code = $6)))`;
const NEWEST = 'ORDER BY id DESC LIMIT $7';

/**
 * With $8 the burn's hash, $9 the word and $10 the transfer ids. Only an address can match many jobs, so its newest are
 * read in order. The OFFSET keeps the planner from walking every job beside them; but when a filter leaves few jobs, it
 * may start from those.
 */
const matching = (fewJobs: boolean) => `${FILTERED} AND id = ANY(ARRAY(
  SELECT id FROM cctp_job WHERE tx_hash = $8
  UNION ALL
  SELECT l.job_id FROM cctp_transfer t JOIN cctp_job_transfer l ON l.transfer_id = t.id
  WHERE t.id = ANY($10) OR t.eth_tx_hash = $9 OR t.nonce = $9
  UNION ALL (
    SELECT job_id FROM cctp_job_party WHERE word = decode(substr($9, 3), 'hex') AND ($4::bigint IS NULL OR job_id < $4)
      AND EXISTS (SELECT FROM ${FILTERED} AND id = job_id ${fewJobs ? '' : 'OFFSET 0'})
    ORDER BY job_id DESC LIMIT $7)))`;

export class PgJobIndex implements JobIndex {
  constructor(private readonly db: EntityManager) {}

  async search({ chainId, router }: Deployment, { clues, status, waitingFor, cursor, limit }: JobFilter, now: number) {
    const fewJobs = Boolean(waitingFor) || (status ?? 'confirmed') !== 'confirmed';
    const found = await new EntityTable(this.db, JobEntity).select(
      `SELECT * FROM ${clues ? matching(fewJobs) : FILTERED} ${NEWEST}`,
      [
        chainId,
        router,
        toDate(now),
        cursor,
        status,
        waitingFor,
        limit + 1,
        ...(clues ? [clues.burnTxHash, clues.word, clues.transferIds] : []),
      ],
    );
    return toPage(found, limit);
  }

  waits({ chainId, router }: Deployment, now: number): Promise<WaitGroup[]> {
    return rows(
      this.db,
      `SELECT code, count(DISTINCT job_id)::integer AS jobs, min(since)::float8 AS "oldestSince" FROM ${WAITS} GROUP BY code ORDER BY 3`,
      [chainId, router, toDate(now)],
    );
  }

  activity(now: number, minutes: number): Promise<ActivityMinute[]> {
    const percentile = (share: number) =>
      `percentile_cont(${share}) WITHIN GROUP (ORDER BY extract(epoch FROM t.confirmed_at - t.attested_at))`;
    return rows(
      this.db,
      `SELECT ${epochMs('minute')}::float8 AS at, coalesce(confirmed, 0) AS confirmed, "medianSeconds", "p95Seconds"
       FROM generate_series(date_trunc('minute', $1::timestamptz), date_trunc('minute', $2::timestamptz), '1 minute') minute
       LEFT JOIN (
         SELECT date_trunc('minute', t.confirmed_at) AS minute, count(*)::integer AS confirmed,
           ${percentile(0.5)} AS "medianSeconds", ${percentile(0.95)} AS "p95Seconds"
         FROM cctp_transfer t WHERE t.confirmed_at >= date_trunc('minute', $1::timestamptz) GROUP BY 1
       ) a USING (minute) ORDER BY minute`,
      [toDate(now - (minutes - 1) * 60_000), toDate(now)],
    );
  }

  async webhookBacklog() {
    const [backlog] = await rows<{ events: number; oldestAt: number | null }>(
      this.db,
      `SELECT count(*)::integer AS events, ${epochMs('min(at)')}::float8 AS "oldestAt" FROM cctp_job_event WHERE deliver_at IS NOT NULL`,
    );
    return backlog ?? { events: 0, oldestAt: null };
  }
}
