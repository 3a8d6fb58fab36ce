import { parse } from 'csv-parse/sync';
import { AbiCoder, parseEther } from 'ethers';
import { describe, expect, test } from 'vitest';
import { ROUTERS } from '../../sandbox/addresses.js';
import { firstOffers, mineUntil, poolBurns } from '../e2e/sending/support.js';
import { ADMIN_TOKEN, adminOf } from '../support/admin.js';
import { createDatabase, openDatabase, sql } from '../support/database.js';
import { startRig } from '../support/rig.js';
import { xrelay } from './run.js';

async function report(DATABASE_URL, from = '2000-01-01', to = '2999-01-01') {
  const { code, stdout, stderr } = await xrelay(['report', '--from', from, '--to', to], { DATABASE_URL });
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  return parse(stdout, { columns: true });
}

/** Code that reverts with this reason, whatever it is asked. */
function revertingWith(reason) {
  const data = `08c379a0${AbiCoder.defaultAbiCoder().encode(['string'], [reason]).slice(2)}`;
  const size = (data.length / 2).toString(16);
  return `0x60${size}600c60003960${size}6000fd${data}`;
}

describe('xrelay report', () => {
  test('accounts for all gas that the chain took, for fees, and for operator-routed money', async () => {
    const rig = await startRig({ ADMIN_TOKEN, RELAY_FEE: '300', MIN_AMOUNT: '10' }, { router: 'relay-fee' });
    const { world, api, databaseUrl } = rig;
    const sender = '0x4444444444444444444444444444444444444444';
    await api.relay(world.fabricate({ forward: { relayMaxFee: 999n } }));
    await api.relay(world.fabricate({ hookData: '0x01', amount: 5_000_040n, feeExecuted: 40n, messageSender: sender }));
    const held = world.fabricate({ hookData: '0x01', amount: 7n, messageSender: sender });
    await api.post(held);
    await api.waitsFor(held, 'below_minimum');
    await world.outsider.callRouter(held);
    await api.reaches(held, { outcome: 'operator_routed' });
    await world.ethereum.finalize();
    await expect.poll(() => api.progress(held)).toMatchObject({ transfers: [{ finalized: true }] });

    await world.ethereum.setAutomine(false);
    const [cancelled] = await poolBurns(rig, 1);
    await adminOf(api).post(`jobs/${cancelled.txHash}/cancel`);
    await expect.poll(() => firstOffers(rig.proxy).at(-1)).toMatchObject({ data: '0x', verdict: 'accepted' });
    await mineUntil(rig, rig.sent).toHaveLength(3);
    await poolBurns(rig, 1);
    await world.ethereum.rpc('anvil_setCode', ROUTERS['relay-fee'], revertingWith('=1+1,"<b>"\0\n'));
    await world.ethereum.mine();
    await expect.poll(() => sql(databaseUrl, 'SELECT FROM sender_slot WHERE receipt IS NOT NULL')).toHaveLength(4);

    const rows = await report(databaseUrl);
    expect(rows).toMatchObject([
      { kind: 'relay', outcome: 'forwarded', fee_earned_usdc: '0.0003', operator_routed_usdc: '0' },
      { kind: 'relay', outcome: 'operator_routed', fee_earned_usdc: '0', operator_routed_usdc: '5', sender },
      { kind: 'settled_by_other', gas_paid_eth: '0', operator_routed_usdc: '0.000007', sender },
      { kind: 'cancel', burn_tx_hash: cancelled.txHash, fee_earned_usdc: '0' },
      { kind: 'revert', fee_earned_usdc: '0', revert_reason: `'=1+1,"<b>"\uFFFD\uFFFD` },
    ]);
    expect(rows.filter(({ wallet }) => wallet).map((row) => [row.tx_hash, parseEther(row.gas_paid_eth)])).toEqual(
      (await rig.sent()).map(({ hash, gasUsed, effectiveGasPrice }) => [hash, gasUsed * effectiveGasPrice]),
    );
  });

  test('takes whole days, and loses no row between pages', async () => {
    const url = await createDatabase();
    await openDatabase(url);
    await sql(
      url,
      `INSERT INTO sender_slot (chain_id, address, nonce, pool, stage, block_hash, receipt, cost, created_at)
       SELECT 1, $1, n, 'cctp', 'final', '0x', '{"cost": "1"}', 1,
         CASE n WHEN 0 THEN '2026-02-28T23:59:59.999Z' WHEN 2501 THEN '2026-03-02T00:00Z'
           ELSE '2026-03-01T00:00Z' END::timestamptz
       FROM generate_series(0, 2501) n`,
      [`0x${'1'.repeat(40)}`],
    );
    const nonces = async (...period) => (await report(url, ...period)).map(({ nonce }) => Number(nonce));
    expect(await nonces('2026-03-01', '2026-03-01')).toEqual(Array.from({ length: 2500 }, (_, index) => index + 1));
    expect(await nonces('2026-02-01', '2026-03-01T01:00:00+01:00')).toEqual([0]);
  });

  test.each([
    ['2026-02-30', '2026-03-01', "'--from <date>' argument '2026-02-30' is invalid"],
    ['2026-02-01', '2026-03-01T00:00:00', "'--to <date>' argument"],
    ['2026-03-02', '2026-03-01', '--from must be before --to'],
    ['2026-03-01', '2026-03-01', 'There is no database'],
  ])('refuses %s to %s', async (from, to, cause) => {
    const refusal = { code: 1, stdout: '', stderr: expect.stringContaining(cause) };
    expect(await xrelay(['report', '--from', from, '--to', to])).toEqual(refusal);
  });
});
