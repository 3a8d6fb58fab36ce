import { forwardMigration } from './forward-migration.js';

const POLICY_HOLDS = `('below_minimum', 'gas_limit', 'budget')`;
/** Version 0.1.0 moves a job on without clearing `held`, so the status must agree. */
const isHeld = (row: string) => `(${row}.held AND ${row}.status = 'attested')`;

const sql = `
  ALTER TABLE cctp_job
    ADD COLUMN recheck_at timestamptz,
    ADD COLUMN held boolean NOT NULL DEFAULT false,
    ADD COLUMN poster integer,
    ADD COLUMN canonical_hash text;

  -- It is set only where a hash has several spellings. Older jobs have none, because two of them may share a hash.
  CREATE UNIQUE INDEX cctp_job_canonical ON cctp_job (canonical_hash, source_domain) WHERE canonical_hash IS NOT NULL;
  CREATE INDEX cctp_job_displaceable ON cctp_job (polling_since, id) INCLUDE (poster)
    WHERE seen_at IS NULL AND status IN ('pending', 'polling');
  CREATE INDEX cctp_job_displaced ON cctp_job (polling_since, id) WHERE poll_error = 'displaced';
  CREATE INDEX cctp_job_recheck ON cctp_job (recheck_at) WHERE recheck_at IS NOT NULL AND poll_error = 'displaced';

  UPDATE cctp_job j SET held = true WHERE status = 'attested' AND NOT EXISTS (
    SELECT FROM cctp_job_transfer l JOIN cctp_transfer t ON t.id = l.transfer_id
    WHERE l.job_id = j.id
      AND (t.status = 'submitted' OR t.status = 'attested' AND coalesce(t.waiting_for->>'code', '') NOT IN ${POLICY_HOLDS}));

  -- The held jobs are the sum of these rows, which writers share out as they do those of cctp_job_tally.
  CREATE TABLE cctp_held_tally (
    id   bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    jobs bigint NOT NULL
  );
  INSERT INTO cctp_held_tally (jobs) SELECT count(*) FROM cctp_job WHERE ${isHeld('cctp_job')};

  CREATE FUNCTION cctp_tally_held() RETURNS trigger LANGUAGE plpgsql AS $$
  DECLARE
    delta integer := CASE WHEN ${isHeld('NEW')} THEN 1 ELSE -1 END;
  BEGIN
    UPDATE cctp_held_tally SET jobs = jobs + delta
    WHERE id = (SELECT id FROM cctp_held_tally LIMIT 1 FOR UPDATE SKIP LOCKED);
    IF NOT FOUND THEN
      INSERT INTO cctp_held_tally (jobs) VALUES (delta);
    END IF;
    RETURN NULL;
  END $$;

  -- A job is never held when it is inserted or deleted.
  CREATE TRIGGER tally_held AFTER UPDATE ON cctp_job FOR EACH ROW WHEN (${isHeld('OLD')} <> ${isHeld('NEW')})
    EXECUTE FUNCTION cctp_tally_held();
`;

export const jobPlaces = forwardMigration(13, 'JobPlaces', sql);
