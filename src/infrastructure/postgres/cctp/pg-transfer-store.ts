import type { EntityManager } from 'typeorm';
import type { TransferStore } from '../../../application/cctp/stores.js';
import type { Deployment } from '../../../domain/cctp/deployment.js';
import type { Transfer } from '../../../domain/cctp/transfer.js';
import type { WaitCode } from '../../../domain/cctp/wait-codes.js';
import type { Hex } from '../../../domain/hex.js';
import { EntityTable } from '../entity-table.js';
import { rows, toDate } from '../sql.js';
import { TransferEntity } from './entities.js';

const OURS = 'chain_id = $1 AND router = $2';
const EXPOSED = `${OURS} AND status IN ('attested', 'submitted') AND intent_key IS NOT NULL
  AND remote_domain IS NOT NULL AND (paused_since IS NULL OR paused_since > $3)`;

export class PgTransferStore implements TransferStore {
  private readonly table: EntityTable<Transfer>;

  constructor(private readonly db: EntityManager) {
    this.table = new EntityTable(db, TransferEntity);
  }

  async add(entries: { jobId: string; transfer: Transfer }[]): Promise<Hex[]> {
    const added = await this.table.insertNew<Hex>(entries.map(({ transfer }) => transfer));
    await this.db.query(
      `INSERT INTO cctp_job_transfer (job_id, transfer_id) SELECT * FROM unnest($1::bigint[], $2::text[]) ON CONFLICT DO NOTHING`,
      [entries.map(({ jobId }) => jobId), entries.map(({ transfer }) => transfer.id)],
    );
    return added;
  }

  async ofJobs(jobIds: string[]): Promise<Map<string, Transfer[]>> {
    const found = await rows<{ job_id: string }>(
      this.db,
      `SELECT l.job_id, t.* FROM cctp_job_transfer l JOIN cctp_transfer t ON t.id = l.transfer_id
       WHERE l.job_id = ANY($1) ORDER BY t.attested_at, t.id`,
      [jobIds],
    );
    const byJob = new Map(jobIds.map((id): [string, Transfer[]] => [id, []]));
    for (const row of found) byJob.get(row.job_id)?.push(this.table.hydrate(row));
    return byJob;
  }

  async jobIdsOf(ids: Hex[]): Promise<string[]> {
    const sql = 'SELECT DISTINCT job_id FROM cctp_job_transfer WHERE transfer_id = ANY($1)';
    return (await rows<{ job_id: string }>(this.db, sql, [ids])).map((row) => row.job_id);
  }

  due({ chainId, router }: Deployment, now: number, limit: number): Promise<Transfer[]> {
    return this.table.select(
      `SELECT * FROM cctp_transfer WHERE ${OURS} AND due_at <= $3 ORDER BY amount DESC, due_at LIMIT $4`,
      [chainId, router, toDate(now), limit],
    );
  }

  async wakeHeld({ chainId, router }: Deployment, now: number): Promise<void> {
    await this.db.query(`UPDATE cctp_transfer SET due_at = $3 WHERE ${OURS} AND due_at > $3`, [
      chainId,
      router,
      toDate(now),
    ]);
  }

  async exposedDomains({ chainId, router }: Deployment, pausedAfter: number): Promise<number[]> {
    const sql = `SELECT DISTINCT remote_domain AS domain FROM cctp_transfer WHERE ${EXPOSED}`;
    const found = await rows<{ domain: string }>(this.db, sql, [chainId, router, toDate(pausedAfter)]);
    return found.map(({ domain }) => Number(domain));
  }

  exposedTo({ chainId, router }: Deployment, remoteDomain: number, pausedAfter: number): Promise<Transfer[]> {
    const sql = `SELECT * FROM cctp_transfer WHERE ${EXPOSED} AND remote_domain = $4`;
    return this.table.select(sql, [chainId, router, toDate(pausedAfter), remoteDomain]);
  }

  async anyWaitsFor({ chainId, router }: Deployment, code: WaitCode): Promise<boolean> {
    const sql = `SELECT FROM cctp_transfer WHERE ${OURS} AND status IN ('attested', 'submitted') AND waiting_for->>'code' = $3 LIMIT 1`;
    return (await rows(this.db, sql, [chainId, router, code])).length > 0;
  }

  lock(ids: Hex[]): Promise<Transfer[]> {
    return this.table.select('SELECT * FROM cctp_transfer WHERE id = ANY($1) ORDER BY id FOR NO KEY UPDATE', [ids]);
  }

  save(transfers: Transfer[]): Promise<void> {
    return this.table.update(transfers.map((transfer) => ({ ...transfer, version: transfer.version + 1 })));
  }
}
