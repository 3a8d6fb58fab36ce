import DataLoader from 'dataloader';
import type { EntityManager } from 'typeorm';
import type { JobStore, Posting } from '../../../application/cctp/ports.js';
import { codeOf } from '../../../application/errors.js';
import { spellingsOf } from '../../../domain/cctp/domains.js';
import type { BurnTx, Job, JobStatus } from '../../../domain/cctp/job.js';
import type { PollLoad } from '../../../domain/cctp/poll-delay.js';
import type { DueJobs } from '../../../domain/cctp/poll-schedule.js';
import type { Deployment } from '../../../domain/cctp/transfer.js';
import { feltSpellings } from '../../../domain/cctp/tx-hash.js';
import type { Hex } from '../../../domain/hex.js';
import { EntityTable } from '../bulk-statements.js';
import { batch, DEADLOCK, rows, toDate, toMs } from '../sql.js';
import { JobEntity } from './entities.js';

const OPEN = `(SELECT coalesce(sum(jobs), 0) FROM cctp_job_tally WHERE status NOT IN ('confirmed', 'failed'))
  - (SELECT coalesce(sum(jobs), 0) FROM cctp_held_tally)`;
const DISPLACEABLE = `cctp_job WHERE (seen_at IS NULL AND status IN ('pending', 'polling') OR unadmitted)
  AND claims = '[]'`;
const POLLED = 'cctp_job WHERE next_poll_at IS NOT NULL';
const MAX_FLOODING_POSTERS = 1000;

export class PgJobStore implements JobStore {
  private readonly table: EntityTable<Job>;
  private readonly insert: ReturnType<typeof jobInserts>;

  constructor(private readonly db: EntityManager) {
    this.table = new EntityTable(db, JobEntity);
    this.insert = jobInserts(db);
  }

  create({ sourceDomain, txHash }: BurnTx, { chainId, contract }: Deployment, now: number, post?: Posting) {
    const spellings = spellingsOf({ sourceDomain, txHash });
    const job = { sourceDomain, txHash, chainId, contract, at: new Date(now), ...post };
    return this.insert(spellings.length > 1 ? { ...job, spellings } : job);
  }

  async withHash(txHash: string): Promise<Job[]> {
    const sql = 'SELECT * FROM cctp_job WHERE tx_hash = ANY($1)';
    const found = await this.table.select(sql, [[txHash, ...feltSpellings(txHash)]]);
    return found.filter((job) => spellingsOf(job).includes(txHash));
  }

  async due(routers: Deployment[] | 'any', now: number, limit: number, except: string[]): Promise<DueJobs<string>> {
    const tiedTo = routers === 'any' ? null : routers.map(({ chainId, contract }) => `${chainId}:${contract}`);
    const queue = (where: string, order: string, dueAt = 'next_poll_at') =>
      `ARRAY(SELECT id FROM cctp_job WHERE ${dueAt} <= $2 AND ($1::text[] IS NULL OR chain_id || ':' || router = ANY($1))
             AND id <> ALL($4) AND ${where} ORDER BY ${order} LIMIT $3)`;
    const sql = `SELECT ${queue('seen_at IS NOT NULL', 'next_poll_at')} AS seen,
              ${queue('seen_at IS NULL AND polls = 0', 'polling_since DESC, id DESC')} AS fresh,
              ${queue('seen_at IS NULL AND polls > 0', 'polling_since DESC, id DESC')} AS recent,
              ${queue('seen_at IS NULL', 'next_poll_at')} AS overdue,
              ${queue('next_poll_at IS NULL', 'recheck_at', 'recheck_at')} AS displaced,
              ${queue(`claims <> '[]'`, 'polling_since DESC, id DESC')} AS "newOfClients",
              ${queue(`claims <> '[]'`, 'next_poll_at')} AS "overdueOfClients"`;
    const [due] = await rows<DueJobs<string>>(this.db, sql, [tiedTo, toDate(now), limit, except]);
    return (
      due ?? { seen: [], fresh: [], recent: [], overdue: [], displaced: [], newOfClients: [], overdueOfClients: [] }
    );
  }

