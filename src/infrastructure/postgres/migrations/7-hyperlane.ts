import { forwardMigration } from './forward-migration.js';

/** A log's index can repeat in a block, so its key is its position in its transaction's receipt. */
const eventTable = (name: string, integration: string, columns: string) => `
  CREATE TABLE hyperlane_raw.${name} (
    chain_id     bigint NOT NULL,
    block_number bigint NOT NULL,
    block_hash   bytea NOT NULL,
    block_time   timestamp NOT NULL,
    tx_hash      bytea NOT NULL,
    tx_idx       bigint NOT NULL,
    log_index    bigint NOT NULL,
    log_position integer NOT NULL,
    address      bytea NOT NULL,
    ${columns},
    indexed_at   timestamp NOT NULL DEFAULT (now() AT TIME ZONE 'UTC'),
    src_name     text NOT NULL,
    ig_name      text NOT NULL DEFAULT '${integration}',
    block_num    bigint GENERATED ALWAYS AS (block_number) STORED,
    log_idx      bigint GENERATED ALWAYS AS (log_index) STORED,
    PRIMARY KEY (chain_id, block_number, tx_hash, log_position)
  );`;

const raw = `
  CREATE SCHEMA hyperlane_raw;
  CREATE SCHEMA hyperlane;

  -- Keys that order by block time and stay under 2^53. Two can meet only if the sequence wraps to the same second;
  -- a unique index then fails that pass, and the next draws others.
  CREATE SEQUENCE hyperlane_raw.key_in_second MINVALUE 0 MAXVALUE 2097151 CYCLE;
  CREATE FUNCTION hyperlane_raw.time_key(block_time timestamp) RETURNS bigint LANGUAGE sql AS
    $$ SELECT (least(date_part('epoch', block_time), 4294967295)::bigint << 21) + nextval('hyperlane_raw.key_in_second') $$;

  CREATE FUNCTION hyperlane.signed(value bigint) RETURNS integer LANGUAGE sql IMMUTABLE AS
    $$ SELECT (((value + 2147483648) & 4294967295) - 2147483648)::integer $$;

  CREATE TABLE hyperlane_raw.block (
    id           bigint NOT NULL UNIQUE,
    chain_id     bigint NOT NULL,
    block_number bigint NOT NULL,
    block_hash   bytea NOT NULL,
    parent_hash  bytea NOT NULL,
    block_time   timestamp NOT NULL,
    PRIMARY KEY (chain_id, block_number)
  );

  CREATE TABLE hyperlane_raw.transaction (
    id                       bigint NOT NULL UNIQUE,
    chain_id                 bigint NOT NULL,
    block_number             bigint NOT NULL,
    block_time               timestamp NOT NULL,
    tx_hash                  bytea NOT NULL,
    tx_idx                   bigint NOT NULL,
    sender                   bytea NOT NULL,
    recipient                bytea,
    nonce                    bigint,
    gas_limit                numeric(78, 0),
    gas_used                 numeric(78, 0),
    cumulative_gas_used      numeric(78, 0),
    gas_price                numeric(78, 0),
    effective_gas_price      numeric(78, 0),
    max_fee_per_gas          numeric(78, 0),
    max_priority_fee_per_gas numeric(78, 0),
    PRIMARY KEY (tx_hash, chain_id, block_number)
  );
  CREATE INDEX transaction_by_block ON hyperlane_raw.transaction (chain_id, block_number);

  ${eventTable(
    'dispatch',
    'mailbox_dispatch',
    `msg_id bytea NOT NULL, version integer NOT NULL, nonce bigint NOT NULL, origin_domain bigint NOT NULL,
     destination_domain bigint NOT NULL, sender bytea NOT NULL, recipient bytea NOT NULL, message_body bytea`,
  )}
  ${eventTable('delivery', 'mailbox_process', 'msg_id bytea NOT NULL, domain bigint NOT NULL')}
  ${eventTable(
    'gas_payment',
    'igp_payment',
    `msg_id bytea NOT NULL, destination_domain bigint NOT NULL,
     gas_amount numeric(78, 0) NOT NULL, payment numeric(78, 0) NOT NULL`,
  )}
  ${eventTable('merkle_insertion', 'merkle_insert', 'msg_id bytea NOT NULL, leaf_index bigint NOT NULL')}
  ${eventTable(
    'dispatch_tx_log',
    'dispatch_tx_log',
    'topic0 bytea, topic1 bytea, topic2 bytea, topic3 bytea, data bytea NOT NULL',
  )}
  CREATE INDEX dispatch_by_message ON hyperlane_raw.dispatch (msg_id);
  CREATE INDEX delivery_by_message ON hyperlane_raw.delivery (msg_id);
  CREATE INDEX gas_payment_by_message ON hyperlane_raw.gas_payment (msg_id);
  CREATE INDEX merkle_insertion_by_message ON hyperlane_raw.merkle_insertion (msg_id);
`;

