import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../../sandbox/process.js';
import { startPrivateCluster } from '../../../src/infrastructure/postgres/cluster/private-cluster.js';
import { tempFolder } from '../../support/database.js';
import { createRig } from '../../support/rig.js';
import { PGBOUNCER, throughPgBouncer } from './pgbouncer.js';
import { expectAllDelivered, postBurns, SEND } from './support.js';

describe('the database', () => {
  test('answers 5xx while PostgreSQL restarts under load, and confirms every job that it acknowledged', async () => {
    const [folder, port] = [await tempFolder(), await freePort()];
    const startCluster = () => startPrivateCluster(folder, { port, settings: { fsync: 'off' } });
    let cluster = await startCluster();
    onTestFinished(() => cluster.stop());
    const rig = { ...(await createRig()), databaseUrl: cluster.url };
    const running = { ...rig, ...(await rig.start({ DATABASE_URL: cluster.url, MAX_RETRIES: '1' })) };
    const { world, proxy, api, service } = running;

    // It stops between a broadcast and the note of it, while four clients post until they are refused.
    proxy.inject({ method: SEND, times: 1, after: () => cluster.stop() });
    const burns = [];
    const postUntilRefused = async () => {
      for (;;) {
        const burn = world.fabricate();
        burns.push(burn);
        const { status, body } = await api.post(burn);
        if (status !== 201) return { burn, status, body };
      }
    };
    const refused = await Promise.all([0, 1, 2, 3].map(postUntilRefused));
    await cluster.stop();
    for (const { status, body } of refused) {
      expect(status).toBeGreaterThanOrEqual(500);
      expect(body).toEqual({ error: expect.any(String) });
    }
    expect((await api.request(`/relay/${burns[0].txHash}`)).status).toBeGreaterThanOrEqual(500);
    expect((await api.request('/health/ready')).status).toBe(503);
    expect((await api.request('/health/live')).status).toBe(200);

    cluster = await startCluster();
    await service.ready();
    // A refused post may have been stored all the same, so its client posts again.
    for (const { burn } of refused) expect((await api.post(burn)).status).toBeLessThan(300);
    await expectAllDelivered(running, burns);
    expect(await service.stop()).toBe(0);
  });

  test('gives up on connections that go silent, as after a failover, and carries on with new ones', async () => {
    const rig = await createRig();
    const url = new URL(rig.databaseUrl);
    const { port } = url;
    const links = [];
    const relay = createServer((client) => {
      const server = connect(port, '127.0.0.1');
      links.push([client, server]);
      for (const [from, to] of [
        [client, server],
        [server, client],
      ])
        from.on('error', () => undefined).pipe(to);
    }).listen(0, '127.0.0.1');
    await once(relay, 'listening');
    onTestFinished(() => [relay.close(), links.flat().map((socket) => socket.destroy())]);
    url.port = relay.address().port;
    const running = { ...rig, ...(await rig.start({ DATABASE_URL: url.href })) };
    const burns = await postBurns(running, 2);
    await expectAllDelivered(running, burns);

    for (const [client, server] of links) client.unpipe(server.unpipe(client).destroy());
    const burn = rig.world.fabricate();
    await expect.poll(async () => (await running.api.post(burn)).status, { timeout: 90_000 }).toBeLessThan(300);
    await expectAllDelivered(running, [...burns, burn]);
  });

  test('runs two replicas behind PgBouncer in transaction mode', async ({ skip }) => {
    skip(!PGBOUNCER, 'pgbouncer is not installed');
    const rig = await createRig();
    const env = { DATABASE_URL: await throughPgBouncer(rig.databaseUrl), MAX_RETRIES: '1', LEASE_TTL_MS: '5000' };
    const replicas = await Promise.all([0, 1].map(async () => ({ ...rig, ...(await rig.start(env)) })));
    const burns = (await Promise.all(replicas.map((replica) => postBurns(replica, 10)))).flat();
    await expectAllDelivered(replicas[0], burns);

    expect(await replicas[0].service.stop()).toBe(0);
    burns.push(...(await postBurns(replicas[1], 5)));
    await expectAllDelivered(replicas[1], burns);
    expect(replicas.flatMap(({ service }) => service.logs).filter(({ level }) => level === 'error')).toEqual([]);
  });
});
