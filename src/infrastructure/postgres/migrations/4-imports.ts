import { forwardMigration } from './forward-migration.js';

const sql = `
  -- The SQLite files that have been imported, by their contents.
  CREATE TABLE cctp_import (
    fingerprint text PRIMARY KEY,
    path        text NOT NULL,
    jobs_found  integer NOT NULL,
    jobs_added  integer NOT NULL,
    imported_at timestamptz NOT NULL DEFAULT now()
  );
`;

export const imports = forwardMigration(4, 'Imports', sql);
