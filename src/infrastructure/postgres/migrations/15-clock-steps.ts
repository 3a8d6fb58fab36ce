import { forwardMigration } from './forward-migration.js';

const sql = `
  -- The latest time that any replica has used.
  CREATE TABLE clock_mark (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    at       timestamptz NOT NULL,
    written_at timestamptz NOT NULL DEFAULT now()
  );

  -- A time here that is still to come shows that the server's clock has stepped back.
  ALTER TABLE lease ADD COLUMN written_at timestamptz NOT NULL DEFAULT now();
`;

export const clockSteps = forwardMigration(15, 'ClockSteps', sql);
