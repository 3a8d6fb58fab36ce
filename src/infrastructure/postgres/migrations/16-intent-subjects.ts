import { forwardMigration } from './forward-migration.js';

/** A key is the subject's kind, its id and the number of the try, joined by colons. The kind may hold colons itself. */
const partsOf = (key: string) => `
  SELECT part[1], part[2], part[3]::integer FROM regexp_match(${key}, '^(.+):([^:]+):([0-9]{1,9})$') part`;

const sql = `
  ALTER TABLE sender_intent ADD COLUMN subject_kind text, ADD COLUMN subject_id text, ADD COLUMN try_number integer;
  UPDATE sender_intent SET (subject_kind, subject_id, try_number) = (${partsOf('key')});

  -- Version 0.1.0 goes on writing intents that have only a key.
  CREATE FUNCTION sender_name_subject() RETURNS trigger LANGUAGE plpgsql AS $$
  BEGIN
    ${partsOf('NEW.key')} INTO NEW.subject_kind, NEW.subject_id, NEW.try_number;
    RETURN NEW;
  END $$;
  CREATE TRIGGER name_subject BEFORE INSERT ON sender_intent
    FOR EACH ROW WHEN (NEW.subject_kind IS NULL) EXECUTE FUNCTION sender_name_subject();
`;

export const intentSubjects = forwardMigration(16, 'IntentSubjects', sql);
