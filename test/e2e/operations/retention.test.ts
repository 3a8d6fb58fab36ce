import { expect, test } from 'vitest';
import { ADMIN_TOKEN, adminOf } from '../../support/admin.js';
import { sql } from '../../support/database.js';
import { startRig } from '../../support/rig.js';
import { mineUntil, poolBurns } from '../sending/support.js';

test('RETENTION_DAYS prunes old junk and final signed bytes, and nothing with money behind it', async () => {
  const timeouts = { ATTESTATION_TIMEOUT_MS: '200', PENDING_ATTESTATION_TIMEOUT_MS: '200' };
  const rig = await startRig({ ...timeouts, MIN_AMOUNT: '10' });
  const { world, api, databaseUrl } = rig;
  const [junk, youngJunk] = [world.fabricate({ publish: false }), world.fabricate({ publish: false })];
  const notOurs = world.fabricate({ destinationDomain: 3 });
  const unattested = world.fabricate();
  unattested.entry.pending = true;
  for (const burn of [junk, youngJunk, notOurs, unattested]) {
    await api.post(burn);
    await api.reaches(burn, 'failed');
  }
  const [held, settled] = [world.fabricate({ amount: 1n }), world.fabricate()];
  await api.post(held);
  await api.relay(settled);
  await world.ethereum.finalize();
  await expect.poll(() => api.progress(settled)).toMatchObject({ transfers: [{ finalized: true }] });
  await world.ethereum.setAutomine(false);
  const [inFlight] = await poolBurns(rig, 1);
  await rig.service.stop();
  const age = `UPDATE cctp_job SET polling_since = now() - CASE tx_hash WHEN $1 THEN 6 ELSE 8 END * interval '1 day'`;
  await sql(databaseUrl, age, [youngJunk.txHash]);
  await sql(databaseUrl, `UPDATE sender_attempt SET signed_at = now() - interval '8 days'`);

  const next = await rig.start({ RETENTION_DAYS: '7', MIN_AMOUNT: '10', ADMIN_TOKEN });
  await expect
    .poll(next.lines)
    .toEqual(
      expect.arrayContaining([
        'Pruned junk jobs older than 7 days: 2',
        'Pruned signed transactions older than 7 days: 1',
      ]),
    );
  const { items } = await adminOf(next.api).read('jobs');
  const kept = [inFlight, settled, held, unattested, youngJunk];
  expect(items.map(({ txHash }) => txHash)).toEqual(kept.map(({ txHash }) => txHash));
  expect(await adminOf(next.api).read(`jobs/${settled.txHash}`)).toMatchObject({
    transfers: [{ tries: [{ attempts: [{ state: 'succeeded' }] }] }],
  });
  await mineUntil(rig, () => next.api.job(inFlight)).toMatchObject({ status: 'confirmed' });
  expect((await next.api.post(junk)).status).toBe(201);
});