  async pollLoad(): Promise<PollLoad> {
    const sql = `SELECT (SELECT coalesce(sum(jobs), 0)::integer FROM cctp_job_tally WHERE status IN ('pending', 'polling')) AS open,
       (SELECT count(*)::integer FROM (SELECT FROM ${POLLED} AND seen_at IS NOT NULL LIMIT 100000) burns) AS seen`;
    return (await rows<PollLoad>(this.db, sql))[0] ?? { open: 0, seen: 0 };
  }

  async nextPollAfter(now: number): Promise<number | null> {
    const soonest = (where: string) => `(SELECT min(next_poll_at) FROM ${POLLED} AND next_poll_at > $1 AND ${where})`;
    const sql = `SELECT least(${soonest('seen_at IS NULL')}, ${soonest('seen_at IS NOT NULL')}) AS at`;
    return toMs((await rows<{ at: Date | null }>(this.db, sql, [toDate(now)]))[0]?.at ?? null);
  }

  async countByStatus(): Promise<Partial<Record<JobStatus, number>>> {
    const sql = 'SELECT status, sum(jobs) AS jobs FROM cctp_job_tally GROUP BY status HAVING sum(jobs) <> 0';
    const counts = await rows<{ status: JobStatus; jobs: string }>(this.db, sql);
    return Object.fromEntries(counts.map(({ status, jobs }) => [status, Number(jobs)]));
  }

  async countOpen(): Promise<number> {
    return Number((await rows<{ jobs: string }>(this.db, `SELECT ${OPEN} AS jobs`))[0]?.jobs);
  }

  async countOpenOf(client: string): Promise<number> {
    const sql = `SELECT count(*) AS jobs FROM cctp_job WHERE status NOT IN ('confirmed', 'failed') AND NOT held AND claims @> $1`;
    return Number((await rows<{ jobs: string }>(this.db, sql, [batch([{ client }])]))[0]?.jobs);
  }

  /** Says whether at least `count` open jobs cannot be displaced. The query usually has to read only one job. */
  async hasUndisplaceable(count: number): Promise<boolean> {
    const sql = `WITH excess AS (SELECT ${OPEN} - $1 AS jobs)
       SELECT FROM excess WHERE jobs >= 0 AND (
         SELECT id FROM ${DISPLACEABLE} ORDER BY polling_since, id OFFSET (SELECT greatest(jobs, 0) FROM excess) LIMIT 1
       ) IS NULL`;
    return (await rows(this.db, sql, [count])).length > 0;
  }

  async floodingPosters(few: number): Promise<Job['poster'][]> {
    const sql = `SELECT poster FROM (
         SELECT poster, count(*) AS jobs, max(count(*)) OVER () AS most FROM ${DISPLACEABLE} GROUP BY poster
       ) posters WHERE jobs > $1 AND 2 * jobs > most ORDER BY jobs DESC LIMIT ${MAX_FLOODING_POSTERS}`;
    return (await rows<Pick<Job, 'poster'>>(this.db, sql, [few])).map(({ poster }) => poster);
  }

  async lockDisplaceable(limit: number, posters: Job['poster'][]): Promise<string[]> {
    const oldest = async (where: string, values: unknown[], count: number) => {
      const sql = `SELECT id FROM ${DISPLACEABLE} AND ${where}
        ORDER BY polling_since, id LIMIT $2 FOR NO KEY UPDATE SKIP LOCKED`;
      return (await rows<Pick<Job, 'id'>>(this.db, sql, [values, count])).map(({ id }) => id);
    };
    // Unlike ANY, array_position matches a null, so the jobs with no poster are treated as one poster's.
    const first = posters.length > 0 ? await oldest('array_position($1::integer[], poster) > 0', posters, limit) : [];
    return first.length < limit ? [...first, ...(await oldest('id <> ALL($1)', first, limit - first.length))] : first;
  }

  lock(ids: string[]): Promise<Job[]> {
    return this.table.select('SELECT * FROM cctp_job WHERE id = ANY($1) ORDER BY id FOR NO KEY UPDATE', [ids]);
  }

  save(jobs: Job[]): Promise<void> {
    return this.table.update(jobs);
  }

