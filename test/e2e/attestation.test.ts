import { describe, expect, test } from 'vitest';
import { ACCOUNTS } from '../../sandbox/addresses.js';
import { burnMessage, randomHash } from '../../sandbox/messages.js';
import { afterMore, createRig, startRig } from '../support/rig.js';

const pollsOf = (world, { txHash }) => world.iris.requests.filter((request) => request.txHash === txHash).length;
const junk = () => ({ sourceDomain: 6, txHash: randomHash() });

describe('getting attestations from Iris', () => {
  test('relays each of our burns once, from a list that is shuffled and partly pending', async () => {
    const { world, api, expectRelayedOnce } = await startRig();
    const first = world.fabricate({ publish: false });
    const second = world.fabricate({ publish: false, txHash: first.txHash, hookData: '0x' });
    const theirs = burnMessage({ mintRecipient: ACCOUNTS.outsider });
    second.entry.pending = true;
    world.iris.rotateOrder = true;
    world.iris.publish(6, first.txHash, [theirs, first.entry, second.entry]);

    await api.post(first);
    await expect.poll(() => api.progress(first)).toMatchObject({ transfers: [{ status: 'confirmed' }] });
    await afterMore(4, () => pollsOf(world, first));
    expect(await api.job(first)).toMatchObject({ status: 'polling', outcome: null, ethTxHash: null });

    second.entry.pending = false;
    const job = await api.reaches(first, 'confirmed');
    const settlements = await expectRelayedOnce([first, second]);
    expect(job).toMatchObject({ outcome: 'operator_routed', ethTxHash: settlements[1].txHash });
    expect((await api.progress(first)).transfers.map(({ outcome }) => outcome)).toEqual([
      'forwarded',
      'operator_routed',
    ]);
  });

  test('keeps polling through every shape of a pending reply, and shows the delay reason', async () => {
    const { world, api, expectRelayedOnce } = await startRig();
    const burn = world.fabricate();
    Object.assign(burn.entry, { pending: true, delayReason: 'insufficient_fee' });
    await api.post(burn);
    await expect
      .poll(() => api.progress(burn))
      .toMatchObject({
        waitingFor: { code: 'attestation', detail: 'insufficient_fee', expectedBy: expect.any(String) },
        transfers: [],
      });

    const shapes = [
      { message: null, attestation: null, eventNonce: undefined },
      { status: 'under_review', surprise: [1] },
      { status: 'complete' },
      { status: 'complete', message: burn.message, attestation: null },
      { message: burn.message, attestation: burn.attestation, delayReason: 'nul\u0000' },
    ];
    for (const json of shapes) {
      burn.entry.json = json;
      await afterMore(3, () => pollsOf(world, burn));
      expect(await api.job(burn)).toMatchObject({ status: 'polling', error: null });
    }
    Object.assign(burn.entry, { pending: false, json: undefined });
    await api.reaches(burn, 'confirmed');
    await expectRelayedOnce([burn]);
  });

  test('times out only a hash that Iris has never seen, and starts it again when it is posted again', async () => {
    const { world, api, expectRelayedOnce } = await startRig({ ATTESTATION_TIMEOUT_MS: '400' });
    const slow = world.fabricate();
    slow.entry.pending = true;
    await api.post(slow);
    await api.waitsFor(slow, 'attestation');
    const late = world.fabricate({ publish: false });
    await api.post(late);
    await api.reaches(late, { status: 'failed', error: 'attestation_timeout' });

    // Even a 404 does not end a burn that Iris once knew.
    world.iris.publish(6, slow.txHash, []);
    await afterMore(3, () => pollsOf(world, slow));
    expect(await api.job(slow)).toMatchObject({ status: 'polling' });
    world.iris.publish(6, slow.txHash, [slow.message]);
    await api.reaches(slow, 'confirmed');

    world.iris.publish(6, late.txHash, [late.entry]);
    expect(await api.post(late)).toMatchObject({ status: 200, body: { status: 'pending' } });
    await api.reaches(late, { status: 'confirmed', error: null });
    await expectRelayedOnce([slow, late]);
  });

  test('gives up on a burn that stays pending past its own, longer timeout', async () => {
    const { world, api } = await startRig({ PENDING_ATTESTATION_TIMEOUT_MS: '300' });
    const burn = world.fabricate();
    burn.entry.pending = true;
    await api.post(burn);
    expect(await api.reaches(burn, 'failed')).toMatchObject({ error: 'attestation_timeout' });
  });

  test('is not blocked by a hash that was first posted under a wrong domain', async () => {
    const { world, api, expectRelayedOnce } = await startRig();
    const burn = world.fabricate();
    await api.post({ ...burn, sourceDomain: 3 });
    await api.waitsFor(burn, 'burn_not_found');
    expect((await api.post(burn)).status).toBe(201);
    await api.post({ ...burn, sourceDomain: 2 });

    await api.reaches(burn, { status: 'confirmed', sourceDomain: 6 });
    const wrong = await api.request(`/relay/${burn.txHash}?sourceDomain=3`);
    expect(wrong.body).toMatchObject({ status: 'polling', sourceDomain: 3 });
    expect((await api.request(`/relay/${burn.txHash}/transfers?sourceDomain=7`)).status).toBe(404);
    await expectRelayedOnce([burn]);
  });

  test('relays a message once when Iris serves it under two hashes', async () => {
    const { world, api, expectRelayedOnce } = await startRig();
    const burn = world.fabricate();
    const twin = world.fabricate({ message: burn.message });
    const [first, second] = await Promise.all([api.relay(burn), api.relay(twin)]);
    expect(second.ethTxHash).toBe(first.ethTxHash);
    await expectRelayedOnce([burn]);
  });

  test('serves real burns ahead of a thousand unknown hashes, inside the rate limit', async () => {
    const { world, api } = await startRig();
    for (let batch = 0; batch < 20; batch++) await Promise.all(Array.from({ length: 50 }, () => api.post(junk())));

    // Counted in requests, not seconds: 150 are five seconds of Iris's rate.
    const placeOf = ({ txHash }, from) =>
      world.iris.requests.slice(from).findIndex((request) => request.txHash === txHash);
    const burn = world.fabricate();
    await api.post(burn);
    const posted = world.iris.requests.length;
    await api.reaches(burn, 'confirmed');
    expect(placeOf(burn, posted)).toBeLessThan(60);

    const unindexed = world.fabricate({ publish: false });
    await api.post(unindexed);
    await api.waitsFor(unindexed, 'burn_not_found');
    world.iris.publish(6, unindexed.txHash, [unindexed.entry]);
    const indexed = world.iris.requests.length;
    await api.reaches(unindexed, 'confirmed');
    expect(placeOf(unindexed, indexed)).toBeLessThan(150);
  });

  test('makes at most the allowed number of requests in any second', async () => {
    const { world, api } = await startRig({ IRIS_RATE_LIMIT_PER_SECOND: '5' });
    await Promise.all(Array.from({ length: 20 }, () => api.post(junk())));
    await afterMore(16, () => world.iris.requests.length);
    const times = world.iris.requests.map(({ at }) => at);
    expect(Math.min(...times.slice(5).map((at, index) => at - times[index]))).toBeGreaterThanOrEqual(1000);
  });

  test("times nothing out for Iris's errors, and lets other jobs pass a request that hangs", async () => {
    const { world, api, lines, expectRelayedOnce } = await startRig({
      ATTESTATION_TIMEOUT_MS: '100',
      IRIS_TIMEOUT_MS: '100000',
    });
    const faults = [
      { status: 500, body: { error: 'oops' } },
      { status: 200, body: '<html>Maintenance</html>' },
      { status: 404, body: '<html>No such host</html>' },
      { status: 200, body: { messages: 'none' } },
      { status: 200, body: 'x'.repeat(5 * 1024 * 1024) },
      'reset',
    ];
    const troubled = faults.map(() => world.fabricate());
    const hung = world.fabricate();
    world.iris.override = ({ txHash }) =>
      txHash === hung.txHash ? 'hang' : faults[troubled.findIndex((burn) => burn.txHash === txHash)];
    for (const burn of [hung, ...troubled]) await api.post(burn);

    const good = world.fabricate();
    await api.relay(good);
    await afterMore(3, () => Math.min(...troubled.map((burn) => pollsOf(world, burn))));
    for (const burn of troubled) await api.waitsFor(burn, 'iris_unavailable');
    expect(await api.counts()).toMatchObject({ polling: 7, failed: 0 });
    expect(pollsOf(world, hung)).toBe(1);
    expect(lines()).toContain('Iris API error: 500');

    world.iris.override = undefined;
    for (const burn of troubled) await api.reaches(burn, 'confirmed');
    await expectRelayedOnce([good, ...troubled]);
  });

  test('asks again after a request has passed its deadline', async () => {
    const { world, api, lines } = await startRig({ IRIS_TIMEOUT_MS: '300', ATTESTATION_TIMEOUT_MS: '1' });
    const burn = world.fabricate();
    world.iris.override = () => (world.iris.requests.length === 1 ? 'hang' : undefined);
    await api.relay(burn);
    expect(lines()).toContain(`Poller error for ${burn.txHash}: Iris: no reply in 300 ms`);
  });

  test('is silent for as long as a 429 asks, and times nothing out meanwhile', async () => {
    const { world, api, lines } = await startRig({ ATTESTATION_TIMEOUT_MS: '200' });
    const burn = world.fabricate();
    world.iris.override = () =>
      world.iris.requests.length === 1 ? { status: 429, headers: { 'retry-after': '2' } } : undefined;
    await api.relay(burn);
    const [refused, next] = world.iris.requests;
    expect(next.at - refused.at).toBeGreaterThanOrEqual(2000);
    expect(lines()).toContain('Rate limited by Circle API, backing off 2s');
  });

  test('remembers a cool-down across a restart', async () => {
    const { world, start } = await createRig();
    const before = await start();
    const burn = world.fabricate();
    world.iris.override = () => ({ status: 429 });
    await before.api.post(burn);
    await expect.poll(before.lines).toContain('Rate limited by Circle API, backing off 300s');
    await before.service.stop();

    world.iris.override = undefined;
    const { api } = await start();
    const another = world.fabricate();
    await api.post(another);
    const { since, expectedBy } = await api.waitsFor(another, 'iris_unavailable');
    expect(Date.parse(expectedBy) - Date.parse(since)).toBe(300_000);
    // Past the hand-over of the poller's lease.
    await new Promise((resolve) => setTimeout(resolve, 2000));
    expect(world.iris.requests).toHaveLength(1);
  });
});
