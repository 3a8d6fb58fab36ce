import type { EntityManager } from 'typeorm';
import type {
  ActivityMinute,
  HistoryFilter,
  JobFilter,
  JobIndex,
  RouteWaitGroup,
  WaitGroup,
} from '../../../application/cctp/ports.js';
import type { Page } from '../../../application/listing.js';
import { type Job, NO_ROUTER, type Serving } from '../../../domain/cctp/job.js';
import { DEFAULT_ROUTE, type Deployment } from '../../../domain/cctp/transfer.js';
import { EntityTable } from '../bulk-statements.js';
import { epochMs, rows, toDate, toPage } from '../sql.js';
import { JobEntity } from './entities.js';

const PLACE = (row: string) => `${row}.chain_id || ':' || ${row}.router`;

/**
 * This pairs each open job with its open transfers, at a cost that history does not raise.
 *
 * - Links are looked up by job. Open jobs are mostly recent, so their links share a few pages of the index. Transfer ids
 *   are hashes, so a look-up by transfer would read another page for each, and a long history's do not fit in memory.
 * - The FULL JOIN makes PostgreSQL hash the two short lists, even if its statistics say that nothing is open.
 * - Each OFFSET keeps the planner from undoing that.
 */
const OPEN_TRANSFERS = `(
  SELECT * FROM (
    SELECT j.id AS job_id, j.unadmitted, l.transfer_id AS id
    FROM cctp_job j, LATERAL (SELECT transfer_id FROM cctp_job_transfer WHERE job_id = j.id OFFSET 0) l
    WHERE j.status NOT IN ('confirmed', 'failed') AND (j.status IN ('attested', 'submitted') OR j.seen_at IS NOT NULL)
  ) links FULL JOIN (
    SELECT id, route, chain_id, router, status, admitted, waiting_for, attested_at, submitted_at
    FROM cctp_transfer WHERE status IN ('attested', 'submitted')
  ) transfers USING (id) OFFSET 0
) t WHERE t.job_id IS NOT NULL AND t.status IS NOT NULL`;

/**
 * This query says what each open job waits for, as `jobWaiting` does. $1 lists the routers whose jobs are polled, or is
 * null for all. $2 lists the contracts that are served, and $3 is the time.
 */
const WAITS = `(
  SELECT j.id AS job_id, NULL AS route, NULL AS chain_id,
    CASE WHEN ${PLACE('j')} <> ALL($1::text[]) THEN 'other_router' WHEN c.since IS NOT NULL THEN 'iris_unavailable'
      ELSE coalesce(j.poll_wait->>'code', 'attestation') END AS code,
    coalesce(${epochMs('c.since')}, (j.poll_wait->>'since')::bigint, ${epochMs('j.polling_since')}) AS since
  FROM cctp_job j LEFT JOIN cctp_iris_cooldown c ON c.until > $3 WHERE j.status IN ('pending', 'polling')
  UNION ALL
  SELECT t.job_id, t.route, t.chain_id,
    CASE WHEN ${PLACE('t')} <> ALL($2) THEN CASE t.route WHEN '${DEFAULT_ROUTE}' THEN 'other_router' ELSE 'route_removed' END
      ELSE coalesce(t.waiting_for->>'code', CASE t.status WHEN 'attested' THEN 'queue' ELSE 'mining' END) END,
    coalesce((t.waiting_for->>'since')::bigint, ${epochMs(`CASE t.status WHEN 'attested' THEN t.attested_at ELSE t.submitted_at END`)})
  FROM ${OPEN_TRANSFERS} AND (t.admitted OR t.unadmitted)
) w`;

/** In this filter of jobs, $4 is the page's cursor, $5 the status, and $6 the code of what a job waits for. */
const FILTERED = `cctp_job WHERE ($4::bigint IS NULL OR id < $4) AND ($5::text IS NULL OR status = $5)
  AND ($6::text IS NULL OR id = ANY(ARRAY(SELECT job_id FROM ${WAITS} WHERE code = $6)))`;
const NEWEST = 'ORDER BY id DESC LIMIT $7';

/**
 * Selects a page of the jobs that are filed under a word and pass the filter, at a cost that history does not raise.
 *
 * - Open jobs are few, so a filter that leaves only those starts from them.
 * - Failed jobs have an index of their own.
 * - Otherwise the word's jobs are read newest first. The OFFSET keeps PostgreSQL from scanning every job instead.
 */
function filedUnder(
  word: string,
  { status, waitingFor }: Pick<JobFilter, 'status' | 'waitingFor'>,
  also = 'true',
): string {
  if (waitingFor || (status && status !== 'confirmed' && status !== 'failed')) {
    return `SELECT id FROM ${FILTERED} AND ${isFiledUnder(word)} AND ${also} ${NEWEST}`;
  }
  return `SELECT job_id FROM cctp_job_party WHERE word = ${word} AND ($4::bigint IS NULL OR job_id < $4)
      ${status === 'failed' ? 'AND failed' : ''} AND EXISTS (SELECT FROM ${FILTERED} AND id = job_id AND ${also} OFFSET 0)
    ORDER BY job_id DESC LIMIT $7`;
}