const history = `
  CREATE VIEW hyperlane_raw.reorg_event AS
    SELECT id, chain_id, detected_at AT TIME ZONE 'UTC' AS detected_at, unwind_from_block, canonical_resume_block, reason, depth
    FROM chain_reorg;

  -- The message's row of message_view on either side of the reorg; null where it had none.
  CREATE TABLE hyperlane_raw.reorg_affected_message (
    reorg_event_id bigint NOT NULL REFERENCES chain_reorg ON DELETE CASCADE,
    msg_id         bytea NOT NULL,
    before_state   jsonb,
    after_state    jsonb,
    PRIMARY KEY (reorg_event_id, msg_id)
  );
  CREATE INDEX reorg_affected_by_message ON hyperlane_raw.reorg_affected_message (msg_id);

  CREATE TABLE hyperlane_raw.orphaned_event (
    reorg_event_id bigint NOT NULL REFERENCES chain_reorg ON DELETE CASCADE,
    source_table   text NOT NULL,
    chain_id       bigint NOT NULL,
    block_number   bigint NOT NULL,
    msg_id         bytea,
    row_data       jsonb NOT NULL
  );
  CREATE INDEX orphaned_event_by_reorg ON hyperlane_raw.orphaned_event (reorg_event_id);
  CREATE INDEX orphaned_event_by_message ON hyperlane_raw.orphaned_event (msg_id) WHERE msg_id IS NOT NULL;

  CREATE VIEW hyperlane.message_status_history AS
    ${[
      ['dispatch', 'dispatched'],
      ['gas_payment', 'gas_paid'],
      ['delivery', 'delivered'],
    ]
      .map(
        ([table = '', status = '']) => `
    SELECT msg_id, '${status}'::text AS status, chain_id, block_number, block_hash, tx_hash, log_index,
      block_time AS occurred_at, indexed_at, NULL::bigint AS reorg_event_id, NULL::timestamp AS orphaned_at
    FROM hyperlane_raw.${table}
    UNION ALL
    SELECT o.msg_id, '${status}', o.chain_id, o.block_number, (row_data->>'block_hash')::bytea, (row_data->>'tx_hash')::bytea,
      (row_data->>'log_index')::bigint, (row_data->>'block_time')::timestamp, (row_data->>'indexed_at')::timestamp,
      r.id, r.detected_at
    FROM hyperlane_raw.orphaned_event o JOIN hyperlane_raw.reorg_event r ON r.id = o.reorg_event_id
    WHERE source_table = '${table}'`,
      )
      .join(' UNION ALL')};
`;

const sideColumns = (side: 'origin' | 'destination') => `
  m.${side}_tx_id, m.${side}_tx_hash, ${side}_tx.nonce AS ${side}_tx_nonce, m.${side}_tx_sender, m.${side}_tx_recipient,
  ${[
    'gas_limit',
    'gas_used',
    'cumulative_gas_used',
    'gas_price',
    'effective_gas_price',
    'max_fee_per_gas',
    'max_priority_fee_per_gas',
  ]
    .map((column) => `${side}_tx.${column} AS ${side}_tx_${column}`)
    .join(', ')},
  ${side}_block.id AS ${side}_block_id, ${side}_tx.block_number AS ${side}_block_height,
  ${side}_block.block_hash AS ${side}_block_hash`;

const sideJoins = (side: 'origin' | 'destination') => `
  LEFT JOIN hyperlane.domain ${side} ON ${side}.id = m.${side}_domain_id
  LEFT JOIN hyperlane_raw.transaction ${side}_tx ON ${side}_tx.id = m.${side}_tx_id
  LEFT JOIN hyperlane_raw.block ${side}_block
    ON ${side}_block.chain_id = ${side}_tx.chain_id AND ${side}_block.block_number = ${side}_tx.block_number`;

