import { forwardMigration } from './forward-migration.js';

const sql = `
  ALTER TABLE chain_cursor ADD COLUMN history_problem text;
  ALTER TABLE cctp_transfer
    ADD COLUMN searching boolean NOT NULL DEFAULT false,
    ADD COLUMN searches integer NOT NULL DEFAULT 0;
`;

export const searches = forwardMigration(12, 'Searches', sql);
