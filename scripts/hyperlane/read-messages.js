import pg from 'pg';

const PAGE = 2000;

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

/** One snapshot of the `message_view` whose URL is in this variable, by message id, a page at a time. */
export async function* readMessages(variable, { origin, destination, from, to }) {
  const url = process.env[variable];
  // What was given is not shown: it may be the URL itself.
  if (!/^[A-Za-z_]\w*$/.test(variable)) throw new Error('expected the name of a variable, not a URL');
  if (!/^postgres(ql)?:\/\//.test(url) || !URL.canParse(url))
    throw new Error(`${variable}: expected a postgres:// URL`);

  const client = new pg.Client({ connectionString: url, connectionTimeoutMillis: 10_000 });
  // A lost connection also fails the next query, which reports it.
  client.on('error', () => undefined);
  try {
    await client.connect();
    await client.query('BEGIN READ ONLY');
    // The other side may take minutes to sort, and every row will be fetched.
    await client.query('SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL cursor_tuple_fraction = 1');
    await client.query(`DECLARE messages NO SCROLL CURSOR FOR ${SELECT}`, [origin, destination, from, to]);
    for (let rows; rows?.length !== 0; yield* rows) ({ rows } = await client.query(`FETCH ${PAGE} FROM messages`));
  } catch (error) {
    const cause = error.message || error.code;
    throw new Error(`${variable}: ${client.password ? cause.replaceAll(client.password, '***') : cause}`, {
      cause: error,
    });
  } finally {
    await client.end();
  }
}
