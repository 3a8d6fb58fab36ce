import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, openSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { spawnOptions } from './account.js';
import { type ClusterFolder, isLivePostmaster, type PidFile, readPidFile } from './cluster-folder.js';

const FAST_SHUTDOWN_MS = 15_000;

/** Failing statements and rows stay out of the log: they can hold signed transactions. */
const QUIET_LOG = { log_error_verbosity: 'terse', log_min_error_statement: 'panic', log_checkpoints: 'off' };
const LOOPBACK_ONLY = { listen_addresses: '127.0.0.1', unix_socket_directories: '' };

type Settings = Record<string, string>;

export interface Server {
  ended: Promise<void>;
  stop(): Promise<void>;
}

export class PortTakenError extends Error {
  override readonly name = 'PortTakenError';
}

/** Resolves once postgres accepts connections, however long its crash recovery takes. */
export async function startServer(folder: ClusterFolder, postgres: string, port: number, settings: Settings) {
  const data = join(folder.path, 'data');
  const logPath = join(folder.path, 'postgres.log');
  const stale = readPidFile(data);
  const options = spawnOptions(folder.account);
  const env = { ...options.env, ...ignoreStalePid(stale) };
  const allSettings = { ...QUIET_LOG, ...settings, ...LOOPBACK_ONLY, port };
  const flags = Object.entries(allSettings).flatMap(([name, value]) => ['-c', `${name}=${value}`]);

  const log = openLog(logPath);
  const child = spawn(postgres, ['-D', join(folder.serverPath, 'data'), ...flags], {
    ...options,
    env,
    stdio: ['ignore', log, log, ...folder.inherited],
  });
  closeSync(log);
  const ended = new Promise<void>((resolve) => child.once('exit', () => resolve()));
  await once(child, 'spawn');
  stopWhenOrphaned(child, folder);

  while (child.exitCode === null && child.signalCode === null) {
    const current = readPidFile(data);
    if (current.ready && current.text !== stale.text) return { ended, stop: () => shutDown(child, ended) };
    await sleep(10);
  }
  const reason = readFileSync(logPath, 'utf8').trim().split('\n').slice(-5).join('\n');
  if (reason.includes('could not bind')) throw new PortTakenError(`PostgreSQL cannot listen on 127.0.0.1:${port}`);
  throw new Error(`PostgreSQL did not start. ${logPath} ends with:\n${reason}`);
}

/**
 * postgres takes any process with the recorded pid, even a zombie, for a rival. PG_GRANDPARENT_PID is pg_ctl's way to
 * tell it otherwise; unlike deleting the file, it keeps postgres's check that nobody uses the old shared memory.
 */
function ignoreStalePid(stale: PidFile): Record<string, string> {
  if (stale.pid === undefined) {
    // A postgres that was killed between creating its pid file and writing it would never start again by itself.
    rmSync(stale.path, { force: true });
    return {};
  }
  // Our own earlier run has ended, so a live one was started by hand, and postgres is right to refuse.
  return isLivePostmaster(stale.pid) ? {} : { PG_GRANDPARENT_PID: String(stale.pid) };
}

function openLog(path: string): number {
  if (existsSync(path)) renameSync(path, `${path}.old`);
  return openSync(path, 'a', 0o600);
}

/** A shell waits on a pipe from this process. If the pipe closes without a line, this process has died. */
function stopWhenOrphaned(server: ChildProcess, folder: ClusterFolder): void {
  const watchdog = spawn('/bin/sh', ['-c', 'read -r _ || kill -INT "$1"', 'xrelay-watchdog', String(server.pid)], {
    ...spawnOptions(folder.account),
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  // Losing the watchdog is harmless: the next start ends an orphan too.
  watchdog.on('error', () => undefined);
  watchdog.stdin.on('error', () => undefined);
  server.once('exit', () => watchdog.stdin.end('\n'));
}

async function shutDown(server: ChildProcess, ended: Promise<void>): Promise<void> {
  server.kill('SIGINT');
  // An immediate shutdown loses nothing that was committed; the next start replays the log.
  const forceStop = setTimeout(() => server.kill('SIGQUIT'), FAST_SHUTDOWN_MS);
  await ended;
  clearTimeout(forceStop);
}
