import { describe, expect, test } from 'vitest';
import { openStream, startReceiver } from '../support/push.js';
import { createRig, startRig } from '../support/rig.js';

const upTo = (last) => Array.from({ length: last }, (_, index) => index + 1);

describe('event streams', () => {
  test('show the job and each change from a replica that does none of the work, through a reorg', async () => {
    const { world, start } = await createRig();
    const worker = await start({ LEASE_TTL_MS: '600000' });
    const burn = world.fabricate();
    burn.entry.pending = true;
    await worker.api.post(burn);
    const polling = await worker.api.reaches(burn, 'polling');
    const { api, service } = await start();
    const stream = await openStream(api, burn, { origin: 'https://dapp.example' });
    expect(stream.response.headers.get('content-type')).toBe('text/event-stream');
    expect(stream.response.headers.get('access-control-allow-origin')).toBe('*');
    await expect.poll(stream.events).toEqual([{ id: 1, ...polling }]);

    await world.ethereum.setAutomine(false);
    burn.entry.pending = false;
    const mineIt = async () => {
      await api.reaches(burn, 'submitted');
      await expect.poll(() => world.ethereum.pendingCount()).toBe(1);
      await world.ethereum.mine();
      return api.reaches(burn, 'confirmed');
    };
    await mineIt();
    await world.ethereum.reorg(1);
    const confirmed = await mineIt();
    const statuses = ['polling', 'attested', 'submitted', 'confirmed', 'submitted', 'confirmed'];
    await expect.poll(stream.events).toMatchObject(statuses.map((status, index) => ({ id: index + 1, status })));
    expect(stream.events()[4]).toMatchObject({ outcome: null, confirmedAt: null });
    expect(stream.events()[5]).toEqual({ id: 6, ...confirmed });

    const resumed = await openStream(api, burn, { 'last-event-id': '3' });
    await expect.poll(resumed.events).toEqual(stream.events().slice(3));
    expect(await service.stop()).toBe(0);
    expect(await stream.ended).not.toBe('aborted');
  });

  test('are capped, and give their place back', async () => {
    const { world, api } = await startRig({ MAX_EVENT_STREAMS: '2' });
    const burn = world.fabricate();
    expect(await api.request(`/relay/${burn.txHash}/events`)).toMatchObject({
      status: 404,
      body: { error: 'Job not found' },
    });
    await api.post(burn);
    const [first] = [await openStream(api, burn), await openStream(api, burn)];
    const refused = await api.request(`/relay/${burn.txHash}/events`);
    expect(refused).toMatchObject({ status: 503, body: { error: 'Too many open event streams (the limit is 2)' } });
    expect(refused.headers.get('retry-after')).toBe('5');
    first.close();
    await expect.poll(async () => (await openStream(api, burn)).response.status).toBe(200);
  });
});

describe('webhooks', () => {
  test('are signed, numbered, retried under the same id, and tell of a reorg', async () => {
    const receiver = await startReceiver();
    const { world, api } = await startRig(receiver.env);
    receiver.answer = ({ id }) =>
      [500, 302, 204][Math.min(receiver.attempts.filter((seen) => seen.id === id).length, 3) - 1];
    await world.ethereum.setAutomine(false);
    const burn = world.fabricate();
    await api.post(burn);
    await api.reaches(burn, 'submitted');
    await expect.poll(() => world.ethereum.pendingCount()).toBe(1);
    await world.ethereum.mine();
    const confirmed = await api.reaches(burn, 'confirmed');
    await world.ethereum.reorg(1);

    await expect.poll(() => receiver.taken).toHaveLength(5);
    const events = receiver.taken.toSorted((a, b) => a.sequence - b.sequence);
    const types = ['polling', 'attested', 'submitted', 'confirmed', 'reorged'];
    expect(events).toMatchObject(types.map((type, index) => ({ type: `relay.${type}`, sequence: index + 1 })));
    expect(events[3].data).toEqual(confirmed);
    expect(events[4].data).toMatchObject({ status: 'submitted', outcome: null, confirmedAt: null });
    expect(receiver.attempts).toHaveLength(15);
  });

  test("of one job pass those that hang for many others, and each job's stay in order", async () => {
    const receiver = await startReceiver();
    const { world, api } = await startRig(receiver.env);
    const [burn, ...stuck] = Array.from({ length: 71 }, () => world.fabricate());
    const of = (deliveries, { txHash }) => deliveries.filter(({ data }) => data.txHash === txHash);
    receiver.answer = ({ data }) => (data.txHash === burn.txHash ? 204 : undefined);
    // Only the first goes on to have more events, which keeps the test short.
    for (const { entry } of stuck.slice(1)) entry.pending = true;
    await api.relay(stuck[0]);
    await Promise.all(stuck.slice(1).map((other) => api.post(other)));
    await expect.poll(() => receiver.hung.filter(({ closed }) => !closed)).toHaveLength(70);

    await api.relay(burn);
    await expect.poll(() => of(receiver.taken, burn).at(-1)?.type).toBe('relay.confirmed');
    expect(of(receiver.attempts, stuck[0]).filter(({ sequence }) => sequence > 1)).toEqual([]);

    receiver.answer = () => 204;
    for (const response of receiver.hung) response.destroy();
    await expect.poll(() => of(receiver.taken, stuck[0]).at(-1)?.type).toBe('relay.confirmed');
    const sequences = of(receiver.taken, stuck[0]).map(({ sequence }) => sequence);
    expect(sequences).toEqual(upTo(sequences.length));
  });

  test("that the receiver always refuses do not hide the job's later ones", async () => {
    const receiver = await startReceiver();
    const { world, api } = await startRig(receiver.env);
    receiver.answer = ({ type }) => (type === 'relay.confirmed' ? 204 : 400);
    await api.relay(world.fabricate());
    await expect.poll(() => receiver.taken).toMatchObject([{ type: 'relay.confirmed' }]);
  });

  test('delay no relay while the endpoint hangs, and none is lost to kill -9', async () => {
    const receiver = await startReceiver();
    const { world, api, service, start } = await startRig(receiver.env);
    receiver.answer = () => undefined;
    const burns = Array.from({ length: 20 }, () => world.fabricate());
    await Promise.all(burns.map((burn) => api.post(burn)));
    await expect.poll(() => api.counts()).toMatchObject({ confirmed: 20 });
    await expect.poll(() => receiver.attempts.length).toBeGreaterThan(0);
    await service.kill('SIGKILL');

    receiver.answer = () => 204;
    const next = await start(receiver.env);
    for (const { txHash } of burns) {
      const events = () => receiver.taken.filter(({ data }) => data.txHash === txHash);
      await expect.poll(events).toContainEqual(expect.objectContaining({ type: 'relay.confirmed' }));
      const last = events().find(({ type }) => type === 'relay.confirmed').sequence;
      await expect
        .poll(() =>
          events()
            .map(({ sequence }) => sequence)
            .sort(),
        )
        .toEqual(upTo(last));
    }
    expect(service.output() + next.service.output()).not.toContain(receiver.env.WEBHOOK_SECRET.slice(6, 40));
  });
});
