import type { EntityManager } from 'typeorm';
import type { EventStore, Undelivered } from '../../../application/cctp/stores.js';
import type { JobEvent } from '../../../domain/cctp/job-event.js';
import { batch, rows, toDate } from '../sql.js';

type EventRow = Omit<JobEvent, 'at'> & { at: Date };
type OutboxRow = EventRow & { id: string; sourceDomain: number; txHash: string; createdAt: Date };

const EVENT = 'e.job_id AS "jobId", e.sequence, e.type, e.at, e.summary';
const toEvent = (row: EventRow): JobEvent => ({ ...row, at: row.at.getTime() });

export class PgEventStore implements EventStore {
  constructor(
    private readonly db: EntityManager,
    /** Whether new events enter the outbox. */
    private readonly webhooks: boolean,
  ) {}

  async append(events: JobEvent[]): Promise<void> {
    await this.db.query(
      `INSERT INTO cctp_job_event (job_id, sequence, type, at, summary, deliver_at)
       SELECT *, CASE WHEN $2 THEN r.at END
       FROM jsonb_to_recordset($1) AS r ("jobId" bigint, sequence integer, type text, at timestamptz, summary jsonb)`,
      [batch(events.map((event) => ({ ...event, at: toDate(event.at) }))), this.webhooks],
    );
  }

  async after(cursors: Map<string, number>): Promise<JobEvent[]> {
    const found = await rows<EventRow>(
      this.db,
      `SELECT ${EVENT} FROM unnest($1::bigint[], $2::integer[]) AS c (job_id, sequence)
       JOIN cctp_job_event e ON e.job_id = c.job_id AND e.sequence > c.sequence ORDER BY e.job_id, e.sequence`,
      [[...cursors.keys()], [...cursors.values()]],
    );
    return found.map(toEvent);
  }

  async undelivered(now: number, limit: number): Promise<Undelivered[]> {
    const found = await rows<OutboxRow>(
      this.db,
      `SELECT ${EVENT}, e.id, j.source_domain AS "sourceDomain", j.tx_hash AS "txHash", j.created_at AS "createdAt"
       FROM cctp_job_event e JOIN cctp_job j ON j.id = e.job_id WHERE e.deliver_at <= $1 ORDER BY e.deliver_at LIMIT $2`,
      [toDate(now), limit],
    );
    return found.map(({ id, sourceDomain, txHash, createdAt, ...event }) => {
      return { id, event: toEvent(event), job: { sourceDomain, txHash, createdAt: createdAt.getTime() } };
    });
  }

  async scheduleDelivery({ jobId, sequence }: JobEvent, at: number | null): Promise<void> {
    await this.db.query(
      'UPDATE cctp_job_event SET deliver_at = $3 WHERE job_id = $1 AND sequence = $2 AND deliver_at IS NOT NULL',
      [jobId, sequence, toDate(at)],
    );
  }
}
