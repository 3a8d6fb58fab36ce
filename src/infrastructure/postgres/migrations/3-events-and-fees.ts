import { forwardMigration } from './forward-migration.js';

const sql = `
  ALTER TABLE cctp_job ADD COLUMN sequence integer NOT NULL DEFAULT 0;
  CREATE INDEX cctp_job_open ON cctp_job (status) WHERE status NOT IN ('confirmed', 'failed');

  -- The job's history, what event streams read, and the webhook outbox.
  CREATE TABLE cctp_job_event (
    job_id     bigint NOT NULL REFERENCES cctp_job,
    sequence   integer NOT NULL,
    id         uuid NOT NULL DEFAULT gen_random_uuid(),
    type       text NOT NULL,
    at         timestamptz NOT NULL,
    summary    jsonb NOT NULL,
    deliver_at timestamptz,
    PRIMARY KEY (job_id, sequence)
  );
  CREATE INDEX cctp_job_event_outbox ON cctp_job_event (deliver_at) WHERE deliver_at IS NOT NULL;

  CREATE TABLE cctp_fee (
    source_domain integer PRIMARY KEY,
    rates         jsonb,
    fetched_at    timestamptz,
    wanted        boolean NOT NULL
  );
`;

export const eventsAndFees = forwardMigration(3, 'EventsAndFees', sql);
