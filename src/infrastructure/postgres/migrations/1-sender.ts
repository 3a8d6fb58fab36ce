import { forwardMigration } from './forward-migration.js';

const sql = `
  CREATE TABLE lease (
    name       text PRIMARY KEY,
    holder     text NOT NULL,
    expires_at timestamptz NOT NULL
  );

  CREATE TABLE sender_intent (
    key         text PRIMARY KEY,
    position    bigint GENERATED ALWAYS AS IDENTITY,
    chain_id    bigint NOT NULL,
    pool        text NOT NULL,
    target      text NOT NULL,
    data        text NOT NULL,
    access_list jsonb NOT NULL,
    priority    numeric NOT NULL,
    not_after   timestamptz,
    max_gas     numeric,
    state       text NOT NULL DEFAULT 'queued' CHECK (state IN ('queued', 'assigned', 'ended')),
    ending      jsonb CHECK ((ending IS NOT NULL) = (state = 'ended')),
    stop        text CHECK (stop IN ('withdrawn', 'invalid')),
    gas_limit   numeric,
    retry_at    timestamptz,
    waiting_for jsonb,
    unread      boolean NOT NULL DEFAULT false,
    created_at  timestamptz NOT NULL
  );
  CREATE INDEX sender_intent_queue ON sender_intent (chain_id, pool, priority DESC, position) WHERE state = 'queued';
  CREATE INDEX sender_intent_unread ON sender_intent (pool, position) WHERE unread;

  CREATE TABLE sender_slot (
    chain_id     bigint NOT NULL,
    address      text NOT NULL,
    nonce        bigint NOT NULL,
    pool         text NOT NULL,
    intent_key   text REFERENCES sender_intent,
    released     boolean NOT NULL DEFAULT false,
    stage        text NOT NULL DEFAULT 'open' CHECK (stage IN ('open', 'mined', 'confirmed', 'final')),
    tx_hash      text,
    block_number bigint,
    block_hash   text CHECK ((block_hash IS NULL) = (stage = 'open')),
    receipt      jsonb,
    cost         numeric NOT NULL,
    last_send    jsonb,
    version      integer NOT NULL DEFAULT 0,
    created_at   timestamptz NOT NULL,
    PRIMARY KEY (chain_id, address, nonce),
    CHECK (NOT released OR stage = 'final')
  );
  -- With the primary key, this is what keeps an intent from being executed twice.
  CREATE UNIQUE INDEX sender_slot_one_live_nonce ON sender_slot (intent_key) WHERE NOT released;
  CREATE INDEX sender_slot_watched ON sender_slot (chain_id, block_number, block_hash, stage) WHERE stage <> 'final';
  CREATE INDEX sender_slot_unreceipted ON sender_slot (chain_id, address) WHERE stage <> 'final' AND receipt IS NULL;
  CREATE INDEX sender_slot_spending ON sender_slot (chain_id, pool, created_at);

  CREATE TABLE sender_attempt (
    chain_id                 bigint NOT NULL,
    address                  text NOT NULL,
    nonce                    bigint NOT NULL,
    position                 integer NOT NULL,
    kind                     text NOT NULL CHECK (kind IN ('call', 'noop')),
    hash                     text NOT NULL,
    raw                      text NOT NULL,
    gas_limit                numeric NOT NULL,
    max_fee_per_gas          numeric NOT NULL,
    max_priority_fee_per_gas numeric NOT NULL,
    signed_at                timestamptz NOT NULL,
    signed_at_block          bigint NOT NULL,
    PRIMARY KEY (chain_id, address, nonce, position),
    FOREIGN KEY (chain_id, address, nonce) REFERENCES sender_slot
  );
`;

export const sender = forwardMigration(1, 'Sender', sql);
