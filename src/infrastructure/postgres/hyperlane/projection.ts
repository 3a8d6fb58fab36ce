/** Messages are locked in 64 groups by their first byte, as a batch has more ids than PostgreSQL has locks. */
export const LOCK_MESSAGES = `
  SELECT pg_advisory_xact_lock(hashtext('hyperlane message'), bucket)
  FROM (SELECT DISTINCT get_byte(id, 0) % 64 AS bucket FROM unnest($1::bytea[]) id ORDER BY 1) buckets`;

/** Picks the event before it looks for the transaction. As one join, stale statistics could scan every transaction for each id. */
const firstWithTransaction = (table: string, order: string) => `
  SELECT e.*, t.id AS tx_id, t.sender AS tx_sender, t.recipient AS tx_recipient
  FROM (SELECT * FROM hyperlane_raw.${table} WHERE msg_id = wanted.id ORDER BY ${order} LIMIT 1) e
  JOIN hyperlane_raw.transaction t USING (tx_hash, chain_id, block_number)`;

const SOURCES = {
  nonce: 'hyperlane.signed(d.nonce)',
  origin_domain_id: 'hyperlane.signed(d.origin_domain)',
  destination_domain_id: 'hyperlane.signed(d.destination_domain)',
  sender: 'd.sender',
  recipient: 'd.recipient',
  message_body: 'd.message_body',
  origin_mailbox: 'd.address',
  origin_tx_id: 'd.tx_id',
  origin_tx_hash: 'd.tx_hash',
  origin_tx_sender: 'd.tx_sender',
  origin_tx_recipient: 'd.tx_recipient',
  send_occurred_at: 'd.block_time',
  send_scraped_at: 'd.indexed_at',
  is_delivered: 'v.tx_id IS NOT NULL',
  destination_mailbox: 'v.address',
  destination_tx_id: 'v.tx_id',
  destination_tx_hash: 'v.tx_hash',
  destination_tx_sender: 'v.tx_sender',
  destination_tx_recipient: 'v.tx_recipient',
  delivery_occurred_at: 'v.block_time',
  delivery_scraped_at: 'v.indexed_at',
  num_payments: 'p.payments',
  total_payment: 'p.paid',
  total_gas_amount: 'p.gas',
};
const COLUMNS = Object.keys(SOURCES);

/** Each part is a lookup by index for one id, so the plan does not depend on statistics, which a backfill outruns. */
export const RECOMPUTE = `
  INSERT INTO hyperlane.message_current AS m (msg_id, id, ${COLUMNS.join()})
  SELECT wanted.id, hyperlane_raw.time_key(d.block_time), ${Object.values(SOURCES).join()}
  FROM unnest($1::bytea[]) wanted (id)
  CROSS JOIN LATERAL (${firstWithTransaction('dispatch', 'block_time, tx_hash')}) d
  LEFT JOIN LATERAL (${firstWithTransaction('delivery', 'domain <> d.destination_domain, block_time, tx_hash')}) v ON true
  CROSS JOIN LATERAL (
    SELECT count(*) AS payments, coalesce(sum(payment), 0) AS paid, coalesce(sum(gas_amount), 0) AS gas
    FROM hyperlane_raw.gas_payment WHERE msg_id = wanted.id) p
  ON CONFLICT (msg_id) DO UPDATE SET (id, ${COLUMNS.join()}) = (
    CASE WHEN m.send_occurred_at = excluded.send_occurred_at THEN m.id ELSE excluded.id END,
    ${COLUMNS.map((column) => `excluded.${column}`).join()})`;

export const DROP_UNDISPATCHED = `
  DELETE FROM hyperlane.message_current m
  WHERE msg_id = ANY($1) AND NOT EXISTS (SELECT FROM hyperlane_raw.dispatch WHERE msg_id = m.msg_id)`;
