// A service with a history of a given size, and open jobs on top.
import { ACCOUNTS } from '#dist/sandbox/addresses.js';
import { randomHash } from '#dist/sandbox/messages.js';
import { CLIENT_KEY, MIN_AMOUNT, startAllLanes } from '../all-lanes.js';
import { startDatabase } from '../chaos/database.js';
import { until } from '../relay/stage.js';
import { fillHistory } from './history.js';

const POSTS_AT_ONCE = 20;
const DAY_MS = 86_400_000;

export async function deploy(stage, finished, open) {
  const database = await startDatabase((stop) => stage.keep({ stop }));
  const first = async (sql) => Object.values((await database.query(sql))[0])[0];
  const lanes = await startAllLanes(stage, database.url, { ATTESTATION_TIMEOUT_MS: '1000' });
  const postJunk = () => lanes.request('/relay', { body: { sourceDomain: 6, txHash: randomHash() } });

  await lanes.burn();
  await postJunk();
  await until(async () => {
    await lanes.finalize();
    return first(`SELECT EXISTS (SELECT FROM cctp_transfer WHERE finalized) AND EXISTS (SELECT FROM cctp_job WHERE status = 'failed')
      AND NOT EXISTS (SELECT FROM cctp_job_event WHERE deliver_at IS NOT NULL)`);
  }, 'the first two jobs to end');
  await lanes.service.stop();
  await fillHistory(database, lanes.world, finished);

  await lanes.start({ IRIS_RATE_LIMIT_PER_SECOND: '1000', ATTESTATION_TIMEOUT_MS: String(DAY_MS) });
  for (const post of [() => lanes.burn({ amount: MIN_AMOUNT - 1n }, CLIENT_KEY), postJunk]) {
    for (let posted = 0; posted < open / 2; posted += POSTS_AT_ONCE)
      await Promise.all(Array.from({ length: POSTS_AT_ONCE }, post));
  }
  await until(
    () =>
      first(`SELECT count(*) >= ${open / 2} AND NOT EXISTS (SELECT FROM cctp_job_event WHERE deliver_at IS NOT NULL)
        FROM cctp_transfer WHERE status = 'attested' AND waiting_for->>'code' = 'below_minimum'`),
    'the small transfers to be held',
    900_000,
  );
  await lanes.service.stop();
  // A hold is looked at less often as it ages, so both deployments' must be equally old.
  await database.query(
    `UPDATE cctp_transfer SET waiting_for = waiting_for || '{"since": ${Date.now() - DAY_MS}}' WHERE status = 'attested'`,
  );
  await database.query('VACUUM ANALYZE');
  await database.query('CHECKPOINT');

  const [old] = await database.query(
    `SELECT burn_tx_hash AS burn, eth_tx_hash AS relay, '0x' || substr(message, 523, 40) AS sender
     FROM cctp_transfer t JOIN cctp_job_transfer ON transfer_id = t.id WHERE job_id = ${finished / 2 + 4}`,
  );
  const bytes = Number(await first('SELECT pg_database_size(current_database())'));
  return {
    lanes,
    database,
    finished,
    bytes,
    known: { ...old, busySender: ACCOUNTS.user, router: lanes.world.env().ROUTER_ADDRESS },
  };
}
