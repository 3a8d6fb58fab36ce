import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startPrivateCluster } from '../../../src/infrastructure/postgres/cluster/private-cluster.js';
import { privateCertificates } from '../../support/certificates.js';
import { sql, tempFolder } from '../../support/database.js';
import { failOver } from '../../support/failover.js';
import { createRig } from '../../support/rig.js';
import { PGBOUNCER, throughPgBouncer } from '../sending/pgbouncer.js';
import { expectAllDelivered, postBurns } from '../sending/support.js';

const WAYS = [
  { way: 'directly', reach: async (url) => url, available: true },
  { way: 'through PgBouncer', reach: throughPgBouncer, available: Boolean(PGBOUNCER) },
];

async function ownCluster(settings = {}) {
  const cluster = await startPrivateCluster(await tempFolder(), { settings: { fsync: 'off', ...settings } });
  onTestFinished(() => cluster.stop());
  return cluster.url;
}

/** The one line that a refused start prints. */
async function refusal(rig, env) {
  const { service, lines } = await rig.spawn({ ...env, MIN_AMOUNT: '1' });
  expect(await service.exited).toBe(1);
  expect(service.output().split('\n')).toHaveLength(1);
  return lines()[0];
}

describe('a failover', () => {
  test.for(WAYS)('needs no restart, $way', async ({ reach, available }, { skip }) => {
    skip(!available, 'pgbouncer is not installed');
    const databaseUrl = await ownCluster();
    const rig = { ...(await createRig()), databaseUrl };
    const running = { ...rig, ...(await rig.start({ DATABASE_URL: await reach(databaseUrl), MAX_RETRIES: '1' })) };
    const burns = await postBurns(running, 3);

    await failOver((text) => sql(databaseUrl, text));
    await expect.poll(() => running.lines().join()).toContain('read-only');
    const burn = rig.world.fabricate();
    const post = async () => (await running.api.post(burn)).status;
    // PgBouncer's own connections go one by one, each when it refuses a write.
    if (reach === throughPgBouncer) await expect.poll(post).toBe(201);
    else expect(await post()).toBe(201);
    await running.service.ready();
    await expectAllDelivered(running, [...burns, burn]);
  });

  test('fails readiness while no server takes writes, still answers reads, and listens on the new primary', async () => {
    const databaseUrl = await ownCluster();
    const rig = await createRig();
    const { api } = await rig.start({ DATABASE_URL: databaseUrl });
    const burn = rig.world.fabricate();
    await api.relay(burn);
    const [{ now: before }] = await sql(databaseUrl, 'SELECT now()');
    const readiness = async () => (await api.request('/health/ready')).status;

    await sql(databaseUrl, 'ALTER SYSTEM SET default_transaction_read_only = on');
    await sql(databaseUrl, 'SELECT pg_reload_conf()');
    await expect.poll(readiness).toBe(503);
    expect(await api.job(burn)).toMatchObject({ status: 'confirmed' });
    expect(await readiness()).toBe(503);

    const writable = `${databaseUrl}?options=-c default_transaction_read_only=off`;
    await sql(writable, 'ALTER DATABASE postgres SET default_transaction_read_only = off');
    await expect.poll(readiness).toBe(200);
    await api.relay(rig.world.fabricate());
    const listeners = `SELECT backend_start > $1 AS "isNew" FROM pg_stat_activity
      WHERE query IN ('LISTEN xrelay_wakeup', 'SHOW transaction_read_only')`;
    await expect.poll(() => sql(databaseUrl, listeners, [before])).toEqual([{ isNew: true }]);
  });
});

