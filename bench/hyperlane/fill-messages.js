import { createHash } from 'node:crypto';

const DOMAINS = 20;
export const FIRST_DOMAIN = 1000;
export const START = Date.UTC(2024, 0, 1) / 1000;
export const SPAN_SECONDS = 2 * 365 * 86_400;
/** Sent a third of the messages of the first half year, and none since: the worst case for a scan from the newest. */
export const RETIRED_APP = 5000;

/** The same bytes in JavaScript and in SQL. */
export const hashOf = (kind, n) => `0x${createHash('sha256').update(`${kind}${n}`).digest('hex')}`;
export const addressOf = (kind, n) => hashOf(kind, n).slice(0, 42);
const hash = (kind, n) => `sha256(('${kind}' || ${n})::bytea)`;
const address = (kind, n) => `substr(${hash(kind, n)}, 1, 20)`;

/** From 0 to `count` - 1, and the higher the power the more often near 0. */
const skewed = (count, power) => `floor(${count} * random() ^ ${power})::int`;
const key = (time, n) => `(${time} << 21) + (${n}) % 2097152`;
const at = (time) => `to_timestamp(${time}) AT TIME ZONE 'UTC'`;

const plan = (count) => `
  CREATE TEMPORARY TABLE plan AS
  SELECT n, sent, sent + 20 + n % 90 AS arrived, random() >= 0.01 AS delivered,
    CASE WHEN n < ${count} / 4 AND n % 3 = 0 THEN ${RETIRED_APP} ELSE ${skewed(2000, 6)} END AS app,
    ${skewed(count / 5, 5)} AS account, ${skewed(8, 3)} AS relayer,
    ${FIRST_DOMAIN} + ${skewed(DOMAINS, 3)} AS origin, ${FIRST_DOMAIN} + ${skewed(DOMAINS, 3)} AS destination
  FROM generate_series(1::bigint, ${count}) n, LATERAL (SELECT ${START} + n * ${SPAN_SECONDS} / ${count} AS sent) time`;

/** A transaction, in a block of its own, for each dispatch and each delivery. */
const SIDES = `(
  SELECT 2 * n AS n, origin AS chain, sent AS time, ${address('account', 'account')} AS sender, app FROM plan
  UNION ALL
  SELECT 2 * n + 1, destination, arrived, ${address('relayer', 'relayer')}, app FROM plan WHERE delivered) side`;

const whenDelivered = (...values) => values.map((value) => `CASE WHEN delivered THEN ${value} END`).join();

/** The raw events are read only by queries that ask about depth. Every chain ends at the same height. */
const rawEvents = (table, chain, block, time, columns, values, where = 'true') => `
  INSERT INTO hyperlane_raw.${table} (chain_id, block_number, block_hash, block_time, tx_hash, tx_idx, log_index,
    log_position, address, msg_id, src_name, ${columns})
  SELECT ${chain}, ${block}, '', ${at(time)}, ${hash('tx', block)}, 0, 0, 0, '', ${hash('message', 'n')}, '', ${values}
  FROM plan WHERE ${where}`;

/** The dispatches of this many of the newest messages are not final. */
const PROVISIONAL = 300;

const INSERTS = [
  rawEvents(
    'dispatch',
    'origin',
    '2 * n',
    'sent',
    'version, nonce, origin_domain, destination_domain, sender, recipient',
    `3, n, origin, destination, '', ''`,
  ),
  rawEvents(
    'gas_payment',
    'origin',
    '2 * n',
    'sent',
    'destination_domain, gas_amount, payment',
    'destination, 200000, 1',
  ),
  rawEvents('delivery', 'destination', '2 * n + 1', 'arrived', 'domain', 'destination', 'delivered'),
  `INSERT INTO chain_cursor (chain_id, name, first_block, head_number, tip_number, tip_hash, tip_time, final_number, rewinds, version, seen_at)
   SELECT id, 'chain' || id, 0, tip, tip, '0x', 0, tip - ${2 * PROVISIONAL}, 0, 0, now()
   FROM generate_series(${FIRST_DOMAIN}, ${FIRST_DOMAIN + DOMAINS - 1}) id, (SELECT 2 * max(n) + 1 AS tip FROM plan) newest`,
  `INSERT INTO hyperlane.domain (id, name, native_token, chain_id, is_test_net)
   SELECT id, 'chain' || id, 'ETH', id, false FROM generate_series(${FIRST_DOMAIN}, ${FIRST_DOMAIN + DOMAINS - 1}) id`,
  `INSERT INTO hyperlane_raw.block (id, chain_id, block_number, block_hash, parent_hash, block_time)
   SELECT ${key('time', 'n')}, chain, n, ${hash('block', 'n')}, ${hash('block', 'n - 1')}, ${at('time')} FROM ${SIDES}`,
  `INSERT INTO hyperlane_raw.transaction (id, chain_id, block_number, block_time, tx_hash, tx_idx, sender, recipient, nonce,
     gas_limit, gas_used, cumulative_gas_used, gas_price, effective_gas_price, max_fee_per_gas, max_priority_fee_per_gas)
   SELECT ${key('time', 'n')}, chain, n, ${at('time')}, ${hash('tx', 'n')}, 0, sender, ${address('app', 'app')}, n,
     300000, 210000, 4200000, 1000000007, 1000000007, 2000000000, 1000000 FROM ${SIDES}`,
  `INSERT INTO hyperlane.message_current (msg_id, id, nonce, origin_domain_id, destination_domain_id, sender, recipient,
     message_body, origin_mailbox, origin_tx_id, origin_tx_hash, origin_tx_sender, origin_tx_recipient, send_occurred_at,
     send_scraped_at, is_delivered, destination_mailbox, destination_tx_id, destination_tx_hash, destination_tx_sender,
     destination_tx_recipient, delivery_occurred_at, delivery_scraped_at, num_payments, total_payment, total_gas_amount)
   SELECT ${hash('message', 'n')}, ${key('sent', 'n')}, n, origin, destination, router, router, repeat('b', 64)::bytea, mailbox,
     ${key('sent', '2 * n')}, ${hash('tx', '2 * n')}, ${address('account', 'account')}, router, ${at('sent')}, ${at('sent + 1')},
     delivered, ${whenDelivered('mailbox', key('arrived', '2 * n + 1'), hash('tx', '2 * n + 1'), address('relayer', 'relayer'))},
     ${whenDelivered('router', at('arrived'), at('arrived + 1'))}, 1, 120000000000000000, 200000
   FROM plan, LATERAL (SELECT ${address('app', 'app')} AS router, ${address('mailbox', 0)} AS mailbox) contracts`,
];

/** Fills a migrated database with what `message_view` reads. The same count gives the same rows. */
export async function fillMessages(client, count) {
  await client.query(`SET maintenance_work_mem = '256MB'; SELECT setseed(0.5)`);
  // It is several times quicker to build an index afterwards. Those of constraints stay.
  const { rows: indexes } = await client.query(`
    SELECT indexrelid::regclass AS name, pg_get_indexdef(indexrelid) AS definition FROM pg_index
    WHERE NOT indisunique AND indrelid::regclass::text LIKE 'hyperlane%'`);
  for (const { name } of indexes) await client.query(`DROP INDEX ${name}`);
  for (const statement of [plan(count), ...INSERTS, ...indexes.map(({ definition }) => definition)]) {
    await client.query(statement);
  }
  await client.query('DROP TABLE plan');
  await client.query('VACUUM ANALYZE');
}