const projections = `
  CREATE TABLE hyperlane.domain (
    id            integer PRIMARY KEY,
    time_created  timestamp NOT NULL DEFAULT (now() AT TIME ZONE 'UTC'),
    time_updated  timestamp NOT NULL DEFAULT (now() AT TIME ZONE 'UTC'),
    name          text NOT NULL,
    native_token  text NOT NULL,
    chain_id      bigint,
    is_test_net   boolean NOT NULL,
    is_deprecated boolean NOT NULL DEFAULT false
  );

  -- Holds whatever consumers filter on, so that the view's joins run only for the rows that they return.
  CREATE TABLE hyperlane.message_current (
    msg_id                   bytea PRIMARY KEY,
    id                       bigint NOT NULL UNIQUE,
    nonce                    integer NOT NULL,
    origin_domain_id         integer NOT NULL,
    destination_domain_id    integer NOT NULL,
    sender                   bytea NOT NULL,
    recipient                bytea NOT NULL,
    message_body             bytea,
    origin_mailbox           bytea NOT NULL,
    origin_tx_id             bigint NOT NULL,
    origin_tx_hash           bytea NOT NULL,
    origin_tx_sender         bytea NOT NULL,
    origin_tx_recipient      bytea,
    send_occurred_at         timestamp NOT NULL,
    send_scraped_at          timestamp NOT NULL,
    is_delivered             boolean NOT NULL,
    destination_mailbox      bytea,
    destination_tx_id        bigint,
    destination_tx_hash      bytea,
    destination_tx_sender    bytea,
    destination_tx_recipient bytea,
    delivery_occurred_at     timestamp,
    delivery_scraped_at      timestamp,
    num_payments             bigint NOT NULL,
    total_payment            numeric NOT NULL,
    total_gas_amount         numeric NOT NULL
  );
  CREATE INDEX message_by_origin_tx_id ON hyperlane.message_current (origin_tx_id);
  CREATE INDEX message_by_time ON hyperlane.message_current (send_occurred_at);
  CREATE INDEX message_by_origin ON hyperlane.message_current (origin_domain_id, id);
  CREATE INDEX message_by_destination ON hyperlane.message_current (destination_domain_id, id);
  CREATE INDEX message_by_sender ON hyperlane.message_current (sender, id);
  CREATE INDEX message_by_recipient ON hyperlane.message_current (recipient, id);
  CREATE INDEX message_by_origin_tx ON hyperlane.message_current (origin_tx_hash);
  CREATE INDEX message_by_origin_tx_sender ON hyperlane.message_current (origin_tx_sender, id);
  CREATE INDEX message_by_destination_tx ON hyperlane.message_current (destination_tx_hash)
    WHERE destination_tx_hash IS NOT NULL;
  CREATE INDEX message_by_destination_tx_sender ON hyperlane.message_current (destination_tx_sender, id)
    WHERE destination_tx_sender IS NOT NULL;
  CREATE INDEX message_undelivered ON hyperlane.message_current (id) WHERE NOT is_delivered;
  CREATE INDEX message_undelivered_by_sender ON hyperlane.message_current (sender, origin_tx_id) WHERE NOT is_delivered;

  -- "scape" is how Hyperlane's own view spells it.
  CREATE VIEW hyperlane.message_view AS
    SELECT m.id, m.msg_id, m.nonce, m.is_delivered, m.num_payments, m.total_payment, m.total_gas_amount,
      m.origin_domain_id, origin.chain_id AS origin_chain_id, origin.name AS origin_domain,
      m.destination_domain_id, destination.chain_id AS destination_chain_id, destination.name AS destination_domain,
      m.send_occurred_at, m.delivery_occurred_at, m.send_scraped_at, m.delivery_scraped_at,
      m.delivery_occurred_at - m.send_occurred_at AS delivery_latency,
      m.send_scraped_at - m.send_occurred_at AS send_scape_latency,
      m.delivery_scraped_at - m.delivery_occurred_at AS delivery_scape_latency,
      m.sender, m.recipient, m.origin_mailbox, m.destination_mailbox, m.message_body,
      ${sideColumns('origin')}, ${sideColumns('destination')}
    FROM hyperlane.message_current m ${sideJoins('origin')} ${sideJoins('destination')};

  CREATE VIEW hyperlane.chain_head AS
    SELECT chain_id, name AS chain_name, head_number AS rpc_tip_height, tip_number AS indexed_tip_height,
      decode(substr(tip_hash, 3), 'hex') AS indexed_tip_hash,
      to_timestamp(tip_time) AT TIME ZONE 'UTC' AS indexed_tip_timestamp, seen_at AT TIME ZONE 'UTC' AS updated_at
    FROM chain_cursor;

  -- Where the consumers of Hyperlane's scraper look.
  CREATE VIEW message_view AS SELECT * FROM hyperlane.message_view;
  CREATE VIEW domain AS SELECT * FROM hyperlane.domain;
`;

export const hyperlane = forwardMigration(7, 'Hyperlane', raw + history + projections);
