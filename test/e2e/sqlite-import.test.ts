import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { appendFileSync, mkdirSync, readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { burnMessage, randomHash, toBytes32 } from '../../sandbox/messages.js';
import { sql, tempFolder } from '../support/database.js';
import { afterMore, createRig } from '../support/rig.js';

const SCHEMA = `
  PRAGMA journal_mode = WAL;
  CREATE TABLE relay_jobs (
    tx_hash TEXT PRIMARY KEY, source_domain INTEGER NOT NULL,
    attested_message TEXT, attestation TEXT, iris_nonce TEXT,
    mint_recipient TEXT, destination_domain INTEGER, amount TEXT,
    eth_tx_hash TEXT, eth_block_number INTEGER,
    status TEXT NOT NULL DEFAULT 'pending', outcome TEXT, error TEXT,
    poll_attempts INTEGER NOT NULL DEFAULT 0, retry_count INTEGER NOT NULL DEFAULT 0,
    created_at TEXT NOT NULL, attested_at TEXT, submitted_at TEXT, confirmed_at TEXT, updated_at TEXT NOT NULL
  );
  CREATE INDEX idx_status ON relay_jobs(status);
  CREATE INDEX idx_created_at ON relay_jobs(created_at);`;
const CHECKPOINT = 'PRAGMA wal_checkpoint(TRUNCATE);';

const at = (second) => `2025-01-15T10:30:${second}.123Z`;
const BLANK = { outcome: null, error: null, ethTxHash: null, attestedAt: null, submittedAt: null, confirmedAt: null };
const ATTESTED = { status: 'attested', attestedAt: at(12) };
const SUBMITTED = { ...ATTESTED, status: 'submitted', ethTxHash: toBytes32(0xe7), submittedAt: at(14) };
const CONFIRMED = { ...SUBMITTED, status: 'confirmed', outcome: 'forwarded', confirmedAt: at(26) };
const TIMED_OUT = { status: 'failed', error: 'attestation_timeout' };

/** As the old indexer answered `GET`. */
const oldJob = (state, { txHash } = { txHash: randomHash() }) => ({
  txHash,
  sourceDomain: 6,
  createdAt: at(10),
  ...BLANK,
  ...state,
});

function insert(job, { message = null, attestation = null } = {}) {
  const row = { ...job, attestedMessage: message, attestation, updatedAt: at(30) };
  const names = Object.keys(row).map((name) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`));
  const literal = (value) => (value === null ? 'NULL' : `CAST(x'${Buffer.from(`${value}`).toString('hex')}' AS TEXT)`);
  return `INSERT INTO relay_jobs (${names}) VALUES (${Object.values(row).map(literal)});`;
}

/** Confirmed jobs, each with a valid message of its own. The nth is relayed by the transaction `toBytes32(n)`. */
function insertMany(from, to) {
  const message = burnMessage();
  return `INSERT INTO relay_jobs (tx_hash, source_domain, attested_message, attestation, eth_tx_hash, eth_block_number,
      status, outcome, created_at, attested_at, submitted_at, confirmed_at, updated_at)
    SELECT '0x' || lower(hex(sha3(CAST(value AS TEXT)))), 6,
      printf('${message.slice(0, 26)}%064x${message.slice(90)}', value), '0x${'ab'.repeat(130)}',
      printf('0x%064x', value), value, 'confirmed', 'forwarded', '${at(10)}', '${at(12)}', '${at(14)}', '${at(26)}', '${at(30)}'
    FROM generate_series(${from}, ${to});`;
}
const nth = (n) =>
  oldJob(
    { ...CONFIRMED, ethTxHash: toBytes32(n) },
    { txHash: `0x${createHash('sha3-256').update(`${n}`).digest('hex')}` },
  );

/** Leaves what it writes in the -wal, as an indexer that was killed does. */
function write(path, ...statements) {
  const input = ['.dbconfig no_ckpt_on_close on', 'PRAGMA wal_autocheckpoint = 0;', ...statements].join('\n');
  execFileSync('sqlite3', ['-bail', path], { input });
  return path;
}
const oldDatabase = async (...statements) => write(join(await tempFolder(), 'relay.db'), SCHEMA, ...statements);

function snapshot(path) {
  const digest = (name) =>
    createHash('sha256')
      .update(readFileSync(join(dirname(path), name)))
      .digest('hex');
  return readdirSync(dirname(path)).map((name) => [name, digest(name)]);
}

function overwrite(path, offset, length) {
  writeFileSync(path, readFileSync(path).fill(0x55, offset, offset + length));
}

const count = async ({ databaseUrl }, table) =>
  Number((await sql(databaseUrl, `SELECT count(*) FROM ${table}`))[0].count);
const logs = ({ lines }, pattern) => expect.poll(() => lines().join('\n'), { timeout: 200_000 }).toMatch(pattern);

const hasSqlite = spawnSync('sqlite3', ['-version']).status === 0;

describe.skipIf(!hasSqlite)("importing the SQLite indexer's database (needs the sqlite3 program)", () => {
  test('finished jobs answer as before, with no events and no gas spent', async () => {
    const rig = await createRig();
    const [relayed, givenUp] = [rig.world.fabricate(), rig.world.fabricate()];
    const jobs = [
      oldJob(CONFIRMED, relayed),
      oldJob({ ...SUBMITTED, status: 'failed', error: `Tx reverted:\n"é" ${'x'.repeat(900)}` }, givenUp),
      oldJob({ ...CONFIRMED, outcome: null, error: 'an earlier try' }),
      oldJob({ status: 'failed', error: 'message too short', sourceDomain: 22 }),
      oldJob(TIMED_OUT),
    ];
    const odd = oldJob({ status: 'failed', error: 'a\0b', createdAt: '2025-01-15T10:30:10.123456789012Z' });
    const rows = [...jobs, odd].map((job, index) => insert(job, [relayed, givenUp][index]));
    const DB_PATH = await oldDatabase(rows[0], CHECKPOINT, ...rows.slice(1));
    // A write that a crash cut short.
    appendFileSync(`${DB_PATH}-wal`, Buffer.alloc(5000, 7));
    const before = snapshot(DB_PATH);
    const started = await rig.start({ DB_PATH });
    const { api } = started;

    await logs(started, /failed: attestation_timeout/);
    for (const job of jobs) expect(await api.job(job)).toEqual(job);
    expect(await api.job(odd)).toEqual({ ...odd, error: 'a\uFFFDb', createdAt: at(10) });
    expect(await api.progress(relayed)).toMatchObject({ transfers: [{ status: 'confirmed', finalized: true }] });
    for (const job of jobs.slice(0, 4)) {
      expect(await api.post(job)).toMatchObject({ status: 200, body: { status: job.status } });
    }
    expect(await count(rig, 'cctp_job_event')).toBe(0);
    expect(rig.world.iris.requests).toHaveLength(1);

    const sameMessage = rig.world.fabricate({ message: relayed.message });
    expect(await api.relay(sameMessage)).toMatchObject({ ethTxHash: CONFIRMED.ethTxHash });
    expect(await rig.sent()).toEqual([]);
    expect(snapshot(DB_PATH)).toEqual(before);
  });

  test('unfinished and timed-out jobs are checked against the chain, and relayed if they must be', async () => {
    const rig = await createRig();
    const { world } = rig;
    const [mined, dropped, attested] = [1, 2, 3].map(() => world.fabricate({ publish: false }));
    const [pending, polling, garbled, late, slow] = [1, 2, 3, 4, 5].map(() => world.fabricate());
    slow.entry.pending = true;
    const { transactionHash: ethTxHash } = await world.outsider.callRouter(mined);
    const DB_PATH = await oldDatabase(
      insert(oldJob({ ...SUBMITTED, ethTxHash }, mined), mined),
      insert(oldJob(SUBMITTED, dropped), dropped),
      insert(oldJob({ ...ATTESTED, error: 'timeout' }, attested), attested),
      insert(oldJob({ status: 'pending' }, pending)),
      insert(oldJob({ status: 'polling' }, polling)),
      insert(oldJob(ATTESTED, garbled), { message: '0x12', attestation: 'PENDING' }),
      insert(oldJob(TIMED_OUT, late)),
      insert(oldJob(TIMED_OUT, slow)),
    );
    const { api } = await rig.start({ DB_PATH });

    expect(await api.reaches(mined, 'confirmed')).toEqual(
      oldJob({ ...CONFIRMED, ethTxHash, confirmedAt: expect.any(String) }, mined),
    );
    await api.reaches(slow, 'polling');
    slow.entry.pending = false;
    const relayed = [dropped, attested, pending, polling, garbled, late, slow];
    for (const burn of relayed) {
      expect(await api.reaches(burn, 'confirmed')).toMatchObject({ createdAt: at(10), error: null });
    }
    expect(await rig.sent()).toHaveLength(relayed.length);
  });

  test('thousands of timed-out jobs do not hold up a new one', async () => {
    const rig = await createRig();
    const DB_PATH = await oldDatabase(`
      INSERT INTO relay_jobs (tx_hash, source_domain, status, error, created_at, updated_at)
      SELECT printf('0x%064x', value), 6, 'failed', 'attestation_timeout', '${at(10)}', '${at(30)}'
      FROM generate_series(1, 5000);`);
    const { api } = await rig.start({ DB_PATH });
    const { iris } = rig.world;
    const burn = rig.world.fabricate({ publish: false });
    await api.post(burn);
    await afterMore(2, () => iris.requests.filter(({ txHash }) => txHash === burn.txHash).length);
    iris.publish(6, burn.txHash, [burn.entry]);
    await api.reaches(burn, 'confirmed');
    expect(iris.requests.length).toBeLessThan(2000);
    expect(await api.counts()).toMatchObject({ failed: 5000, confirmed: 1 });
  });

  test('a file that has changed adds its new jobs, and overwrites none', async () => {
    const rig = await createRig();
    const DB_PATH = await oldDatabase(insertMany(1, 2));
    await (await rig.start({ DB_PATH })).service.stop();
    const again = await rig.start({ DB_PATH });
    await logs(again, /is already imported/);
    await again.service.stop();

    write(DB_PATH, `UPDATE relay_jobs SET outcome = 'fallback';`, insertMany(3, 3));
    // A clean shutdown leaves no -wal.
    execFileSync('sqlite3', [DB_PATH, CHECKPOINT]);
    const changed = await rig.start({ DB_PATH });
    await logs(changed, /Imported 1 jobs .*; 2 more were already here/);
    for (const job of [1, 2, 3].map(nth)) expect(await changed.api.job(job)).toEqual(job);
    expect(readdirSync(dirname(DB_PATH))).toEqual(['relay.db']);
  });

  test('an empty file is no file', async () => {
    const DB_PATH = join(await tempFolder(), 'relay.db');
    writeFileSync(DB_PATH, '');
    const { lines } = await (await createRig()).start({ DB_PATH });
    expect(lines().join('\n')).not.toMatch(/import/i);
  });

  test('a file that cannot be trusted stops the start, and nothing is imported', { timeout: 300_000 }, async () => {
    const rig = await createRig();
    const settled = () => oldDatabase(insertMany(1, 600), CHECKPOINT);
    const unsettled = () => oldDatabase(CHECKPOINT, insertMany(1, 20), insertMany(21, 40));
    const nothing = async () => join(await tempFolder(), 'relay.db');
    const withRow = (state) => (path) => write(path, insert(oldJob({ ...CONFIRMED, ...state })));
    const cases = [
      [/not a database/, nothing, (path) => writeFileSync(path, 'not SQLite')],
      [/not a file/, nothing, (path) => mkdirSync(path)],
      [/no such table: relay_jobs/, nothing, (path) => write(path, 'CREATE TABLE other (id);')],
      [/corrupt|malformed/, settled, (path) => overwrite(path, 40 * 4096, 4096)],
      [/truncated|malformed/, settled, (path) => truncateSync(path, 40 * 4096)],
      [/truncated/, settled, (path) => truncateSync(path, readFileSync(path).length - 100)],
      [/truncated/, unsettled, (path) => truncateSync(path, 0)],
      [/-wal has a damaged header/, unsettled, (path) => overwrite(`${path}-wal`, 16, 4)],
      [/-wal is damaged at frame 2/, unsettled, (path) => overwrite(`${path}-wal`, 6000, 4)],
      [/job "0x\w+" has an invalid status "done"/, settled, withRow({ status: 'done' })],
      [/invalid created_at "yesterday"/, settled, withRow({ createdAt: 'yesterday' })],
    ];
    for (const [cause, create, damage] of cases) {
      const DB_PATH = await create();
      damage(DB_PATH);
      const { service, lines } = await rig.spawn({ DB_PATH });
      await logs({ lines }, /Cannot import|listening/);
      expect(lines().at(-1)).toContain(`Cannot import DB_PATH (${DB_PATH}): `);
      expect(lines().at(-1)).toMatch(cause);
      expect(await service.exited).toBe(1);
    }
    expect(await count(rig, 'cctp_job')).toBe(0);
  });

  test(
    'tens of thousands of jobs arrive whole and once, past a kill, a writer and a second replica',
    { timeout: 600_000 },
    async () => {
      const all = Number(process.env.IMPORTED_JOBS ?? 30_000);
      const inFile = all * 0.9;
      const rig = await createRig();
      const DB_PATH = await oldDatabase(insertMany(1, inFile), CHECKPOINT, insertMany(inFile + 1, all - 1));
      const env = { DB_PATH, LEASE_TTL_MS: '1000' };

      const killed = await rig.spawn(env);
      await logs(killed, /Import progress: 10000 of/);
      await killed.service.kill('SIGKILL');
      const overtaken = await rig.spawn(env);
      await logs(overtaken, /Importing \d+ jobs/);
      write(DB_PATH, insertMany(all, all));
      await logs(overtaken, /Cannot import DB_PATH .* stop the old indexer first/);
      expect([await count(rig, 'cctp_job'), await count(rig, 'cctp_import')]).toEqual([0, 0]);

      const before = snapshot(DB_PATH);
      const replicas = await Promise.all([rig.spawn(env), rig.spawn(env)]);
      await Promise.all(replicas.map(({ service }) => service.ready(300_000)));
      const lines = replicas.flatMap((replica) => replica.lines());
      expect(lines.filter((line) => line.startsWith(`Imported ${all} jobs`))).toHaveLength(1);
      expect(lines.filter((line) => line.endsWith('is already imported'))).toHaveLength(1);
      for (const { api } of replicas) {
        expect(await api.counts()).toMatchObject({ confirmed: all });
        for (const job of [1, inFile + 1, all].map(nth)) expect(await api.job(job)).toEqual(job);
      }
      expect(await count(rig, 'cctp_job_transfer')).toBe(all);
      expect(snapshot(DB_PATH)).toEqual(before);
    },
  );
});
