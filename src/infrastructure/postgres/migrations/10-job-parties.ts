import { forwardMigration } from './forward-migration.js';

/** The words at bytes 248, 408 and 472 of a message: its sender, and its fallback and remote recipients. */
const addPartiesOf = (links: string) => `
  INSERT INTO cctp_job_party (word, job_id)
  SELECT decode(word, 'hex'), job_id
  FROM ${links} l, LATERAL (SELECT message FROM cctp_transfer WHERE id = l.transfer_id OFFSET 0) t,
    unnest(ARRAY[substr(message, 499, 64), substr(message, 819, 64), substr(message, 947, 64)]) word
  WHERE length(word) = 64
  ON CONFLICT DO NOTHING`;

const sql = `
  -- In the order of a search, so that a page costs the same however many burns an address has.
  CREATE TABLE cctp_job_party (
    word   bytea NOT NULL,
    job_id bigint NOT NULL,
    PRIMARY KEY (word, job_id)
  );

  CREATE FUNCTION cctp_add_parties() RETURNS trigger LANGUAGE plpgsql AS $$
  BEGIN
    ${addPartiesOf('added')};
    RETURN NULL;
  END $$;

  -- Links are never removed, and a new attestation changes none of these words.
  CREATE TRIGGER add_parties AFTER INSERT ON cctp_job_transfer REFERENCING NEW TABLE AS added
    EXECUTE FUNCTION cctp_add_parties();

  ${addPartiesOf('cctp_job_transfer')};

  DROP INDEX cctp_transfer_by_sender, cctp_transfer_by_fallback, cctp_transfer_by_recipient;
`;

export const jobParties = forwardMigration(10, 'JobParties', sql);
