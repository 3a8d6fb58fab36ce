import { describe, expect, inject, test } from 'vitest';
import { Stage } from '#dist/sandbox/demo/stage.js';
import { createDatabase, openDatabase } from '../support/database.js';
import { atEnd } from '../support/lifetime.js';
import { emptyIn, query, rowsOf, tablesIn } from './database.js';
import { readReport, startReader } from './reads.js';
import { frozenReleases } from './releases.js';
import { serve } from './sandbox.js';

function newStage() {
  const stage = new Stage();
  atEnd(() => stage.close());
  return stage;
}

test('a table with no row is noticed', async () => {
  const url = await createDatabase();
  await query(url, 'CREATE SCHEMA s; CREATE TABLE s.bare (n int); CREATE TABLE filled AS SELECT 1 AS n');
  expect(emptyIn(await rowsOf(url, await tablesIn(url)))).toEqual(['s.bare']);
});

describe.each(frozenReleases())('the database of $version', ({ text, json }) => {
  const { chains, answers, views, report } = json('reads.json');

  async function restore() {
    const url = await createDatabase();
    await query(url, text('database.sql'));
    return url;
  }

  test('has a row in every table, and keeps each through the migrations', async () => {
    const url = await restore();
    const tables = await tablesIn(url);
    const before = await rowsOf(url, tables);
    expect(emptyIn(before)).toEqual([]);

    await (await openDatabase(url)).assertCurrent();
    const after = await rowsOf(url, tables);
    for (const { name } of tables) expect(after[name], name).toEqual(expect.arrayContaining(before[name]));
  });

  test('gives the answers that it gave, by route, view and report', async () => {
    const [stage, url] = [newStage(), await restore()];
    const read = await startReader(stage, url, chains);
    for (const [request, answer] of Object.entries(answers)) expect(await read(request), request).toMatchObject(answer);

    const asRecorded = Object.entries(views).map(([name, [columns]]) => ({ name, columns }));
    expect(await rowsOf(url, asRecorded)).toEqual(views);
    expect(await readReport(stage, url, inject('bundle'))).toMatchObject(report);
  });

  test('has unfinished CCTP jobs, which this build finishes', async () => {
    const [stage, url] = [newStage(), await restore()];
    const jobs = answers['/admin/jobs?limit=100'].items.map(({ txHash }) => answers[`/admin/jobs/${txHash}`]);
    const open = jobs.filter(({ status }) => !['confirmed', 'failed'].includes(status));
    const attempts = jobs.flatMap((job) => job.transfers.flatMap(({ tries }) => tries.flatMap((t) => t.attempts)));

    // A chain that has what was final, and has lost the rest to a reorg.
    const world = await stage.startWorld({ router: 'relay-fee' });
    const nextNonce = 1 + Math.max(...attempts.filter(({ final }) => final).map(({ nonce }) => nonce));
    await world.ethereum.rpc('anvil_setNonce', world.relayer.address, `0x${nextNonce.toString(16)}`);
    await world.ethereum.mine(Math.max(...attempts.map(({ blockNumber }) => blockNumber)));
    const unattested = open.filter(({ transfers }) => transfers.length === 0);
    const nonces = [
      ...unattested.map(({ txHash }) => world.fabricate({ txHash }).nonce),
      ...open.flatMap(({ transfers }) => transfers.map(({ nonce }) => nonce)),
    ];

    const env = { ...world.env(), DATABASE_URL: url, MIN_AMOUNT: '0' };
    const api = await serve(stage, { env, main: inject('bundle') });
    await api.post('/admin/resume');
    const statuses = () => Promise.all(open.map(async ({ txHash }) => (await api.get(`/relay/${txHash}`)).status));
    await expect.poll(statuses, { interval: 200 }).toEqual(open.map(() => 'confirmed'));
    const settled = (await world.audit.settlements()).map(({ nonce }) => nonce);
    expect(settled).toEqual(expect.arrayContaining(nonces));
    expect(new Set(open.map(({ status }) => status))).toEqual(new Set(['pending', 'polling', 'attested', 'submitted']));
  });
});
