import { forwardMigration } from './forward-migration.js';

const sql = `
  ALTER TABLE sender_intent ADD COLUMN basis jsonb;

  -- Every canonical event of the messengers, tanks and Drippies. One log can give several items.
  CREATE TABLE interop_event (
    chain_id     bigint NOT NULL,
    block_number bigint NOT NULL,
    tx_hash      text NOT NULL,
    position     integer NOT NULL,
    item         text NOT NULL,
    kind         text NOT NULL,
    block_time   bigint NOT NULL,
    message_hash text,
    provider     text,
    amount       numeric,
    event        jsonb NOT NULL,
    PRIMARY KEY (chain_id, block_number, tx_hash, position, item)
  );
  CREATE INDEX interop_event_by_message ON interop_event (message_hash, kind) WHERE message_hash IS NOT NULL;
  CREATE INDEX interop_event_by_provider ON interop_event (provider, kind, block_time) WHERE provider IS NOT NULL;
  CREATE INDEX interop_event_drips ON interop_event (chain_id) WHERE kind = 'drip';

  CREATE TABLE interop_orphaned_event (
    reorg_id bigint NOT NULL REFERENCES chain_reorg ON DELETE CASCADE,
    event    jsonb NOT NULL
  );
  CREATE INDEX interop_orphaned_by_reorg ON interop_orphaned_event (reorg_id);

  CREATE TABLE interop_message (
    id          text PRIMARY KEY,
    position    bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
    source      bigint NOT NULL,
    destination numeric NOT NULL,
    nonce       numeric NOT NULL,
    sender      text NOT NULL,
    target      text NOT NULL,
    payload     text NOT NULL,
    emission    jsonb NOT NULL,
    sent_at     timestamptz NOT NULL,
    parent      text,
    root        text NOT NULL,
    depth       integer NOT NULL,
    status      text NOT NULL,
    error       text,
    waiting_for jsonb,
    relay       jsonb,
    due_at      timestamptz,
    intent      jsonb,
    tries       integer NOT NULL,
    retries     integer NOT NULL,
    setback     text,
    funding     jsonb,
    has_receipt boolean NOT NULL,
    traceparent text,
    version     integer NOT NULL
  );
  CREATE INDEX interop_message_due ON interop_message (destination, source, due_at) WHERE due_at IS NOT NULL;
  CREATE INDEX interop_message_by_status ON interop_message (status, position) WHERE status <> 'relayed';
  CREATE INDEX interop_message_by_parent ON interop_message (parent) WHERE parent IS NOT NULL;
  CREATE INDEX interop_message_by_root ON interop_message (root);
  CREATE INDEX interop_message_by_sender ON interop_message (sender, position);
  CREATE INDEX interop_message_by_target ON interop_message (target, position);
  CREATE INDEX interop_message_by_tx ON interop_message ((emission->>'txHash'));
  CREATE INDEX interop_message_reserving ON interop_message ((funding->>'provider'))
    WHERE funding IS NOT NULL AND NOT has_receipt;

  CREATE TABLE interop_refund (
    id          text PRIMARY KEY,
    chain_id    bigint NOT NULL,
    provider    text NOT NULL,
    relayer     text NOT NULL,
    amount      numeric NOT NULL,
    receipt     jsonb,
    status      text NOT NULL,
    tx_hash     text,
    indexed     boolean NOT NULL,
    error       text,
    waiting_for jsonb,
    due_at      timestamptz,
    intent_key  text,
    tries       integer NOT NULL,
    retries     integer NOT NULL
  );
  CREATE INDEX interop_refund_due ON interop_refund (chain_id, due_at) WHERE due_at IS NOT NULL;
  CREATE INDEX interop_refund_by_status ON interop_refund (status) WHERE status <> 'claimed';

  CREATE TABLE interop_attempt (
    message_hash text NOT NULL,
    kind         text NOT NULL,
    number       integer NOT NULL,
    at           timestamptz NOT NULL,
    result       text NOT NULL,
    tx_hash      text,
    error        text,
    PRIMARY KEY (message_hash, kind, number)
  );

  CREATE TABLE interop_drip (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    chain_id bigint NOT NULL,
    name     text NOT NULL,
    runs     integer NOT NULL,
    running  boolean NOT NULL,
    UNIQUE (chain_id, name)
  );
`;

export const interop = forwardMigration(8, 'Interop', sql);
