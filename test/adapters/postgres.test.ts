import pg from 'pg';
import { describe, expect, it, onTestFinished } from 'vitest';
import { pgCctpStores } from '../../src/infrastructure/postgres/cctp/pg-cctp-stores.js';
import { NO_SUBSCRIBERS } from '../../src/infrastructure/postgres/cctp/pg-event-store.js';
import { pgTransferQueue } from '../../src/infrastructure/postgres/cctp/pg-transfer-store.js';
import { Database } from '../../src/infrastructure/postgres/database.js';
import { MIGRATIONS } from '../../src/infrastructure/postgres/migrations/index.js';
import { PgLeases } from '../../src/infrastructure/postgres/pg-leases.js';
import { PgWakeups } from '../../src/infrastructure/postgres/pg-wakeups.js';
import { ENTITIES } from '../../src/modules/lanes.js';
import { DEPLOYMENT, SERVING } from '../domain/cctp/builders.js';
import { PGBOUNCER, throughPgBouncer } from '../e2e/sending/pgbouncer.js';
import { createDatabase, openDatabase, silentLog, sql } from '../support/database.js';
import { cctpStoresContract } from './contracts/cctp-stores.js';
import { leasesContract } from './contracts/leases.js';
import { wakeupsContract } from './contracts/wakeups.js';

describe('the CCTP stores on PostgreSQL', () => {
  cctpStoresContract(async () => {
    const database = await openDatabase();
    return {
      ...pgCctpStores(database, undefined, NO_SUBSCRIBERS, SERVING),
      queue: pgTransferQueue(database.manager, DEPLOYMENT),
    };
  });
});

describe('PgLeases', () => {
  leasesContract(async () => {
    const database = await openDatabase();
    return (holder, ttlMs) => new PgLeases(database, holder, ttlMs);
  });
});

describe('PgWakeups', () => {
  wakeupsContract(async () => {
    const url = await createDatabase();
    const database = await openDatabase(url);
    const [here, there] = [new PgWakeups(database, url), new PgWakeups(database, url)];
    for (const wakeups of [here, there]) {
      onTestFinished(() => wakeups.close());
      await wakeups.listen();
    }
    const others = 'pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()';
    return { here, there, cut: () => sql(url, `SELECT pg_terminate_backend(pid, 10000) FROM ${others}`) };
  });
});