describe("the server's defaults", () => {
  const ODD = {
    datestyle: 'SQL, DMY',
    timezone: 'Asia/Kathmandu',
    intervalstyle: 'sql_standard',
    search_path: 'nowhere',
    default_transaction_isolation: 'serializable',
    bytea_output: 'escape',
    extra_float_digits: '-15',
    standard_conforming_strings: 'off',
    client_encoding: 'LATIN1',
    array_nulls: 'off',
    statement_timeout: '100',
    lock_timeout: '1',
  };

  test.for(WAYS)('change nothing, $way', async ({ reach, available }, { skip }) => {
    skip(!available, 'pgbouncer is not installed');
    const rig = await createRig();
    const name = new URL(rig.databaseUrl).pathname.slice(1);
    const alterations = Object.entries(ODD).map(([key, value]) => `ALTER DATABASE ${name} SET ${key} = '${value}'`);
    await sql(rig.databaseUrl, alterations.join(';'));
    const running = { ...rig, ...(await rig.start({ DATABASE_URL: await reach(rig.databaseUrl), MAX_RETRIES: '1' })) };

    const startedAt = Date.now();
    const burns = await postBurns(running, 5);
    for (const burn of burns) {
      const { createdAt } = await running.api.reaches(burn, 'confirmed');
      expect(Date.parse(createdAt)).toBeGreaterThanOrEqual(startedAt);
      expect(Date.parse(createdAt)).toBeLessThanOrEqual(Date.now());
    }
    await rig.expectRelayedOnce(burns);
    expect(running.service.logs.filter(({ level }) => level === 'error')).toEqual([]);
  });
});

describe('DATABASE_URL', () => {
  test('can name the folder of a socket, with a user and no host', async () => {
    const rig = await createRig();
    const { username, password, port, pathname } = new URL(rig.databaseUrl);
    const folder = await tempFolder();
    const relay = createServer((client) => {
      const server = connect(Number(port), '127.0.0.1');
      for (const socket of [client, server]) socket.on('error', () => undefined);
      client.pipe(server).pipe(client);
    });
    await once(relay.listen(join(folder, '.s.PGSQL.5432')), 'listening');
    onTestFinished(() => void relay.close());

    const { api } = await rig.start({
      DATABASE_URL: `postgresql://${username}:${password}@${pathname}?host=${folder}`,
    });
    expect((await api.post(rig.world.fabricate())).status).toBe(201);
  });

  test('with sslmode=require refuses a private CA, and each remedy that it names works', async () => {
    const { ca, cert, key } = await privateCertificates();
    const url = `${await ownCluster({ ssl: 'on', ssl_cert_file: cert, ssl_key_file: key })}?sslmode=require`;
    const rig = await createRig();
    expect(await refusal(rig, { DATABASE_URL: url })).toMatch(
      /certificate.*sslrootcert=.*NODE_EXTRA_CA_CERTS.*uselibpqcompat=true/,
    );
    for (const env of [
      { DATABASE_URL: `${url}&sslrootcert=${ca}` },
      { DATABASE_URL: url, NODE_EXTRA_CA_CERTS: ca },
      { DATABASE_URL: `${url}&uselibpqcompat=true` },
    ]) {
      const { service, api } = await rig.start(env);
      expect((await api.post(rig.world.fabricate())).status).toBe(201);
      expect(service.output()).not.toContain('SECURITY WARNING');
      await service.kill();
    }
  });

  test('with a role that may create nothing names the grants, which are enough', async () => {
    const rig = await createRig();
    const url = new URL(rig.databaseUrl);
    const name = url.pathname.slice(1);
    await sql(rig.databaseUrl, `CREATE ROLE ${name}_user LOGIN PASSWORD 'role-password'`);
    Object.assign(url, { username: `${name}_user`, password: 'role-password' });

    const grants = (await refusal(rig, { DATABASE_URL: url.href })).split('run: ')[1];
    expect(grants).toBe(
      `GRANT CREATE ON DATABASE ${name} TO ${name}_user; GRANT USAGE, CREATE ON SCHEMA public TO ${name}_user`,
    );
    await sql(rig.databaseUrl, grants);
    const { api } = await rig.start({ DATABASE_URL: url.href });
    await api.relay(rig.world.fabricate());
  });
});
