import type { EntityManager } from 'typeorm';
import type {
  EventStore,
  FailedDeliveries,
  FailedDelivery,
  Outbox,
  StoredEvent,
  Undelivered,
} from '../../../application/cctp/event-ports.js';
import type { Retry } from '../../../application/webhooks/outbox.js';
import { isNotice } from '../../../domain/cctp/job-events.js';
import type { Job } from '../../../domain/cctp/job.js';
import { batch, epochMs, rows, toDate, toPage } from '../sql.js';

/** Says whose events go into an outbox. A client that this replica does not know may have a webhook on another. */
export interface Subscribers {
  operator: boolean;
  clientsWithoutWebhook: string[];
}

export const NO_SUBSCRIBERS: Subscribers = { operator: false, clientsWithoutWebhook: [] };

type EventRow = Omit<StoredEvent, 'at'> & { at: Date };

const EVENT = 'e.job_id AS "jobId", e.sequence, e.type, e.at, e.summary, e.transfers';
const EVENT_RECORD = '"jobId" bigint, sequence integer, type text, at timestamptz, summary jsonb, transfers jsonb';
const toEvent = (row: EventRow): StoredEvent => ({ ...row, at: row.at.getTime() });
const records = (events: StoredEvent[]) => batch(events.map((event) => ({ ...event, at: toDate(event.at) })));

export class PgEventStore implements EventStore {
  constructor(
    private readonly db: EntityManager,
    private readonly subscribers: Subscribers,
  ) {}

  async append(events: (StoredEvent & { clients: string[] })[]): Promise<void> {
    const { operator } = this.subscribers;
    // The transfers are most of an event's size, so they are kept only for a webhook or for a stream's notice.
    const kept = events.map((event) => (operator || isNotice(event.type) ? event : { ...event, transfers: null }));
    await this.db.query(
      `INSERT INTO cctp_job_event (job_id, sequence, type, at, summary, transfers, deliver_at)
       SELECT *, CASE WHEN $2 THEN r.at END FROM jsonb_to_recordset($1) AS r (${EVENT_RECORD})`,
      [records(kept), operator],
    );
    await this.copyToClients(events.flatMap((event) => event.clients.map((client) => ({ ...event, client }))));
  }

  offer(client: string, event: StoredEvent): Promise<void> {
    return this.copyToClients([{ ...event, client }]);
  }

  async after(cursors: Map<string, number>): Promise<StoredEvent[]> {
    const sql = `SELECT ${EVENT} FROM unnest($1::bigint[], $2::integer[]) AS c (job_id, sequence)
       JOIN cctp_job_event e ON e.job_id = c.job_id AND e.sequence > c.sequence ORDER BY e.job_id, e.sequence`;
    return (await rows<EventRow>(this.db, sql, [[...cursors.keys()], [...cursors.values()]])).map(toEvent);
  }

  private async copyToClients(copies: (StoredEvent & { client: string })[]): Promise<void> {
    const wanted = copies.filter(({ client }) => !this.subscribers.clientsWithoutWebhook.includes(client));
    if (wanted.length === 0) return;
    await this.db.query(
      `INSERT INTO cctp_client_event (job_id, sequence, type, at, summary, transfers, client, deliver_at)
       SELECT *, r.at FROM jsonb_to_recordset($1) AS r (${EVENT_RECORD}, client text) ON CONFLICT DO NOTHING`,
      [records(wanted)],
    );
  }
}

type OutboxRow = EventRow &
  Pick<Job, 'sourceDomain' | 'txHash' | 'claims' | 'traceparent'> & {
    id: string;
    createdAt: Date;
    deliverAt: Date;
    lastFailure: Retry['after'] | null;
  };

/** The operator's outbox is the history itself, where version 0.1.0 looks for it. In each statement, $1 is the client. */
const outboxOf = (client: string | null) =>
  client === null
    ? { table: 'cctp_job_event', ours: '$1::text IS NULL' }
    : { table: 'cctp_client_event', ours: 'client = $1' };