const isFiledUnder = (word: string) =>
  `EXISTS (SELECT FROM cctp_job_party p WHERE p.word = ${word} AND p.job_id = cctp_job.id OFFSET 0)`;

/** In a search, $8 holds burn hashes, $9 a hash, nonce or padded address, $10 transfer ids, and $11 a reference. */
const matching = (filter: JobFilter) => `${FILTERED} AND id = ANY(ARRAY(
  SELECT id FROM cctp_job WHERE tx_hash = ANY($8)
  UNION ALL
  SELECT l.job_id FROM cctp_transfer t JOIN cctp_job_transfer l ON l.transfer_id = t.id
  WHERE t.id = ANY($10) OR t.eth_tx_hash = $9 OR t.nonce = $9
  UNION ALL (${filedUnder(`decode(substr($9, 3), 'hex')`, filter)})
  UNION ALL (${filedUnder(`cctp_tag('', 'reference ' || $11)`, filter)})))`;

export class PgJobIndex implements JobIndex {
  constructor(
    private readonly db: EntityManager,
    private readonly serving: Serving,
  ) {}

  /** Gives the first three parameters of a statement that reads the waits. */
  private waitsAt(now: number): unknown[] {
    const { home, routes, routesVersion } = this.serving;
    const places = (deployments: Deployment[]) => deployments.map(({ chainId, contract }) => `${chainId}:${contract}`);
    return [routesVersion === '' ? places([home, NO_ROUTER]) : null, places(routes), toDate(now)];
  }

  search(filter: JobFilter, now: number): Promise<Page<Job>> {
    const { clues } = filter;
    const sought = clues ? [clues.burnTxHashes, clues.word, clues.transferIds, clues.reference] : [];
    return this.page(clues ? matching(filter) : FILTERED, filter, now, sought);
  }

  /** The words are those that the trigger `cctp_tag_job` files a client's job under. A reference narrows the most. */
  history({ client, reference, sender, recipient, ...filter }: HistoryFilter): Promise<Page<Job>> {
    const parties = [sender && `from ${sender}`, recipient && `to ${recipient}`].filter(Boolean).join(' ') || 'all';
    const narrowest = reference === undefined ? parties : `reference ${reference}`;
    const ids = filedUnder('cctp_tag($8, $9)', filter, `($9 = $10 OR ${isFiledUnder('cctp_tag($8, $10)')})`);
    return this.page(`cctp_job WHERE id = ANY(ARRAY(${ids}))`, filter, 0, [client, narrowest, parties]);
  }

  private async page(jobs: string, { status, waitingFor, cursor, limit }: JobFilter, now: number, sought: unknown[]) {
    const values = [...this.waitsAt(now), cursor, status, waitingFor, limit + 1, ...sought];
    return toPage(await new EntityTable(this.db, JobEntity).select(`SELECT * FROM ${jobs} ${NEWEST}`, values), limit);
  }

  waits(now: number): Promise<WaitGroup[]> {
    const sql = `SELECT code, count(DISTINCT job_id)::integer AS jobs, min(since)::float8 AS "oldestSince" FROM ${WAITS} GROUP BY code ORDER BY 3`;
    return rows(this.db, sql, this.waitsAt(now));
  }

  routeWaits(now: number): Promise<RouteWaitGroup[]> {
    const sql = `SELECT route, chain_id::float8 AS "chainId", code, count(*)::integer AS transfers, min(since)::float8 AS "oldestSince"
       FROM ${WAITS} WHERE route IS NOT NULL GROUP BY 1, 2, 3 ORDER BY 5`;
    return rows(this.db, sql, this.waitsAt(now));
  }

  activity(now: number, minutes: number): Promise<ActivityMinute[]> {
    const percentile = (share: number) =>
      `percentile_cont(${share}) WITHIN GROUP (ORDER BY extract(epoch FROM t.confirmed_at - t.attested_at))`;
    const sql = `SELECT ${epochMs('minute')}::float8 AS at, coalesce(confirmed, 0) AS confirmed, "medianSeconds", "p95Seconds"
       FROM generate_series(date_trunc('minute', $1::timestamptz), date_trunc('minute', $2::timestamptz), '1 minute') minute
       LEFT JOIN (
         SELECT date_trunc('minute', t.confirmed_at) AS minute, count(*)::integer AS confirmed,
           ${percentile(0.5)} AS "medianSeconds", ${percentile(0.95)} AS "p95Seconds"
         FROM cctp_transfer t WHERE t.confirmed_at >= date_trunc('minute', $1::timestamptz) GROUP BY 1
       ) a USING (minute) ORDER BY minute`;
    return rows(this.db, sql, [toDate(now - (minutes - 1) * 60_000), toDate(now)]);
  }

  async webhookBacklog() {
    const sql = `SELECT count(*)::integer AS events, ${epochMs('min(at)')}::float8 AS "oldestAt"
       FROM (SELECT at, deliver_at FROM cctp_job_event UNION ALL SELECT at, deliver_at FROM cctp_client_event) e
       WHERE deliver_at IS NOT NULL`;
    const [backlog] = await rows<{ events: number; oldestAt: number | null }>(this.db, sql);
    return backlog ?? { events: 0, oldestAt: null };
  }
}
