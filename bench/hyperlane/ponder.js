import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { cp, mkdir, rename, symlink, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { freePort, supervise } from '#dist/sandbox/process.js';
import { Service } from '#dist/sandbox/service.js';
import { peakMemory } from '../relay/stage.js';
import { expectIds } from './check-rows.js';
import { stopwatch } from './cpu.js';
import { logged } from './stage.js';

const PACKAGES = ['ponder@0.16.10', 'hono@4.13.28', 'viem@2.58.13'];
const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'xrelay', PACKAGES[0]);
const TABLES = ['dispatch', 'gas_payment', 'merkle_insertion'];

/** Into a cache the first time, with no install scripts. Then copies the Ponder app beside a link to it. */
export async function installPonder({ folder }) {
  if (!existsSync(CACHE)) {
    console.error(`Installing ${PACKAGES[0]} into ${CACHE}`);
    const partial = `${CACHE}.partial`;
    await mkdir(partial, { recursive: true });
    await writeFile(join(partial, 'package.json'), '{ "private": true }');
    await promisify(execFile)('npm', ['install', '--ignore-scripts', '--no-audit', ...PACKAGES], { cwd: partial });
    await rename(partial, CACHE);
  }
  const app = join(folder, 'ponder');
  await cp(new URL('ponder-app', import.meta.url), app, { recursive: true });
  // Ponder looks for these names alone.
  for (const name of ['ponder.config', 'ponder.schema', 'src/api/index']) {
    await rename(join(app, `${name}.js`), join(app, `${name}.ts`));
  }
  await writeFile(join(app, 'package.json'), '{ "type": "module" }');
  await symlink(join(CACHE, 'node_modules'), join(app, 'node_modules'));
  return app;
}

function describe({ chainId, contracts: { mailbox, paymaster, merkleTreeHook } }, { url }) {
  const only = ({ address, abi }, event) => ({ address, abi: [JSON.parse(abi.getEvent(event).format('json'))] });
  const contracts = {
    Mailbox: only(mailbox, 'Dispatch'),
    Paymaster: only(paymaster, 'GasPayment'),
    Hook: only(merkleTreeHook, 'InsertedIntoTree'),
  };
  return JSON.stringify({ chainId, url, contracts });
}

export function ponderBackfill(stage, app, chain, node, { ids }) {
  return stage.withDatabase(async (db, keep) => {
    const port = await freePort();
    const main = join(CACHE, 'node_modules/ponder/dist/esm/bin/ponder.js');
    const flags = `start --schema public --hostname 127.0.0.1 --port ${port} --log-format json`;
    const env = {
      PATH: process.env.PATH,
      PONDER_TELEMETRY_DISABLED: '1',
      DATABASE_URL: db.url,
      BENCH_CHAIN: describe(chain, node),
    };
    const running = supervise(process.execPath, [main, ...flags.split(' ')], { cwd: app, env });
    const ponder = keep(new Service(`http://127.0.0.1:${port}`, running), (part) => part.kill());

    await logged(ponder, 'Started backfill indexing');
    const stop = stopwatch({ indexer: ponder.pid, PostgreSQL: stage.postgresPid, node: node.pid });
    await logged(ponder, 'Completed backfill indexing');
    const run = { ...stop(), memory: await peakMemory(ponder.pid) };
    for (const table of TABLES) await expectIds(db, `SELECT msg_id AS id FROM ${table}`, ids);
    return run;
  });
}
