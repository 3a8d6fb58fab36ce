import { RELATIONS } from '../../../application/hyperlane/index-reader.js';

/** These are the columns of the SQL view. GraphQL computes `is_provisional` from the follower's cursor. */
export const STORED_COLUMNS = Object.keys(RELATIONS.message_view).filter((column) => column !== 'is_provisional');

/** The upper bound is always true. It tells PostgreSQL that the range is narrow, so that it uses the primary key. */
const eventsAfter = (table: string, block: string, columns: string) => `
  SELECT e.* FROM chain_cursor c CROSS JOIN LATERAL (
    SELECT ${columns} FROM hyperlane_raw.${table}
    WHERE chain_id = c.chain_id AND block_number > ${block} AND block_number <= c.tip_number OFFSET 0) e`;

/** This query lists the messages whose dispatch is not yet final. */
export const PROVISIONAL = eventsAfter('dispatch', 'c.final_number', 'msg_id');

const isOfDelivery = (column: string) => /^(delivery_|destination_(tx_|block_|mailbox))/.test(column);

const WITHOUT_SHALLOW: Record<string, string | undefined> = {
  is_delivered: 'v.is_delivered AND NOT undone.delivery',
  num_payments: 'v.num_payments - s.payments',
  total_payment: 'v.total_payment - s.paid',
  total_gas_amount: 'v.total_gas_amount - s.gas',
};

const withoutShallow = (column: string) =>
  WITHOUT_SHALLOW[column] ??
  (isOfDelivery(column) ? `CASE WHEN NOT undone.delivery THEN v.${column} END` : `v.${column}`);

/**
 * Writes two tables for a WITH clause. `shallow` has the messages with an event under fewer than `depth` indexed blocks.
 * `confirmed` has their rows of `message_view` without those events, and lacks those whose dispatch is one of them.
 */
export function confirmedMessages(depth: string): { withClause: string; columns: string } {
  const shallow = (table: string, columns: string) =>
    eventsAfter(table, `c.tip_number - ${depth}`, `msg_id, ${columns}`);
  const withClause = `WITH shallow AS MATERIALIZED (
      SELECT msg_id, bool_or(is_dispatch) AS has_dispatch, array_remove(array_agg(delivery), NULL) AS deliveries,
        count(payment) AS payments, coalesce(sum(payment), 0) AS paid, coalesce(sum(gas_amount), 0) AS gas
      FROM (
        ${shallow('gas_payment', 'false AS is_dispatch, NULL::bytea AS delivery, payment, gas_amount')}
        UNION ALL ${shallow('dispatch', 'true, NULL::bytea, NULL::numeric, NULL::numeric')}
        UNION ALL ${shallow('delivery', 'false, tx_hash, NULL::numeric, NULL::numeric')}) events
      GROUP BY msg_id),
    confirmed AS MATERIALIZED (
      SELECT ${STORED_COLUMNS.map((column) => `${withoutShallow(column)} AS ${column}`).join(', ')}
      FROM shallow s
      CROSS JOIN LATERAL (SELECT * FROM hyperlane.message_view WHERE msg_id = s.msg_id OFFSET 0) v
      CROSS JOIN LATERAL (SELECT coalesce(v.destination_tx_hash = ANY(s.deliveries), false) AS delivery) undone
      WHERE NOT s.has_dispatch)`;
  return { withClause, columns: STORED_COLUMNS.join(', ') };
}