export function pgOutbox(db: EntityManager, client: string | null): Outbox {
  const { table, ours } = outboxOf(client);
  const one = `${ours} AND job_id = $2 AND sequence = $3`;
  return {
    client,

    async undelivered(which, except, limit) {
      // An untried event is due whatever the clock says, since the clock may have stepped back.
      const [isDue, values] =
        which === 'untried'
          ? ['last_failure IS NULL AND deliver_at IS NOT NULL', []]
          : ['last_failure IS NOT NULL AND deliver_at <= $4', [toDate(which.retryBy)]];
      const found = await rows<OutboxRow>(
        db,
        `SELECT ${EVENT}, e.id, e.deliver_at AS "deliverAt", e.last_failure AS "lastFailure",
           j.source_domain AS "sourceDomain", j.tx_hash AS "txHash", j.created_at AS "createdAt", j.claims, j.traceparent
         FROM ${table} e JOIN cctp_job j ON j.id = e.job_id
         WHERE ${ours} AND e.deliver_at IS NOT NULL AND e.job_id = ANY(ARRAY(
           SELECT job_id FROM ${table} WHERE ${ours} AND ${isDue} AND job_id <> ALL($2) ORDER BY deliver_at LIMIT $3))
         ORDER BY e.job_id, e.sequence`,
        [client, except, limit, ...values],
      );
      const byJob = new Map<string, Undelivered[]>();
      for (const {
        id,
        deliverAt,
        lastFailure,
        sourceDomain,
        txHash,
        createdAt,
        claims,
        traceparent,
        ...event
      } of found) {
        const job = { sourceDomain, txHash, claims, traceparent, createdAt: createdAt.getTime() };
        const retry = lastFailure && { at: deliverAt.getTime(), after: lastFailure };
        byJob.set(event.jobId, [...(byJob.get(event.jobId) ?? []), { id, event: toEvent(event), job, retry }]);
      }
      return byJob;
    },

    async delivered({ jobId, sequence }) {
      const cleared = 'deliver_at = NULL, last_failure = NULL, problem = NULL, failure_id = NULL';
      const statement = client === null ? `UPDATE ${table} SET ${cleared}` : `DELETE FROM ${table}`;
      await db.query(`${statement} WHERE ${one}`, [client, jobId, sequence]);
    },

    async failed({ jobId, sequence }, problem, retry) {
      await db.query(
        `UPDATE ${table} SET deliver_at = $4, last_failure = $5, problem = $6,
           failure_id = coalesce(failure_id, nextval('cctp_failure_id'))
         WHERE ${one} AND deliver_at IS NOT NULL`,
        [client, jobId, sequence, toDate(retry?.at ?? null), retry?.after ?? null, problem],
      );
    },

    async postpone(jobId, sequences, { at, after }) {
      await db.query(
        `UPDATE ${table} SET deliver_at = greatest(deliver_at, $4), last_failure = $5
         WHERE ${ours} AND job_id = $2 AND sequence = ANY($3) AND deliver_at IS NOT NULL`,
        [client, jobId, sequences, toDate(at), after],
      );
    },
  };
}

export function pgFailedDeliveries(db: EntityManager): FailedDeliveries {
  const select = (where: string, values: unknown[]) => {
    const from = (table: string, client: string) =>
      `(SELECT failure_id, ${client} AS client, job_id, sequence, type, at, problem, deliver_at FROM ${table}
        WHERE failure_id IS NOT NULL AND ${where} ORDER BY failure_id DESC LIMIT $2)`;
    return rows<FailedDelivery & { jobId: string }>(
      db,
      `SELECT failure_id AS id, client, job_id AS "jobId", j.source_domain AS "sourceDomain", j.tx_hash AS "txHash",
         e.sequence, type, problem, ${epochMs('at')}::float8 AS at, ${epochMs('deliver_at')}::float8 AS "nextTryAt"
       FROM (${from('cctp_job_event', 'NULL::text')} UNION ALL ${from('cctp_client_event', 'client')}) e
       JOIN cctp_job j ON j.id = e.job_id ORDER BY failure_id DESC LIMIT $2`,
      values,
    );
  };
  return {
    list: async ({ cursor, limit }) =>
      toPage(await select('($1::bigint IS NULL OR failure_id < $1)', [cursor, limit + 1]), limit),

    async resend(id, now) {
      const [failure] = await select('failure_id = $1', [id, 1]);
      if (!failure) return null;
      const { table, ours } = outboxOf(failure.client);
      await db.query(
        `UPDATE ${table} SET deliver_at = $4, last_failure = NULL
         WHERE ${ours} AND job_id = $2 AND (sequence = $3 OR last_failure = 'unavailable')`,
        [failure.client, failure.jobId, failure.sequence, toDate(now)],
      );
      return { ...failure, nextTryAt: now };
    },
  };
}
