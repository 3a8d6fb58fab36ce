import { forwardMigration } from './forward-migration.js';

const sql = `
  ALTER TABLE sender_intent ADD COLUMN wallet text;

  -- The column "router" holds whichever contract a relay calls.
  ALTER TABLE cctp_transfer
    ADD COLUMN route text NOT NULL DEFAULT 'default',
    ADD COLUMN route_kind text NOT NULL DEFAULT 'xreserve',
    ADD COLUMN admitted boolean NOT NULL DEFAULT true,
    ADD COLUMN approved boolean NOT NULL DEFAULT false,
    ADD COLUMN forward_state text,
    ADD COLUMN amount_received numeric,
    DROP CONSTRAINT cctp_transfer_outcome_check,
    ADD CONSTRAINT cctp_transfer_outcome_check
      CHECK (outcome IN ('forwarded', 'fallback', 'operator_routed', 'minted', 'executed')) NOT VALID;
  -- One chain's backlog must not lie in the way of another's.
  DROP INDEX cctp_transfer_due;
  CREATE INDEX cctp_transfer_due ON cctp_transfer (chain_id, router, due_at) WHERE due_at IS NOT NULL;

  ALTER TABLE cctp_job ADD COLUMN routed_under text, ADD COLUMN unadmitted boolean NOT NULL DEFAULT false;
  DROP INDEX cctp_job_displaceable, cctp_job_recheck;
  CREATE INDEX cctp_job_displaceable ON cctp_job (polling_since, id) INCLUDE (poster)
    WHERE seen_at IS NULL AND status IN ('pending', 'polling') OR unadmitted;
  CREATE INDEX cctp_job_recheck ON cctp_job (recheck_at) WHERE recheck_at IS NOT NULL;

  -- Version 0.1.0 needs cctp_fee's key as it is, so that table keeps the fees to Ethereum.
  CREATE TABLE cctp_route_fee (
    source_domain      integer NOT NULL,
    destination_domain bigint NOT NULL,
    rates              jsonb,
    fetched_at         timestamptz,
    wanted             boolean NOT NULL,
    PRIMARY KEY (source_domain, destination_domain)
  );

  -- A burn's parties are its sender, at byte 248, and its recipient, at byte 184. A burn to a router has its fallback
  -- and remote recipients in that one's place, at bytes 408 and 472.
  CREATE FUNCTION cctp_parties(message text, route_kind text) RETURNS SETOF bytea LANGUAGE sql IMMUTABLE AS $$
    SELECT decode(word, 'hex')
    FROM unnest(CASE route_kind WHEN 'xreserve' THEN ARRAY[248, 408, 472] ELSE ARRAY[248, 184] END) byte,
      substr(message, 3 + 2 * byte, 64) word
    WHERE length(word) = 64
  $$;
  CREATE OR REPLACE FUNCTION cctp_add_parties() RETURNS trigger LANGUAGE plpgsql AS $$
  BEGIN
    INSERT INTO cctp_job_party (word, job_id)
    SELECT word, job_id
    FROM added l, LATERAL (SELECT message, route_kind FROM cctp_transfer WHERE id = l.transfer_id OFFSET 0) t,
      cctp_parties(message, route_kind) word
    ON CONFLICT DO NOTHING;
    RETURN NULL;
  END $$;

  -- Only version 0.1.0 asks for a lease without a note. The trigger fires whether or not it gets the lease.
  ALTER TABLE lease ADD COLUMN note jsonb;
  CREATE TABLE first_release_sighting (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    seen_at  timestamptz NOT NULL
  );
  INSERT INTO first_release_sighting (seen_at)
  SELECT now() FROM lease WHERE name LIKE 'cctp:%' AND holder <> '' AND expires_at > now() LIMIT 1;
  CREATE FUNCTION note_first_release() RETURNS trigger LANGUAGE plpgsql AS $$
  BEGIN
    INSERT INTO first_release_sighting (seen_at) VALUES (now()) ON CONFLICT (only_row) DO UPDATE SET seen_at = now();
    RETURN NEW;
  END $$;
  CREATE TRIGGER note_first_release BEFORE INSERT ON lease
    FOR EACH ROW WHEN (NEW.note IS NULL AND NEW.name LIKE 'cctp:%') EXECUTE FUNCTION note_first_release();
`;

export const routes = forwardMigration(17, 'Routes', sql);
