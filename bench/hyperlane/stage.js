import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { startPrivateCluster } from '#dist/infrastructure/postgres/cluster/private-cluster.js';
import { parentOf } from './cpu.js';

/** Runs `work` with `keep(part, end)`, and then ends what it kept, last first. */
export async function keeping(work) {
  const endings = [];
  try {
    return await work((part, end) => (endings.push(() => end(part)), part));
  } finally {
    for (const end of endings.reverse()) await end();
  }
}

/** Runs `measure` with a scratch folder and a PostgreSQL with fsync on. */
export function onStage(measure) {
  return keeping(async (keep) => {
    const folder = keep(await mkdtemp(join(tmpdir(), 'xrelay-bench-')), (path) => rm(path, { recursive: true }));
    const cluster = keep(await startPrivateCluster(folder), (part) => part.stop());
    const admin = keep(await new pg.Client(cluster.url).connect(), (client) => client.end());
    const postgresPid = parentOf((await admin.query('SELECT pg_backend_pid() AS pid')).rows[0].pid);

    /** Dropped afterwards, so that no run pays for another's vacuum. */
    const withDatabase = (work) =>
      keeping(async (keep) => {
        keep(await admin.query('CREATE DATABASE bench'), () => admin.query('DROP DATABASE bench WITH (FORCE)'));
        const { href: url } = new URL('bench', cluster.url);
        const client = keep(await new pg.Client(url).connect(), (part) => part.end());
        return work({ url, query: async (...args) => (await client.query(...args)).rows }, keep);
      });
    return measure({ folder, postgresPid, withDatabase });
  });
}

export async function until(condition, what, timeoutMs = 30_000) {
  for (const deadline = Date.now() + timeoutMs; !(await condition()); await sleep(5)) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}`);
  }
}

const RUN_TIMEOUT_MS = 20 * 60_000;

/** Waits for a process to log a line with this text. */
export function logged(service, text) {
  const isThere = () => {
    if (!service.running) throw new Error(`It exited before "${text}":\n${service.output().slice(-4000)}`);
    return service.output().includes(text);
  };
  return until(isThere, `"${text}"`, RUN_TIMEOUT_MS);
}
