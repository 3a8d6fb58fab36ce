import type { EntityManager } from 'typeorm';
import type { TransferQueue, TransferStore } from '../../../application/cctp/ports.js';
import { DEFAULT_ROUTE, type Deployment, type Transfer } from '../../../domain/cctp/transfer.js';
import type { Hex } from '../../../domain/hex.js';
import { EntityTable } from '../bulk-statements.js';
import { rows, toDate } from '../sql.js';
import { TransferEntity } from './entities.js';
import { fromRow, toRow, type TransferRow } from './transfer-row.js';

const OURS = 'chain_id = $1 AND router = $2';
const SEARCHED = `(searching OR status = 'confirmed')`;
const NOT_QUEUED = `(status <> 'attested' OR intent_key IS NULL)`;
const IN_FLIGHT = `${OURS} AND status IN ('attested', 'submitted') AND intent_key IS NOT NULL
  AND remote_domain IS NOT NULL AND (paused_since IS NULL OR paused_since > $3)`;

export class PgTransferStore implements TransferStore {
  private readonly table: EntityTable<TransferRow>;

  constructor(private readonly db: EntityManager) {
    this.table = new EntityTable(db, TransferEntity);
  }

  async add(entries: { jobId: string; transfer: Transfer }[]): Promise<Hex[]> {
    const added = await this.table.insertNew<Hex>(entries.map(({ transfer }) => toRow(transfer)));
    await this.db.query(
      `INSERT INTO cctp_job_transfer (job_id, transfer_id) SELECT * FROM unnest($1::bigint[], $2::text[]) ON CONFLICT DO NOTHING`,
      [entries.map(({ jobId }) => jobId), entries.map(({ transfer }) => transfer.id)],
    );
    return added;
  }

  async ofJobs(jobIds: string[]): Promise<Map<string, Transfer[]>> {
    const sql = `SELECT l.job_id, t.* FROM cctp_job_transfer l JOIN cctp_transfer t ON t.id = l.transfer_id
       WHERE l.job_id = ANY($1) ORDER BY t.attested_at, t.id`;
    const found = await rows<{ job_id: string }>(this.db, sql, [jobIds]);
    const byJob = new Map(jobIds.map((id): [string, Transfer[]] => [id, []]));
    for (const row of found) byJob.get(row.job_id)?.push(fromRow(this.table.hydrate(row)));
    return byJob;
  }

  async jobIdsOf(ids: Hex[]): Promise<string[]> {
    const sql = 'SELECT DISTINCT job_id FROM cctp_job_transfer WHERE transfer_id = ANY($1)';
    return (await rows<{ job_id: string }>(this.db, sql, [ids])).map((row) => row.job_id);
  }

  async unsigned(): Promise<Transfer[]> {
    const sql = `SELECT * FROM cctp_transfer WHERE status = 'attested' AND intent_key IS NOT NULL AND route <> $1`;
    return (await this.table.select(sql, [DEFAULT_ROUTE])).map(fromRow);
  }

  async notAllowedSince(time: number): Promise<Transfer[]> {
    const sql = `SELECT * FROM cctp_transfer WHERE status = 'attested' AND NOT admitted AND (waiting_for->>'since')::bigint >= $1`;
    return (await this.table.select(sql, [time])).map(fromRow);
  }

  async dueForLastMile(now: number, limit: number): Promise<Transfer[]> {
    const sql = 'SELECT * FROM cctp_transfer WHERE remote_due_at <= $1 ORDER BY remote_due_at LIMIT $2';
    return (await this.table.select(sql, [toDate(now), limit])).map(fromRow);
  }

  async lock(ids: Hex[]): Promise<Transfer[]> {
    const sql = 'SELECT * FROM cctp_transfer WHERE id = ANY($1) ORDER BY id FOR NO KEY UPDATE';
    return (await this.table.select(sql, [ids])).map(fromRow);
  }

  save(transfers: Transfer[]): Promise<void> {
    return this.table.update(transfers.map((transfer) => ({ ...toRow(transfer), version: transfer.version + 1 })));
  }
}

/** In each of the transfer queue's SQL statements, $1 is the chain id and $2 the contract. */
export function pgTransferQueue(db: EntityManager, { chainId, contract }: Deployment): TransferQueue {
  const table = new EntityTable(db, TransferEntity);
  const select = async (where: string, ...values: unknown[]) =>
    (await table.select(`SELECT * FROM cctp_transfer WHERE ${where}`, [chainId, contract, ...values])).map(fromRow);
  const due = `${OURS} AND due_at <= $3`;
  const unconfirmedFirst = `CASE WHEN status <> 'confirmed' THEN due_at END DESC NULLS LAST`;
  return {
    due: (now, limit) =>
      select(
        `${due} AND NOT ${SEARCHED} AND ${NOT_QUEUED} ORDER BY admitted DESC, amount DESC, due_at LIMIT $4`,
        toDate(now),
        limit,
      ),
    dueInQueue: (now, limit) =>
      select(`${due} AND NOT ${SEARCHED} AND NOT ${NOT_QUEUED} ORDER BY due_at LIMIT $4`, toDate(now), limit),
    dueForSearch: (now, limit) =>
      select(`${due} AND ${SEARCHED} ORDER BY ${unconfirmedFirst}, due_at LIMIT $4`, toDate(now), limit),
    async wakeHeld(now) {
      const isHeld = `(due_at > $3 OR status = 'attested' AND NOT admitted)`;
      const sql = `UPDATE cctp_transfer SET due_at = $3 WHERE ${OURS} AND ${isHeld}`;
      await db.query(sql, [chainId, contract, toDate(now)]);
    },
    async domainsInFlight(pausedAfter) {
      const sql = `SELECT DISTINCT remote_domain AS domain FROM cctp_transfer WHERE ${IN_FLIGHT}`;
      const found = await rows<{ domain: string }>(db, sql, [chainId, contract, toDate(pausedAfter)]);
      return found.map(({ domain }) => Number(domain));
    },
    inFlightTo: (domain, pausedAfter) => select(`${IN_FLIGHT} AND remote_domain = $4`, toDate(pausedAfter), domain),
    async waitsForBudgetOf(payer) {
      const waiting = `status IN ('attested', 'submitted') AND waiting_for->>'code' = 'budget' AND $3 = ANY(payers)`;
      return (await select(`${OURS} AND ${waiting} LIMIT 1`, payer)).length > 0;
    },
  };
}
