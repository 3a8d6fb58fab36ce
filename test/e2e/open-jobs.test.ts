import { describe, expect, test } from 'vitest';
import { randomHash } from '../../sandbox/messages.js';
import { waitForRelay, Xrelay } from '../../sdk/src/index.js';
import { sql } from '../support/database.js';
import { createRig, startRig } from '../support/rig.js';

const DISPLACED = { status: 'failed', error: 'displaced' };
const junk = () => ({ sourceDomain: 6, txHash: randomHash() });
const several = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const quote = async (api) => (await api.request('/quote?sourceDomain=6&amount=10000000&remoteDomain=10001')).body;

async function postInTurn(api, burns) {
  for (const burn of burns) expect((await api.post(burn)).status).toBe(201);
  return burns;
}

async function openJobs(api) {
  const { pending, polling } = await api.counts();
  return pending + polling;
}

describe('at MAX_OPEN_JOBS', () => {
  test('a real burn displaces the oldest unknown hash, which starts again when it is posted again', async () => {
    // A job is passed over while the poller has it locked, so each is polled only once here.
    const { world, api } = await startRig({ MAX_OPEN_JOBS: '50', POLL_CYCLE_INTERVAL_MS: '60000' });
    const slow = world.fabricate();
    slow.entry.pending = true;
    await api.post(slow);
    await api.waitsFor(slow, 'attestation');
    const [oldest, second, third] = await postInTurn(api, several(49, junk));
    for (const burn of [oldest, second]) await api.waitsFor(burn, 'burn_not_found');
    expect((await api.post(third)).status).toBe(200);
    expect(await api.counts()).toMatchObject({ failed: 0 });
    expect((await quote(api)).reason).not.toBe('too_many_jobs');

    const real = world.fabricate();
    expect((await api.post(real)).status).toBe(201);
    await api.reaches(real, 'confirmed');
    expect(await api.job(oldest)).toMatchObject(DISPLACED);
    expect(await api.counts()).toMatchObject({ failed: 1 });

    await postInTurn(api, [junk()]);
    expect(await api.post(oldest)).toMatchObject({ status: 200, body: { status: 'pending' } });
    expect(await api.job(second)).toMatchObject(DISPLACED);
    expect(await api.job(slow)).toMatchObject({ status: 'polling' });
    expect(await openJobs(api)).toBe(50);
  });

  test('a flood through two replicas displaces itself, and not a burn that is too new for Iris', async () => {
    const rig = await createRig({ env: { MAX_OPEN_JOBS: '50', TRUST_PROXY: '127.0.0.1' } });
    const apis = (await Promise.all([rig.start(), rig.start()])).map(({ api }) => api);
    const flood = async (count) => {
      const replies = several(count, (index) =>
        apis[index % 2].request('/relay', {
          method: 'POST',
          headers: { 'content-type': 'application/json', 'x-forwarded-for': `203.0.113.${index % 6}` },
          body: JSON.stringify(junk()),
        }),
      );
      expect((await Promise.all(replies)).map(({ status }) => status)).toEqual(Array(count).fill(201));
    };
    const real = rig.world.fabricate({ publish: false });
    await apis[0].post(real);
    for (let round = 0; round < 4; round++) await flood(60);

    expect((await apis[0].job(real)).error).toBeNull();
    // Each replica can fill the limit before it next counts.
    expect(await openJobs(apis[0])).toBeLessThanOrEqual(100);
    rig.world.iris.publish(6, real.txHash, [real.entry]);
    await apis[1].reaches(real, 'confirmed');
  });

  test('a displaced burn is relayed with no second post once Iris knows it, and the SDK waits for that', async () => {
    const { world, api } = await startRig({ MAX_OPEN_JOBS: '1' });
    const [first, second] = await postInTurn(
      api,
      several(2, () => world.fabricate({ publish: false })),
    );
    // A job is passed over while the poller has it locked, so it can take more than one post.
    const afterAnotherPost = () => postInTurn(api, [junk()]).then(() => Promise.all([api.job(first), api.job(second)]));
    await expect.poll(afterAnotherPost).toMatchObject([DISPLACED, DISPLACED]);

    world.iris.publish(6, first.txHash, [first.entry]);
    expect(await api.reaches(first, 'confirmed')).toMatchObject({ error: null });

    const onUpdate = () => world.iris.publish(6, second.txHash, [second.entry]);
    const ended = await waitForRelay(new Xrelay(api.url), second, { intervalMs: 50, onUpdate });
    expect(ended).toMatchObject({ status: 'confirmed' });
  });

  test('transfers that the policy holds take no place, and burns that Iris has seen refuse a new job', async () => {
    const { world, api } = await startRig({ MAX_OPEN_JOBS: '2', MIN_AMOUNT: '5000000' });
    for (const dust of several(3, () => world.fabricate({ amount: 1_000_000n }))) {
      await postInTurn(api, [dust]);
      await api.waitsFor(dust, 'below_minimum');
    }
    const slow = several(2, () => world.fabricate({ amount: 9_000_000n }));
    for (const burn of slow) {
      burn.entry.pending = true;
      await postInTurn(api, [burn]);
      await expect.poll(async () => (await api.progress(burn)).waitingFor.expectedBy).not.toBeNull();
    }
    const refused = junk();
    await expect.poll(async () => (await quote(api)).reason).toBe('too_many_jobs');
    const reply = await api.post(refused);
    expect(reply).toMatchObject({ status: 503, body: { error: 'Too many open jobs (the limit is 2)' } });
    expect(reply.headers.get('retry-after')).toBe('30');
    expect((await api.post(slow[0])).status).toBe(200);

    slow[0].entry.pending = false;
    await api.reaches(slow[0], 'confirmed');
    await postInTurn(api, [refused]);
    expect(await api.counts()).toMatchObject({ attested: 3, failed: 0 });
  });

  test('only the newest 10,000 displaced jobs are kept, with no RETENTION_DAYS', async () => {
    // A job is passed over while the poller has it locked, so its one poll ends before the next post.
    const rig = await createRig({ env: { MAX_OPEN_JOBS: '1', POLL_CYCLE_INTERVAL_MS: '60000' } });
    const { api, service } = await rig.start();
    const [oldest] = await postInTurn(api, [junk()]);
    await api.waitsFor(oldest, 'burn_not_found');
    await postInTurn(api, [junk()]);
    await api.reaches(oldest, DISPLACED);
    await service.stop();
    await sql(
      rig.databaseUrl,
      `INSERT INTO cctp_job (source_domain, tx_hash, chain_id, router, created_at, polling_since, incomplete, status, poll_error)
       SELECT 6, n, 1, '0x', now(), now(), false, 'failed', 'displaced' FROM generate_series(1, 10000) n`,
    );

    const restarted = await rig.start();
    await restarted.api.reaches(oldest, { error: 'Job not found' });
    expect(await restarted.api.counts()).toMatchObject({ failed: 10_000 });
    await postInTurn(restarted.api, [oldest]);
  });
});