describe('Database', () => {
  const LOCK = 'SELECT pg_advisory_xact_lock(1)';

  async function connect(url, lockTimeoutMs) {
    const database = await Database.connect({ url, entities: ENTITIES, lockTimeoutMs, log: silentLog });
    onTestFinished(() => database.close());
    return database;
  }

  it('runs each migration once when replicas start together', async () => {
    const url = await createDatabase();
    const replicas = await Promise.all([connect(url, 100), connect(url, 100)]);
    await expect(replicas[0].assertCurrent()).rejects.toThrow();

    const applied = await Promise.all(replicas.map((database) => database.migrate()));
    expect(applied.map(({ length }) => length).sort()).toEqual([0, MIGRATIONS.length]);
    for (const database of replicas) await database.assertCurrent();
  });

  it("runs on a later release's schema, and is not ready on an earlier one", async () => {
    const url = await createDatabase();
    const database = await openDatabase(url);
    await sql(url, `INSERT INTO xrelay_migration (timestamp, name) VALUES (9999999999999, 'Later9999999999999')`);
    expect(await database.migrate()).toEqual([]);
    await database.assertCurrent();

    await sql(url, 'DELETE FROM xrelay_migration WHERE id = $1', [MIGRATIONS.length]);
    await expect(database.assertCurrent()).rejects.toThrow('lacks migration');
  });

  it('finds its tables after search_path has changed', async () => {
    const url = await createDatabase();
    await sql(url, 'CREATE SCHEMA ours; CREATE SCHEMA theirs');
    await openDatabase(`${url}?options=-c search_path=ours`);
    const database = await connect(`${url}?options=-c search_path=theirs,public`, 1000);
    expect(await database.migrate()).toEqual([]);
    expect(await database.manager.query('SELECT current_schema()')).toEqual([{ current_schema: 'ours' }]);
  });

  it.for([false, true])('overrides the defaults that it rests on, pooled: %s', async (pooled, { skip }) => {
    skip(pooled && !PGBOUNCER, 'pgbouncer is not installed');
    const direct = await createDatabase();
    const alter = `ALTER DATABASE ${new URL(direct).pathname.slice(1)} SET`;
    await sql(
      direct,
      `${alter} synchronous_commit = off; ${alter} default_transaction_isolation = serializable;
       ${alter} bytea_output = escape; ${alter} statement_timeout = '1min'; ${alter} client_encoding = LATIN1`,
    );
    const url = pooled ? await throughPgBouncer(direct) : direct;
    const database = await connect(url, 1000);
    const names = [
      'synchronous_commit',
      'transaction_isolation',
      'bytea_output',
      'statement_timeout',
      'client_encoding',
    ];
    const show = `SELECT ARRAY[${names.map((name) => `current_setting('${name}')`).join()}] AS settings`;
    const ours = [{ settings: ['on', 'read committed', 'hex', '0', 'UTF8'] }];
    await expect(database.manager.query('SELECT 1 / 0')).rejects.toThrow('division by zero');
    expect(await database.manager.query(show)).toEqual(ours);
    expect(await database.transaction((db) => db.query(show))).toEqual(ours);
    expect(await sql(url, show)).toEqual([{ settings: ['off', 'serializable', 'escape', '1min', 'UTF8'] }]);
  });

  it('obeys a timeout that the URL gives', async () => {
    const database = await connect(`${await createDatabase()}?statement_timeout=60000`, 1000);
    expect(await database.manager.query('SHOW statement_timeout')).toEqual([{ statement_timeout: '1min' }]);
  });

  it('warns of an encoding that cannot hold every character', async () => {
    const url = await createDatabase();
    const name = `${new URL(url).pathname.slice(1)}_latin`;
    await sql(url, `CREATE DATABASE ${name} ENCODING LATIN1 TEMPLATE template0`);
    expect(await (await connect(url, 1000)).encodingWarning()).toBeNull();
    expect(await (await connect(`${url}_latin`, 1000)).encodingWarning()).toContain('LATIN1');
  });

  it('gives up on a lock that is not released', async () => {
    const url = await createDatabase();
    const holder = new pg.Client(url);
    await holder.connect();
    onTestFinished(() => holder.end());
    await holder.query(`BEGIN; ${LOCK}`);

    const database = await connect(url, 1000);
    await expect(database.transaction((db) => db.query(LOCK))).rejects.toThrow('lock timeout');
  });

  it("frees a frozen transaction's locks, keeps none of its writes, and goes on working", async () => {
    const url = await createDatabase();
    await sql(url, 'CREATE TABLE note (text text)');
    const database = await connect(url, 1000);

    let lockWasFreed = false;
    const frozen = database.transaction(async (db) => {
      await db.query(`${LOCK}; INSERT INTO note VALUES ('lost')`);
      await sql(url, LOCK);
      lockWasFreed = true;
    });
    await expect(frozen).rejects.toThrow();
    expect(lockWasFreed).toBe(true);
    expect(await database.transaction((db) => db.query('SELECT * FROM note'))).toEqual([]);
  });

  it('leaves no timeout set on the session, which a pooler would pass to others', async () => {
    const database = await connect(await createDatabase(), 10_000);
    const show = (db) => db.query(`SELECT pg_backend_pid() AS pid, current_setting('lock_timeout') AS timeout`);
    const [inside] = await database.transaction(show);
    expect(inside.timeout).toBe('10s');
    expect(await show(database.manager)).toEqual([{ pid: inside.pid, timeout: '0' }]);
  });
});
