import { parseEther } from 'ethers';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { calls, PROVIDER } from '../../support/interop-contracts.js';
import { forSuite } from '../../support/lifetime.js';
import { startInteropChain, startRelayer } from './support.js';

let a, b, c, relayer;
forSuite(async () => {
  [a, b, c] = await Promise.all([901, 902, 903].map((id) => startInteropChain(id, { args: ['--base-fee', '7'] })));
  // A long lock timeout keeps a held transaction from being given up and tried again.
  relayer = await startRelayer([a, b, c], {}, { LEASE_TTL_MS: '120000' });
});

/** Stops each transaction of the service at the moment that it writes a row of `table` for which `condition` holds. */
async function holdWrites(table, condition) {
  const client = await new pg.Client(relayer.databaseUrl).connect();
  onTestFinished(() => client.end());
  await client.query(`
    CREATE OR REPLACE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS
      'BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN NEW; END';
    CREATE OR REPLACE TRIGGER hold AFTER INSERT OR UPDATE ON ${table} FOR EACH ROW WHEN (${condition}) EXECUTE FUNCTION hold();
    SELECT pg_advisory_lock(1)`);
  return () => client.query('SELECT pg_advisory_unlock(1)');
}

const WAITING = `SELECT count(*)::integer AS count FROM pg_stat_activity
  WHERE datname = current_database() AND wait_event_type = 'Lock' AND wait_event = $1`;
/** Waits until a transaction is stopped by `holdWrites` (advisory), or by a lock of another (transactionid). */
const waitsFor = (event) =>
  expect.poll(async () => (await relayer.query(WAITING, [event]))[0].count).toBeGreaterThan(0);

test("a held transaction of one chain stops no other chain, and a relay that races with its send isn't lost", async () => {
  await b.deposit(parseEther('1'));
  const release = await holdWrites('interop_message', 'NEW.source = 901');
  const stuck = await a.send(902, calls.send([903, calls.ping()]));
  await waitsFor('advisory');

  const other = await b.send(903);
  await b.authorize([other.hash]);
  await relayer.reaches(other, { status: 'relayed', refund: { status: 'claimed' } });
  expect(await relayer.message(stuck)).toBeUndefined();

  const [child] = await b.messagesIn(await b.relay(stuck));
  await waitsFor('transactionid');
  await release();
  await relayer.reaches(stuck, { status: 'relayed', relay: { by: 'other', txHash: expect.any(String) } });
  await relayer.reaches(child, { rootMessageHash: stuck.hash, depth: 1 });
});

test('two destinations cannot both reserve the last money of one account', async () => {
  await a.deposit(parseEther('1'));
  const sample = await a.send(902);
  await a.authorize([sample.hash]);
  await relayer.reaches(sample, { refund: { status: 'claimed' } });
  const [{ args }] = await a.tank.events('Claimed');
  const provider = (await a.anvil.rpc('eth_accounts')).findLast((account) => account !== PROVIDER);
  await a.deposit(((args.relayCost + args.claimCost) * 18n) / 10n, provider);

  const release = await holdWrites('interop_message', 'NEW.funding IS NOT NULL');
  const both = await a.sendMany([902, 903].map((destination) => [destination, calls.ping()]));
  await a.authorize(
    both.map(({ hash }) => hash),
    provider,
  );
  await waitsFor('advisory');
  await waitsFor('transactionid');
  await release();

  const outcome = async (sent) => {
    const { refund, waitingFor } = await relayer.message(sent);
    return refund?.status ?? waitingFor?.code;
  };
  await expect.poll(async () => (await Promise.all(both.map(outcome))).sort()).toEqual(['claimed', 'tank_funds']);
  expect((await b.timesRelayed(both[0])) + (await c.timesRelayed(both[1]))).toBe(1);
});
