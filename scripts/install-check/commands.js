import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { z } from 'zod';
import { VERSION } from '#dist/interfaces/version.js';
import { request, watch } from '#dist/sandbox/demo/api.js';
import { supervise } from '#dist/sandbox/process.js';
import { startService } from '#dist/sandbox/service.js';
import { startWorld } from '#dist/sandbox/world.js';
import { run } from './install.js';

/** None of the caller's own variables, which could name a real database or chain. */
const env = { PATH: process.env.PATH, HOME: process.env.HOME };

/** A demo checks itself against its chains, and its exit code is the verdict. */
export const checkDemo =
  (name) =>
  async ({ bin }, cwd) =>
    assert.match(await run(bin, ['demo', name], { cwd, env }), /✓ xrelay/);

export async function checkDevelopmentBackend({ bin }, cwd) {
  const flags = ['port', 'source-port', 'ethereum-port', 'arbitrum-port', 'iris-port', 'control-port'];
  const ports = flags.map((flag) => `--${flag}=0`);
  const { child, exited } = supervise(bin, ['demo', '--serve', '--json', ...ports], { cwd, env });
  child.stderr.pipe(process.stderr);
  try {
    const line = await Promise.race([once(createInterface(child.stdout), 'line'), exited]);
    assert(Array.isArray(line), 'demo --serve exited');
    const { apiUrl } = JSON.parse(line[0]);
    await checkPages(apiUrl);
    const routes = JSON.parse(await get(`${apiUrl}/routes`)).items.map(({ name }) => name);
    assert.deepEqual(routes, ['default', 'payouts', 'vault']);
  } finally {
    child.kill();
    await exited;
  }
}

/** The last two are given no settings, so each loads all its code and then stops before any connection. */
export function checkLaneCommands({ bin }, cwd) {
  const terms = `--check 0x${'1'.repeat(40)} --threshold 1 --amount 1`;
  const expected = [
    ['hyperlane config testnet4', 0, 'chainId: 11155111'],
    ['hyperlane compare', 2, 'DATABASE_URL: expected a postgres:// URL'],
    [`interop drips ${terms}`, 1, 'no interop section'],
  ];
  for (const [command, code, text] of expected) {
    const { status, stdout, stderr } = spawnSync(bin, command.split(' '), { cwd, env, encoding: 'utf8' });
    const output = stdout + stderr;
    assert(status === code && output.includes(text), `xrelay ${command} exited with ${status}:\n${output}`);
  }
}

/** The installed service, set up by a `.env` and on its private database, against this checkout's sandbox. */
export async function checkService({ bin }, cwd) {
  const world = await startWorld();
  let service;
  try {
    const settings = { ...world.env(), POLL_CYCLE_INTERVAL_MS: 200, SUBMITTER_POLL_INTERVAL_MS: 200 };
    const lines = Object.entries(settings).map(([name, value]) => `${name}=${value}\n`);
    await writeFile(join(cwd, '.env'), lines.join(''));
    service = await startService({}, { main: bin, args: ['serve'], cwd, readyTimeoutMs: 120_000 });

    const relayed = await relayBurn(world, service.url);
    await checkPages(service.url);
    await checkOtherCommands((...args) => run(bin, args, { cwd, env }), relayed);
    assert.equal(await service.stop(), 0);
  } catch (error) {
    if (service) console.error(service.output());
    throw error;
  } finally {
    await service?.stop();
    await world.stop();
  }
}

export async function relayBurn(world, url) {
  const { sourceDomain, txHash, nonce, message, attestation } = await world.burn();
  const headers = { 'content-type': 'application/json' };
  await request(`${url}/relay`, { method: 'POST', headers, body: JSON.stringify({ sourceDomain, txHash }) });
  const ended = ({ status }) => status === 'confirmed' || status === 'failed';
  const job = await watch(`${url}/relay/${txHash}`, z.looseObject({}), undefined, ended);
  assert.deepEqual([job.status, job.outcome], ['confirmed', 'forwarded']);

  const settled = (await world.audit.settlements()).map((settlement) => [settlement.nonce, settlement.txHash]);
  assert.deepEqual(settled, [[nonce, job.ethTxHash]]);
  return { txHash, nonce, message, attestation, ethTxHash: job.ethTxHash };
}

/** Each page, and every script and style that it names. */
export async function checkPages(url) {
  for (const page of [`${url}/console`, `${url}/docs`]) {
    const assets = (await get(page)).match(/(?<=(src|href)=["'])[^"']+\.(js|css)(?=["'])/g);
    assert(assets, `${page} names no script or style`);
    for (const asset of assets) await get(new URL(asset, page));
  }
}

async function get(url) {
  const response = await fetch(url);
  assert.equal(response.status, 200, `${url} answered ${response.status}`);
  return response.text();
}

async function checkOtherCommands(xrelay, { txHash, nonce, message, attestation, ethTxHash }) {
  const expected = [
    [['--version'], VERSION],
    [['decode', message, '--attestation', attestation], nonce],
    [['doctor'], 'Iris'],
    [['migrate'], 'up to date'],
    [['status', txHash], 'confirmed'],
    [['report', '--from', '2000-01-01', '--to', '2999-01-01'], ethTxHash],
  ];
  for (const [args, text] of expected) {
    const output = await xrelay(...args);
    assert(output.includes(text), `xrelay ${args[0]} did not print "${text}":\n${output}`);
  }
}