  async fileUnder(words: Map<string, Hex[]>): Promise<void> {
    const entries = [...words].flatMap(([id, own]) => own.map((word) => ({ id, digits: word.slice(2) })));
    if (entries.length === 0) return;
    await this.db.query(
      `INSERT INTO cctp_job_party (word, job_id, failed)
       SELECT decode(digits, 'hex'), e.id, j.status = 'failed' FROM jsonb_to_recordset($1) AS e (id bigint, digits text),
         LATERAL (SELECT status FROM cctp_job WHERE id = e.id OFFSET 0) j
       ON CONFLICT DO NOTHING`,
      [batch(entries)],
    );
  }
}

interface NewJob extends BurnTx, Deployment, Partial<Posting> {
  at: Date;
  /** A hash that can be written in several ways has all its spellings listed, with the canonical one first. */
  spellings?: string[];
}

const MAX_BATCH = 100;
/** This lock timeout is under `deadlock_timeout`, so in a deadlock the posts retry, not discovery or an import. */
const SHARED_WAIT = '100ms';
const LOCK_TIMEOUT = '55P03';

/**
 * Inserts jobs in a fixed order, so that two such statements cannot deadlock. The canonical hash settles a race
 * between two spellings of one hash, and the look-up finds a job that was stored without a canonical hash.
 */
const inserting = (condition: string) => `
  INSERT INTO cctp_job
    (source_domain, tx_hash, canonical_hash, chain_id, router, created_at, polling_since, next_poll_at, traceparent, poster,
     claims)
  SELECT "sourceDomain", "txHash", spellings[1], "chainId", contract, at, at, at, traceparent, poster,
    coalesce(claims, '[]')
  FROM jsonb_to_recordset($1) AS job("sourceDomain" integer, "txHash" text, spellings text[], "chainId" bigint,
    contract text, at timestamptz, traceparent text, poster integer, claims jsonb)
  WHERE ${condition} AND (spellings IS NULL
    OR NOT EXISTS (SELECT FROM cctp_job WHERE tx_hash = ANY(spellings) AND source_domain = "sourceDomain"))
  ORDER BY coalesce(spellings[1], "txHash"), 1 ON CONFLICT DO NOTHING
  RETURNING source_domain AS "sourceDomain", tx_hash AS "txHash"`;

const ALONE = inserting('true');
/** A batch insert is its own transaction, so its lock timeout is set inside it and costs no round trip. */
const SHARED = inserting(`(SELECT set_config('lock_timeout', '${SHARED_WAIT}', true)) IS NOT NULL`);

const keyOf = ({ sourceDomain, txHash }: BurnTx) => `${sourceDomain}:${txHash}`;

/**
 * Stores a job, and says whether it is new. Jobs that come in one turn of the event loop share one statement, because
 * a statement costs PostgreSQL far more than a row does.
 */
function jobInserts(db: EntityManager): (job: NewJob) => Promise<boolean> {
  const alone = async (job: NewJob) => (await insert(db, ALONE, [job])).includes(true);
  // Inside a transaction a job is inserted alone, because a batch's lock timeout would abort that transaction.
  if (db.queryRunner) return alone;

  // Of several posts of one job only the first is inserted, so that the stored claim is that of the post answered 201.
  const firstOfEach = (jobs: readonly NewJob[]) => [
    ...new Map(jobs.toReversed().map((job) => [keyOf(job), job])).values(),
  ];
  const loader = new DataLoader<NewJob, boolean>((jobs) => insert(db, SHARED, jobs, firstOfEach(jobs)), {
    cache: false,
    maxBatchSize: MAX_BATCH,
    batchScheduleFn: (send) => setImmediate(send),
  });
  return (job) =>
    loader.load(job).catch((error: unknown) => {
      if (![LOCK_TIMEOUT, DEADLOCK].includes(codeOf(error))) throw error;
      // Another transaction has locked one job of the batch. If each is inserted alone, only that one waits.
      return alone(job);
    });
}

async function insert(
  db: EntityManager,
  statement: string,
  jobs: readonly NewJob[],
  distinct = jobs,
): Promise<boolean[]> {
  const created = new Set((await rows<BurnTx>(db, statement, [batch(distinct)])).map(keyOf));
  // If several posts ask for one job, only the first counts as having made it.
  return jobs.map((job) => created.delete(keyOf(job)));
}
