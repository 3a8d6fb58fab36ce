import { forwardMigration } from './forward-migration.js';

/** Long histories, of which the loops read only the few open rows. */
const QUEUES = ['cctp_job', 'cctp_job_event', 'cctp_transfer', 'sender_intent', 'sender_slot'];

const sql = `
  -- The jobs of a status are the sum of its rows. A writer takes a row that nobody holds, or adds one,
  -- so none waits for another.
  CREATE TABLE cctp_job_tally (
    id     bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    status text NOT NULL,
    jobs   bigint NOT NULL
  );

  CREATE FUNCTION cctp_tally(counted text, delta bigint) RETURNS void LANGUAGE plpgsql AS $$
  BEGIN
    UPDATE cctp_job_tally SET jobs = jobs + delta
    WHERE id = (SELECT id FROM cctp_job_tally WHERE status = counted LIMIT 1 FOR UPDATE SKIP LOCKED);
    IF NOT FOUND THEN
      INSERT INTO cctp_job_tally (status, jobs) VALUES (counted, delta);
    END IF;
  END $$;

  CREATE FUNCTION cctp_tally_jobs() RETURNS trigger LANGUAGE plpgsql AS $$
  BEGIN
    IF TG_OP = 'INSERT' THEN
      PERFORM cctp_tally(status, count(*)) FROM added GROUP BY status;
    ELSIF TG_OP = 'DELETE' THEN
      PERFORM cctp_tally(status, -count(*)) FROM removed GROUP BY status;
    ELSE
      PERFORM cctp_tally(status, sum(delta))
      FROM (SELECT status, 1 AS delta FROM added UNION ALL SELECT status, -1 FROM removed) changes
      GROUP BY status HAVING sum(delta) <> 0;
    END IF;
    RETURN NULL;
  END $$;

  -- For each statement and not each row: an import would otherwise rewrite one row a million times in its transaction.
  CREATE TRIGGER tally_inserts AFTER INSERT ON cctp_job REFERENCING NEW TABLE AS added
    EXECUTE FUNCTION cctp_tally_jobs();
  CREATE TRIGGER tally_updates AFTER UPDATE ON cctp_job REFERENCING NEW TABLE AS added OLD TABLE AS removed
    EXECUTE FUNCTION cctp_tally_jobs();
  CREATE TRIGGER tally_deletes AFTER DELETE ON cctp_job REFERENCING OLD TABLE AS removed
    EXECUTE FUNCTION cctp_tally_jobs();

  -- After the triggers, whose lock holds off every writer until the commit.
  INSERT INTO cctp_job_tally (status, jobs)
  SELECT status, count(*) FROM cctp_job GROUP BY status;

  -- In the order of a search, which would otherwise walk past the finished jobs.
  DROP INDEX cctp_job_open;
  CREATE INDEX cctp_job_open ON cctp_job (status, id) WHERE status NOT IN ('confirmed', 'failed');

  -- By default dead rows clog the open ones' indexes until they are a fifth of the history, and a table's mere size
  -- makes the planner start workers.
  ${QUEUES.map((table) => `ALTER TABLE ${table} SET (autovacuum_vacuum_scale_factor = 0.02, parallel_workers = 0);`).join('\n')}
`;

export const jobTally = forwardMigration(9, 'JobTally', sql);
