import { forwardMigration } from './forward-migration.js';

const sql = `
  ALTER TABLE sender_intent ADD COLUMN expectation jsonb, ADD COLUMN abandoned jsonb;
  ALTER TABLE sender_slot ADD COLUMN stranded boolean NOT NULL DEFAULT false;
  ALTER TABLE sender_attempt ADD COLUMN rollup_fee numeric NOT NULL DEFAULT 0;
  ALTER TABLE cctp_transfer ADD COLUMN wasted jsonb;

  CREATE TABLE cctp_fast_allowance (
    only_row   boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    allowance  numeric,
    fetched_at timestamptz,
    wanted     boolean NOT NULL
  );
`;

export const boundedCosts = forwardMigration(11, 'BoundedCosts', sql);
