import { forwardMigration } from './forward-migration.js';

const sql = `
  CREATE TABLE admin_action (
    id     bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at     timestamptz NOT NULL,
    action text NOT NULL,
    target text NOT NULL,
    detail text,
    caller text NOT NULL
  );
  CREATE INDEX admin_action_by_target ON admin_action (target, id);

  CREATE TABLE sender_control (
    chain_id        bigint PRIMARY KEY,
    paused          boolean NOT NULL DEFAULT false,
    max_fee_per_gas numeric,
    draining        text[] NOT NULL DEFAULT '{}'
  );
  ALTER TABLE sender_intent ADD COLUMN unbudgeted boolean NOT NULL DEFAULT false;
  DROP INDEX sender_intent_queue;
  CREATE INDEX sender_intent_queue ON sender_intent (chain_id, pool, unbudgeted DESC, priority DESC, position)
    WHERE state = 'queued';
  CREATE INDEX sender_slot_by_intent ON sender_slot (intent_key) WHERE released;
  CREATE INDEX sender_slot_by_nonce ON sender_slot (nonce);
  CREATE INDEX sender_slot_by_time ON sender_slot (created_at);
  CREATE INDEX sender_attempt_unpruned ON sender_attempt (signed_at) WHERE raw <> '0x';
  CREATE INDEX sender_attempt_by_hash ON sender_attempt (hash);

  ALTER TABLE cctp_job ADD COLUMN traceparent text;
  ALTER TABLE cctp_transfer
    ADD COLUMN traceparent text,
    ADD COLUMN released boolean NOT NULL DEFAULT false,
    ADD COLUMN relay_fee numeric NOT NULL DEFAULT 0;
  CREATE INDEX cctp_job_failed ON cctp_job (id) WHERE status = 'failed';
  CREATE INDEX cctp_job_junk ON cctp_job (polling_since) WHERE status = 'failed' AND attested_at IS NULL;
  CREATE INDEX cctp_transfer_operator_routed ON cctp_transfer (confirmed_at) WHERE outcome = 'operator_routed';
  CREATE INDEX cctp_transfer_confirmed ON cctp_transfer (confirmed_at) WHERE confirmed_at IS NOT NULL;
  CREATE INDEX cctp_transfer_by_eth_tx ON cctp_transfer (eth_tx_hash) WHERE eth_tx_hash IS NOT NULL;
  CREATE INDEX cctp_transfer_by_nonce ON cctp_transfer (nonce);
  -- The words at bytes 248, 408 and 472 of the message: its sender, and its fallback and remote recipients.
  CREATE INDEX cctp_transfer_by_sender ON cctp_transfer (substr(message, 499, 64));
  CREATE INDEX cctp_transfer_by_fallback ON cctp_transfer (substr(message, 819, 64));
  CREATE INDEX cctp_transfer_by_recipient ON cctp_transfer (substr(message, 947, 64));
`;

export const operations = forwardMigration(5, 'Operations', sql);
