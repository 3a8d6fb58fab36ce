import type { EntityManager } from 'typeorm';
import type { JobStore } from '../../../application/cctp/stores.js';
import type { Deployment } from '../../../domain/cctp/deployment.js';
import type { BurnTx, Job, JobStatus } from '../../../domain/cctp/job.js';
import type { DueJobs } from '../../../domain/cctp/poll-schedule.js';
import { EntityTable } from '../entity-table.js';
import { rows, toDate } from '../sql.js';
import { JobEntity } from './entities.js';
import { jobInserts } from './job-inserts.js';

export class PgJobStore implements JobStore {
  private readonly table: EntityTable<Job>;
  private readonly insert: ReturnType<typeof jobInserts>;

  constructor(private readonly db: EntityManager) {
    this.table = new EntityTable(db, JobEntity);
    this.insert = jobInserts(db);
  }

  create(
    { sourceDomain, txHash }: BurnTx,
    { chainId, router }: Deployment,
    now: number,
    traceparent: string | null,
  ): Promise<boolean> {
    return this.insert({ sourceDomain, txHash, chainId, router, at: new Date(now), traceparent });
  }

  withHash(txHash: string): Promise<Job[]> {
    return this.table.select('SELECT * FROM cctp_job WHERE tx_hash = $1', [txHash]);
  }

  async due({ chainId, router }: Deployment, now: number, limit: number, except: string[]): Promise<DueJobs<string>> {
    const queue = (where: string, order: string) =>
      `ARRAY(SELECT id FROM cctp_job WHERE next_poll_at <= $3 AND chain_id = $1 AND router = $2 AND id <> ALL($5)
             AND ${where} ORDER BY ${order} LIMIT $4)`;
    const [due] = await rows<DueJobs<string>>(
      this.db,
      `SELECT ${queue('seen_at IS NOT NULL', 'next_poll_at')} AS seen,
              ${queue('seen_at IS NULL AND polls = 0', 'polling_since DESC, id DESC')} AS fresh,
              ${queue('seen_at IS NULL AND polls > 0', 'polling_since DESC, id DESC')} AS recent,
              ${queue('seen_at IS NULL', 'next_poll_at')} AS overdue`,
      [chainId, router, toDate(now), limit, except],
    );
    return due ?? { seen: [], fresh: [], recent: [], overdue: [] };
  }

  async countByStatus(): Promise<Partial<Record<JobStatus, number>>> {
    const counts = await rows<{ status: JobStatus; jobs: string }>(
      this.db,
      'SELECT status, sum(jobs) AS jobs FROM cctp_job_tally GROUP BY status HAVING sum(jobs) <> 0',
    );
    return Object.fromEntries(counts.map(({ status, jobs }) => [status, Number(jobs)]));
  }

  async countOpen(): Promise<number> {
    const sql = `SELECT coalesce(sum(jobs), 0) AS jobs FROM cctp_job_tally WHERE status NOT IN ('confirmed', 'failed')`;
    return Number((await rows<{ jobs: string }>(this.db, sql))[0]?.jobs);
  }

  lock(ids: string[]): Promise<Job[]> {
    return this.table.select('SELECT * FROM cctp_job WHERE id = ANY($1) ORDER BY id FOR NO KEY UPDATE', [ids]);
  }

  save(jobs: Job[]): Promise<void> {
    return this.table.update(jobs);
  }
}
