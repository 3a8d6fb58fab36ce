import { forwardMigration } from './forward-migration.js';

const sql = `
  ALTER TABLE sender_intent ADD COLUMN traceparent text;
  ALTER TABLE cctp_job ADD COLUMN speed text;
  ALTER TABLE cctp_transfer ADD COLUMN reorged boolean NOT NULL DEFAULT false;
  -- Thousands of queued tries can be due for a look at once, and must not lie in the way of a new transfer.
  CREATE INDEX cctp_transfer_examined ON cctp_transfer (chain_id, router, due_at)
    WHERE due_at IS NOT NULL AND (status <> 'attested' OR intent_key IS NULL);
`;

export const pace = forwardMigration(19, 'Pace', sql);
