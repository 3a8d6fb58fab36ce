import { randomBytes } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { inject, onTestFinished } from 'vitest';
import { SILENT_LOG } from '../../src/application/runtime.js';
import { Database } from '../../src/infrastructure/postgres/database.js';
import { ENTITIES } from '../../src/modules/lanes.js';
import { atEnd } from './lifetime.js';

export const silentLog = SILENT_LOG;

/** A logger that hands each line's message to `write`, whatever its level above debug. */
export function logTo(write) {
  const method = (first, message) => write(message ?? first);
  const log = { debug() {}, info: method, warn: method, error: method, child: () => log };
  return log;
}

export async function sql(url, text, values = []) {
  const client = new pg.Client({ connectionString: url });
  await client.connect();
  try {
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

/** The URL of an empty database. */
export async function createDatabase() {
  const url = new URL(inject('postgresUrl'));
  const name = `test_${randomBytes(6).toString('hex')}`;
  await sql(url.href, `CREATE DATABASE ${name}`);
  url.pathname = `/${name}`;
  return url.href;
}

/** A migrated database, closed when the test ends. */
export async function openDatabase(url?: string) {
  url ??= await createDatabase();
  const database = await Database.connect({ url, entities: ENTITIES, lockTimeoutMs: 10_000, log: silentLog });
  onTestFinished(() => database.close());
  await database.migrate();
  return database;
}

/** A folder that is removed when the test ends. */
export async function tempFolder() {
  const folder = await mkdtemp(join(tmpdir(), 'xrelay-test-'));
  atEnd(() => rm(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}
