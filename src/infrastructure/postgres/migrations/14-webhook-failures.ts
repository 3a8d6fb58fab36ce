import { forwardMigration } from './forward-migration.js';

const sql = `
  -- Null until a delivery of the event, or of an earlier one that it waits for, has failed.
  ALTER TABLE cctp_job_event ADD COLUMN last_failure text;
  CREATE INDEX cctp_job_event_untried ON cctp_job_event (deliver_at)
    WHERE deliver_at IS NOT NULL AND last_failure IS NULL;
`;

export const webhookFailures = forwardMigration(14, 'WebhookFailures', sql);
