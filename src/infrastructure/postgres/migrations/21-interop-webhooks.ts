import { forwardMigration } from './forward-migration.js';

const sql = `
  -- The two tables are taken in the order in which a running follower of version 0.1.0 takes them.
  CREATE INDEX interop_event_relays_by_tx ON interop_event (tx_hash) WHERE kind = 'relayed';
  ALTER TABLE interop_message ADD COLUMN was_relayed boolean NOT NULL DEFAULT false;

  -- A row stands for something that has no row of its own to lock. It holds no data, and may be deleted at any time.
  CREATE TABLE interop_lock (name text PRIMARY KEY);

  -- The outbox of the interop webhook. A delivered notice is deleted, and one that was given up has no deliver_at.
  CREATE TABLE interop_notice (
    sequence     bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id           uuid NOT NULL DEFAULT gen_random_uuid(),
    message_hash text NOT NULL,
    type         text NOT NULL,
    at           timestamptz NOT NULL,
    data         jsonb NOT NULL,
    traceparent  text,
    deliver_at   timestamptz,
    last_failure text,
    problem      text
  );
  CREATE INDEX interop_notice_by_message ON interop_notice (message_hash);
  CREATE INDEX interop_notice_untried ON interop_notice (deliver_at) WHERE last_failure IS NULL;
  CREATE INDEX interop_notice_retries ON interop_notice (deliver_at) WHERE last_failure IS NOT NULL;
  CREATE INDEX interop_notice_failed ON interop_notice (sequence) WHERE problem IS NOT NULL;
`;

export const interopWebhooks = forwardMigration(21, 'InteropWebhooks', sql);
