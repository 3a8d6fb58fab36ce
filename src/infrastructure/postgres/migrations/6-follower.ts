import { forwardMigration } from './forward-migration.js';

const sql = `
  CREATE TABLE chain_cursor (
    chain_id     bigint PRIMARY KEY,
    name         text NOT NULL,
    first_block  bigint NOT NULL,
    head_number  bigint NOT NULL,
    tip_number   bigint NOT NULL,
    tip_hash     text NOT NULL,
    tip_time     bigint NOT NULL,
    final_number bigint NOT NULL,
    halted       text,
    rewind_to    bigint,
    rewinds      integer NOT NULL,
    version      bigint NOT NULL,
    blocks_per_second float8,
    seen_at      timestamptz NOT NULL
  );

  -- Every block from the final one to the tip, and some before.
  CREATE TABLE chain_block (
    chain_id bigint NOT NULL,
    number   bigint NOT NULL,
    hash     text NOT NULL,
    PRIMARY KEY (chain_id, number)
  );

  CREATE TABLE chain_coverage (
    chain_id bigint NOT NULL,
    stream   text NOT NULL,
    blocks   int8multirange NOT NULL,
    PRIMARY KEY (chain_id, stream)
  );

  CREATE TABLE chain_reorg (
    id                     bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    chain_id               bigint NOT NULL,
    detected_at            timestamptz NOT NULL,
    unwind_from_block      bigint NOT NULL,
    canonical_resume_block bigint NOT NULL,
    depth                  bigint NOT NULL,
    old_tip_hash           text NOT NULL,
    new_tip_hash           text NOT NULL,
    reason                 text NOT NULL
  );
  CREATE INDEX chain_reorg_by_chain ON chain_reorg (chain_id, id);
  CREATE INDEX chain_reorg_by_time ON chain_reorg (detected_at);

  -- The deepest reorg that was mended while a lane was not configured on the chain. The lane reverts it when it is back.
  CREATE TABLE chain_missed_reorg (
    chain_id   bigint NOT NULL,
    lane       text NOT NULL,
    reorg_id   bigint NOT NULL REFERENCES chain_reorg,
    from_block bigint NOT NULL,
    PRIMARY KEY (chain_id, lane)
  );

  CREATE TABLE chain_undecodable_log (
    chain_id     bigint NOT NULL,
    block_number bigint NOT NULL,
    tx_hash      text NOT NULL,
    position     integer NOT NULL,
    subscription text NOT NULL,
    log          jsonb NOT NULL,
    PRIMARY KEY (chain_id, block_number, tx_hash, position, subscription)
  );
`;

export const follower = forwardMigration(6, 'Follower', sql);
