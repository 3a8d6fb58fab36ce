import pg from 'pg';
import { codeOf, messageOf } from '../../../application/errors.js';
import type { ComparedMessage, MessageFilter } from '../../../application/hyperlane/compare-messages.js';
import { parseDatabaseUrl, verifyingUrl } from '../database-url.js';

const PAGE = 2000;
const CONNECT_TIMEOUT_MS = 10_000;

const SELECT = `
  SELECT encode(msg_id, 'hex') AS id, is_delivered AS delivered, encode(destination_tx_hash, 'hex') AS delivery,
    coalesce(num_payments, 0)::text AS payments, trunc(coalesce(total_payment, 0))::text AS paid,
    trunc(coalesce(total_gas_amount, 0))::text AS gas
  FROM message_view
  WHERE ($1::bigint[] IS NULL OR origin_chain_id = ANY ($1))
    AND ($2::bigint[] IS NULL OR destination_chain_id = ANY ($2))
    AND ($3::timestamp IS NULL OR send_occurred_at >= $3)
    AND ($4::timestamp IS NULL OR send_occurred_at < $4)
  ORDER BY msg_id`;

/** Streams one snapshot of a database's `message_view`, by message id. Errors give the database's `name`, not its URL. */
export async function* readMessageSnapshot(
  { name, url }: { name: string; url: string },
  { origin, destination, from, to }: MessageFilter,
): AsyncGenerator<ComparedMessage, void> {
  let client: pg.Client | undefined;
  try {
    client = new pg.Client({ connectionString: verifyingUrl(url), connectionTimeoutMillis: CONNECT_TIMEOUT_MS });
    // A lost connection also fails the next query, which reports it.
    client.on('error', () => undefined);
    await client.connect();
    await client.query('BEGIN READ ONLY');
    // The other side may take minutes to sort, and every row will be fetched.
    await client.query('SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL cursor_tuple_fraction = 1');
    await client.query(`DECLARE messages NO SCROLL CURSOR FOR ${SELECT}`, [origin, destination, from, to]);
    for (;;) {
      const { rows } = await client.query<ComparedMessage>(`FETCH ${PAGE} FROM messages`);
      if (rows.length === 0) return;
      yield* rows;
    }
  } catch (error) {
    const why = messageOf(error) || codeOf(error);
    const password = parseDatabaseUrl(url)?.password;
    throw new Error(`${name}: ${password ? why.replaceAll(password, '***') : why}`, { cause: error });
  } finally {
    await client?.end();
  }
}
