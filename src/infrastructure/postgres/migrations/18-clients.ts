import { forwardMigration } from './forward-migration.js';

const sql = `
  -- The empty name stands for the pool's own budget.
  ALTER TABLE sender_intent ADD COLUMN payers text[] NOT NULL DEFAULT '{""}', ADD COLUMN gas_price jsonb;
  ALTER TABLE sender_slot ADD COLUMN payer text NOT NULL DEFAULT '';
  CREATE INDEX sender_slot_by_payer ON sender_slot (chain_id, payer, created_at) WHERE payer <> '';

  ALTER TABLE cctp_transfer
    ADD COLUMN clients text[] NOT NULL DEFAULT '{}',
    ADD COLUMN payers text[] NOT NULL DEFAULT '{""}',
    ADD COLUMN remote jsonb,
    ADD COLUMN remote_due_at timestamptz;
  CREATE INDEX cctp_transfer_remote_due ON cctp_transfer (remote_due_at) WHERE remote_due_at IS NOT NULL;

  ALTER TABLE cctp_job
    ADD COLUMN claims jsonb NOT NULL DEFAULT '[]',
    ADD COLUMN announced jsonb,
    ADD COLUMN transfer_count integer NOT NULL DEFAULT 0;
  DROP INDEX cctp_job_displaceable;
  CREATE INDEX cctp_job_displaceable ON cctp_job (polling_since, id) INCLUDE (poster)
    WHERE (seen_at IS NULL AND status IN ('pending', 'polling') OR unadmitted) AND claims = '[]';
  CREATE INDEX cctp_job_claimed ON cctp_job (next_poll_at) WHERE next_poll_at IS NOT NULL AND claims <> '[]';

  CREATE TABLE cctp_price (
    chain_id   bigint NOT NULL,
    feed       text NOT NULL,
    answer     numeric NOT NULL,
    decimals   integer NOT NULL,
    updated_at timestamptz NOT NULL,
    PRIMARY KEY (chain_id, feed)
  );

  -- A delivery that fails takes a number from this sequence, by which an operator lists it and sends it again.
  CREATE SEQUENCE cctp_failure_id;
  ALTER TABLE cctp_job_event ADD COLUMN transfers jsonb, ADD COLUMN problem text, ADD COLUMN failure_id bigint;
  CREATE INDEX cctp_job_event_failed ON cctp_job_event (failure_id) WHERE failure_id IS NOT NULL;

  -- This is the clients' outbox. It holds copies of events, and a row goes once it is delivered.
  CREATE TABLE cctp_client_event (
    client text NOT NULL,
    LIKE cctp_job_event INCLUDING DEFAULTS,
    PRIMARY KEY (client, job_id, sequence)
  );
  CREATE INDEX cctp_client_event_due ON cctp_client_event (client, deliver_at) WHERE deliver_at IS NOT NULL;
  CREATE INDEX cctp_client_event_failed ON cctp_client_event (failure_id) WHERE failure_id IS NOT NULL;

  -- Few jobs fail, so a search for an address's failed jobs needs an index that holds only those.
  ALTER TABLE cctp_job_party ADD COLUMN failed boolean NOT NULL DEFAULT false;
  CREATE INDEX cctp_job_party_by_job ON cctp_job_party (job_id);
  UPDATE cctp_job_party SET failed = true WHERE job_id IN (SELECT id FROM cctp_job WHERE status = 'failed');
  CREATE INDEX cctp_job_party_failed ON cctp_job_party (word, job_id) WHERE failed;

  CREATE OR REPLACE FUNCTION cctp_add_parties() RETURNS trigger LANGUAGE plpgsql AS $$
  BEGIN
    INSERT INTO cctp_job_party (word, job_id, failed)
    SELECT word, job_id, (SELECT status = 'failed' FROM cctp_job WHERE id = job_id)
    FROM added l, LATERAL (SELECT message, route_kind FROM cctp_transfer WHERE id = l.transfer_id OFFSET 0) t,
      cctp_parties(message, route_kind) word
    ON CONFLICT DO NOTHING;
    RETURN NULL;
  END $$;

  CREATE FUNCTION cctp_flag_parties() RETURNS trigger LANGUAGE plpgsql AS $$
  BEGIN
    UPDATE cctp_job_party SET failed = NOT failed WHERE job_id = NEW.id AND failed <> (NEW.status = 'failed');
    RETURN NULL;
  END $$;
  CREATE TRIGGER flag_parties AFTER UPDATE ON cctp_job FOR EACH ROW
    WHEN ((OLD.status = 'failed') <> (NEW.status = 'failed') OR NEW.status = 'failed' AND OLD.transfer_count <> NEW.transfer_count)
    EXECUTE FUNCTION cctp_flag_parties();

  -- A client's history uses the same table. Each filter that it can ask for is a word of its own, made of the client's
  -- name and the filter, so that a page never walks past anyone else's jobs. The operator's name is empty.
  -- A tag has 33 bytes, so that nobody can file a job under one by naming it as a burn's recipient.
  CREATE FUNCTION cctp_tag(client text, filter text) RETURNS bytea LANGUAGE sql STABLE
    RETURN sha256(convert_to(client || ' ' || filter, 'UTF8')) || decode('00', 'hex');

  CREATE FUNCTION cctp_tag_job() RETURNS trigger LANGUAGE plpgsql AS $$
  BEGIN
    INSERT INTO cctp_job_party (word, job_id, failed)
    SELECT word, NEW.id, NEW.status = 'failed'
    FROM jsonb_to_recordset(NEW.claims) AS c (client text, reference text), LATERAL (
      VALUES (cctp_tag(client, 'all')), (cctp_tag(client, 'reference ' || reference)), (cctp_tag('', 'reference ' || reference))
      UNION ALL
      SELECT cctp_tag(client, filter)
      FROM cctp_job_transfer l JOIN cctp_transfer t ON t.id = l.transfer_id,
        substr(message, 499, 64) sender,
        unnest(CASE route_kind WHEN 'xreserve' THEN ARRAY[184, 408, 472] ELSE ARRAY[184] END) byte,
        substr(message, 3 + 2 * byte, 64) recipient,
        unnest(ARRAY['from 0x' || sender, 'to 0x' || recipient, 'from 0x' || sender || ' to 0x' || recipient]) filter
      WHERE l.job_id = NEW.id
    ) tags (word)
    WHERE word IS NOT NULL
    ON CONFLICT DO NOTHING;
    RETURN NULL;
  END $$;
  -- The job's row is locked when either changes, so a claim and a new transfer cannot miss each other.
  CREATE TRIGGER tag_new_job AFTER INSERT ON cctp_job FOR EACH ROW WHEN (NEW.claims <> '[]')
    EXECUTE FUNCTION cctp_tag_job();
  CREATE TRIGGER tag_job AFTER UPDATE ON cctp_job FOR EACH ROW
    WHEN (NEW.claims <> '[]' AND (OLD.claims <> NEW.claims OR OLD.transfer_count <> NEW.transfer_count))
    EXECUTE FUNCTION cctp_tag_job();
`;

export const clients = forwardMigration(18, 'Clients', sql);
