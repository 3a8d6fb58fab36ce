// A long history, copied by SQL from the rows that one real relay and one junk hash left behind.
import { toQuantity } from 'ethers';

const SECONDS_APART = 10;
const SENDERS = 1000;

const word = (salt, of = 'n') => `encode(sha256(('${salt}' || ${of})::bytea), 'hex')`;
const hash = (salt) => `'0x' || ${word(salt)}`;
const [JOB_ID, TRANSFER_ID, TX] = ['n + 2', hash('transfer'), hash('relay')];
const INTENT_KEY = `'cctp:' || ${TRANSFER_ID} || ':1'`;
const IS_JUNK = 'n % 10 = 0';
const NONCE = 'n - n / 10';
/** Half of all burns keep the original's sender, so that one address is very busy. */
const MESSAGE = `CASE WHEN n % 2 = 1 THEN message
  ELSE overlay(message PLACING repeat('0', 24) || left(${word('sender', `n % ${SENDERS}`)}, 40) FROM 499) END`;

/** For each table, which of its rows are the original of copy `n`, and the columns in which the copy differs. */
const COPIES = {
  cctp_job: { of: `id = 1 + (${IS_JUNK})::integer`, id: JOB_ID, tx_hash: hash('burn') },
  cctp_job_event: { of: `job_id = 1 + (${IS_JUNK})::integer`, job_id: JOB_ID },
  cctp_transfer: {
    id: TRANSFER_ID,
    nonce: hash('nonce'),
    burn_tx_hash: hash('burn'),
    eth_tx_hash: TX,
    intent_key: INTENT_KEY,
    message: MESSAGE,
  },
  cctp_job_transfer: { job_id: JOB_ID, transfer_id: TRANSFER_ID },
  // No query reads the call or the signed bytes of a final nonce, and they would triple the time to fill.
  sender_intent: { key: INTENT_KEY, position: 'n + 1', data: `'0x'` },
  sender_slot: { nonce: NONCE, intent_key: INTENT_KEY, tx_hash: TX },
  sender_attempt: { nonce: NONCE, hash: TX, raw: `'0x02'` },
};

async function copy({ query }, table, jobs) {
  const { of = `NOT ${IS_JUNK}`, ...changed } = COPIES[table];
  const columns = await query(
    `SELECT column_name AS name, data_type AS type FROM information_schema.columns WHERE table_name = '${table}' ORDER BY ordinal_position`,
  );
  const age = `(${jobs} - n + 1) * interval '${SECONDS_APART} seconds'`;
  const values = columns.map(
    ({ name, type }) => changed[name] ?? (type.startsWith('time') ? `${name} - ${age}` : name),
  );
  const indexes = await query(
    `SELECT indexname AS name, indexdef AS sql FROM pg_indexes WHERE tablename = '${table}' AND indexdef NOT LIKE '%UNIQUE%'`,
  );
  // The triggers of jobs and links must run. The other tables have only foreign keys, which are slow to check.
  await query(`
    SET session_replication_role = ${['cctp_job', 'cctp_job_transfer'].includes(table) ? 'origin' : 'replica'};
    SET maintenance_work_mem = '512MB';
    ${indexes.map(({ name }) => `DROP INDEX ${name};`).join('')}
    CREATE TEMP TABLE original AS TABLE ${table};
    ANALYZE original;
    INSERT INTO ${table} OVERRIDING SYSTEM VALUE SELECT ${values.join()} FROM generate_series(1, ${jobs}) n JOIN original ON ${of};
    ${indexes.map(({ sql }) => sql).join(';')}`);
}

/** The service must be stopped, and the database hold just job 1, final, and job 2, failed. */
export async function fillHistory(database, world, jobs) {
  for (const table of Object.keys(COPIES)) await copy(database, table, jobs);
  // One client has posted the busy sender's burns and the junk, each under a reference of its own.
  await database.query(`
    SET session_replication_role = origin;
    UPDATE cctp_job SET claims = jsonb_build_array(jsonb_build_object('client', 'shop', 'reference', 'order-' || id))
    WHERE id % 2 = 1 OR status = 'failed' OR id % ${SENDERS} = 4;
    SELECT setval(pg_get_serial_sequence('cctp_job', 'id'), ${jobs + 2});
    SELECT setval(pg_get_serial_sequence('sender_intent', 'position'), ${jobs + 1})`);
  const [{ next }] = await database.query('SELECT max(nonce) + 1 AS next FROM sender_slot');
  await world.ethereum.rpc('anvil_setNonce', world.relayer.address, toQuantity(next));
}
