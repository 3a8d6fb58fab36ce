// The ceiling for the API: the same two routes on Fastify and pg alone, with no validation.
import fastify from 'fastify';
import pg from 'pg';

const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL, max: 16 });
await pool.query(`CREATE TABLE bare_job (
  tx_hash text PRIMARY KEY, source_domain integer NOT NULL, status text NOT NULL DEFAULT 'pending', outcome text,
  error text, eth_tx_hash text, created_at timestamptz NOT NULL DEFAULT now(), attested_at timestamptz,
  submitted_at timestamptz, confirmed_at timestamptz)`);

const app = fastify();
app.post('/relay', async ({ body: { txHash, sourceDomain } }, reply) => {
  const sql = 'INSERT INTO bare_job (tx_hash, source_domain) VALUES ($1, $2) ON CONFLICT DO NOTHING';
  const { rowCount } = await pool.query(sql, [txHash, sourceDomain]);
  return reply.status(rowCount ? 201 : 200).send({ txHash, status: 'pending' });
});
app.get('/relay/:txHash', async ({ params }) => {
  return (await pool.query('SELECT * FROM bare_job WHERE tx_hash = $1', [params.txHash])).rows[0];
});

process.on('disconnect', () => process.exit());
process.send(await app.listen({ host: '127.0.0.1', port: 0 }));
