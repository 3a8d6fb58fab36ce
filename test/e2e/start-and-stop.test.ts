import { execFile } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';
import { describe, expect, onTestFinished, test } from 'vitest';
import { ACCOUNTS, CONTRACTS } from '../../sandbox/addresses.js';
import { sql, tempFolder } from '../support/database.js';
import { createRig, startRig } from '../support/rig.js';

describe('starting and stopping', () => {
  test('names every bad variable at once, and no secret', async () => {
    const { spawn } = await createRig();
    const { service } = await spawn({
      ROUTER_ADDRESS: undefined,
      MAX_RETRIES: '3x',
      RELAYER_PRIVATE_KEY: '0xsecret-key',
    });
    expect(await service.exited).toBe(1);
    expect(service.output()).toContain('Missing required env var: ROUTER_ADDRESS');
    expect(service.output()).toContain('MAX_RETRIES: expected a whole number');
    expect(service.output()).toContain('RELAYER_PRIVATE_KEY: expected a private key');
    expect(service.output()).not.toContain('secret-key');
  });

  test.for([
    [{ IS_TESTNET: 'true' }, 'is on the wrong chain: chain id 1, expected 11155111'],
    [{ ROUTER_ADDRESS: ACCOUNTS.user }, `ROUTER_ADDRESS ${ACCOUNTS.user} has no code on chain 1`],
    [{ ROUTER_ADDRESS: CONTRACTS.usdc }, 'is not an XReserveRouter'],
  ])('refuses to start with %o', async ([env, cause]) => {
    const { spawn } = await createRig();
    const { service } = await spawn(env);
    expect(await service.exited).toBe(1);
    expect(service.logs.at(-1)).toMatchObject({ level: 'fatal', msg: expect.stringContaining(cause) });
  });

  test('refuses a database that is not its own, and leaves it as it was', async () => {
    const { spawn, databaseUrl } = await createRig();
    await sql(databaseUrl, 'DROP SCHEMA public CASCADE; CREATE SCHEMA public; CREATE TABLE lease (tenant text)');
    const { service } = await spawn();
    expect(await service.exited).toBe(1);
    expect(service.output().split('\n').map(JSON.parse).at(-1).msg).toBe(
      `DATABASE_URL must name a database of xrelay's own: relation "lease" already exists`,
    );
    expect(await sql(databaseUrl, `SELECT tablename FROM pg_tables WHERE schemaname = 'public'`)).toEqual([
      { tablename: 'lease' },
    ]);
  });

  test('stops on a signal while the start waits for the database', async () => {
    const { spawn, databaseUrl } = await createRig();
    const rival = new pg.Client(databaseUrl);
    await rival.connect();
    onTestFinished(() => rival.end());
    await rival.query(`SELECT pg_advisory_lock(hashtext('xrelay migrations'))`);
    const { service } = await spawn();
    const waiting = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'`;
    await expect.poll(() => sql(databaseUrl, waiting)).toHaveLength(1);
    expect(await service.stop()).toBe(0);
    expect(service.logs.at(-1).msg).toBe('Shutting down...');
  });

  test('starts with the node and Iris down, keeps their secrets, and relays when they return', async () => {
    const { world, proxy, start, expectRelayedOnce } = await createRig();
    const key = 'k3y-0f-the-provider';
    proxy.inject({ answer: { error: { code: -32000, message: `unknown project ${key}` } } });
    world.iris.override = () => 'reset';
    const { api, service } = await start({ ETHEREUM_RPC_URL: `${proxy.url}/v3/${key}` });
    const burn = world.fabricate();
    await api.post(burn);
    await api.waitsFor(burn, 'iris_unavailable');

    world.iris.override = undefined;
    const { detail } = await api.waitsFor(burn, 'node_unavailable');
    expect(detail).toContain('unknown project [redacted]');
    proxy.clearFaults();
    await api.reaches(burn, 'confirmed');
    await expectRelayedOnce([burn]);
    for (const secret of [key, proxy.url, world.relayer.privateKey.slice(2)])
      expect(service.output()).not.toContain(secret);
  });

  test('starts, and stops cleanly, while the node and Iris hang', async () => {
    const { world, proxy, start } = await createRig();
    proxy.inject({ answer: 'hang' });
    const burn = world.fabricate();
    world.iris.override = ({ txHash }) => (txHash === burn.txHash ? undefined : 'hang');
    const { api, service } = await start({ RPC_TIMEOUT_MS: '600000', IRIS_TIMEOUT_MS: '600000' });
    await api.post(world.fabricate());
    await api.post(burn);
    await api.reaches(burn, 'attested');
    expect(await service.stop()).toBe(0);
  });

  test('exits 0 on SIGTERM without waiting for a block, and the next start finishes the job', async () => {
    const { world, api, service, lines, start, expectRelayedOnce } = await startRig({ LEASE_TTL_MS: '600000' });
    await world.ethereum.setAutomine(false);
    const burn = world.fabricate();
    await api.post(burn);
    const { ethTxHash } = await api.reaches(burn, 'submitted');
    expect(await service.stop()).toBe(0);
    const port = new URL(service.url).port;
    expect(lines()).toEqual(
      expect.arrayContaining([
        `HTTP API listening on port ${port}`,
        'XReserve Relay Indexer started',
        'Shutting down...',
      ]),
    );

    await world.ethereum.mine();
    await (await start()).api.reaches(burn, { status: 'confirmed', ethTxHash });
    await expectRelayedOnce([burn]);
  });

  test('reads .env, and finds its private database whole after kill -9', async () => {
    const { world, start, expectRelayedOnce } = await createRig();
    const cwd = await tempFolder();
    await writeFile(
      join(cwd, '.env'),
      `\uFEFFexport RELAYER_PRIVATE_KEY="${world.relayer.privateKey}"\r\nAPI_PORT=1\r\n`,
    );
    const env = { DATABASE_URL: undefined, RELAYER_PRIVATE_KEY: undefined, LEASE_TTL_MS: '600000' };
    const first = await start(env, { cwd });
    const burn = world.fabricate({ publish: false });
    await first.api.post(burn);
    await first.service.kill('SIGKILL');

    world.iris.publish(6, burn.txHash, [burn.entry]);
    const second = await start(env, { cwd });
    await second.api.reaches(burn, 'confirmed');
    await expectRelayedOnce([burn]);
    expect(await second.service.stop()).toBe(0);
  });

  test('the demo ends by itself with every outcome on both chains, and a burn that nobody posted', async () => {
    const { stdout } = await promisify(execFile)(process.execPath, ['dist/main.js', 'demo']);
    const outcomes = ['forwarded', 'fallback', 'operator_routed', 'minted', 'executed'];
    for (const outcome of outcomes) expect(stdout).toContain(`✓ ${outcome}`);
    expect(stdout).toMatch(/✓ payee +500.00 USDC\n +✓ vault +120.00 USDC\n +✓ payee’s credit +120.00 USDC/);
    expect(stdout).toMatch(/that nobody posts\n.*\n.*no POST[^]*confirmed +forwarded/);
  });
});

test('warns at the start of settings that would cost money later', async () => {
  const { world, start } = await createRig();
  await world.ethereum.setBalance(world.relayer.address, 0n);
  const nobody = `0x${'5'.repeat(40)}`;
  const { lines } = await start({ RELAY_FEE: '5', TOKEN_MESSENGER_ADDRESS: nobody, DB_PATH: 'nowhere/relay.db' });
  const warnings = [
    'RELAY_FEE: the forwarded router pays no fee',
    `TOKEN_MESSENGER_ADDRESS: ${nobody} has no code`,
    `Chain 1, wallet ${world.relayer.address}: low on gas`,
    'There is no database at DB_PATH',
  ];
  await expect.poll(lines).toEqual(expect.arrayContaining(warnings.map((text) => expect.stringContaining(text))));
});
