import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import {
  accessSync,
  chmodSync,
  closeSync,
  constants,
  existsSync,
  mkdirSync,
  openSync,
  readFileSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { chown, mkdir, open, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Account, canEnter, isRoot, serverAccount, spawnOptions } from './account.js';

/** A service that was killed a moment ago may still be letting go. */
const SERVICE_LOCK_WAIT_MS = 2_000;
const SERVER_LOCK_WAIT_MS = 60_000;

/** This process alone holds the folder `<DATA_DIR>/postgres`, and nothing of an earlier run is alive in it. */
export interface ClusterFolder {
  path: string;
  /** The server's account reaches the same folder by this path. */
  serverPath: string;
  account: Account;
  /** Every process of the cluster gets these as descriptors 3 and 4: the folder and the server lock. */
  inherited: number[];
  release(): void;
}

export async function claimFolder(dataDir: string): Promise<ClusterFolder> {
  const path = resolve(dataDir, 'postgres');
  const held: number[] = [];
  const hold = (fd: number) => {
    held.push(fd);
    return fd;
  };
  const release = () => held.splice(0).forEach((fd) => closeSync(fd));

  try {
    createFolder(path);
    hold(await lockOutOtherServices(path));
    const serverLock = hold(await endEarlierRun(path));
    const account = adoptData(join(path, 'data'));
    const folderFd = hold(openSync(path, 'r'));
    return { path, account, serverPath: pathFor(account, path, folderFd), inherited: [folderFd, serverLock], release };
  } catch (error) {
    release();
    throw error;
  }
}

function createFolder(path: string): void {
  try {
    mkdirSync(path, { recursive: true });
    accessSync(path, constants.W_OK);
    // The folder stays root's, and the account may only pass through it to its data.
    chmodSync(path, isRoot() ? 0o711 : 0o700);
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    const message = `DATA_DIR cannot be used: ${path} must be a folder that this user owns (${String(code)})`;
    throw new Error(message, { cause });
  }
}

async function lockOutOtherServices(path: string): Promise<number> {
  const file = join(path, 'service.lock');
  const fd = await acquireLock(file, SERVICE_LOCK_WAIT_MS);
  if (fd === undefined) {
    const pid = await readFile(file, 'utf8');
    throw new Error(
      `DATA_DIR ${resolve(path, '..')} is in use by another xrelay (pid ${pid.trim()}). ` +
        'Stop it, choose another DATA_DIR, or give both the same DATABASE_URL.',
    );
  }
  writeFileSync(file, `${process.pid}\n`);
  return fd;
}

/** initdb, postgres and all their children inherit the server lock, so it is free only once the last has gone. */
async function endEarlierRun(path: string): Promise<number> {
  const fd = await acquireLock(join(path, 'server.lock'), SERVER_LOCK_WAIT_MS, () => {
    const { pid } = readPidFile(join(path, 'data'));
    if (pid === undefined || !isLivePostmaster(pid)) return;
    try {
      process.kill(pid, 'SIGINT');
    } catch {
      // The server ended between the check and the signal.
    }
  });
  if (fd === undefined) throw new Error(`PostgreSQL processes of an earlier run still use ${path} and do not stop`);
  return fd;
}

/** A copy or a restore leaves data with an owner and a mode that postgres refuses. */
function adoptData(dataPath: string): Account {
  const existing = statSync(dataPath, { throwIfNoEntry: false });
  const account = serverAccount(existing);
  if (!existing || !existsSync(join(dataPath, 'PG_VERSION'))) return account;
  if (account.uid !== undefined && existing.uid !== account.uid) {
    execFileSync('chown', ['-hR', [account.uid, account.gid].join(':'), `${dataPath}/`]);
  }
  chmodSync(dataPath, 0o700);
  return account;
}

/** Under a closed parent such as root's home, an inherited descriptor opens this one folder and loosens nothing. */
function pathFor(account: Account, path: string, folderFd: number): string {
  if (account.uid === undefined) return path;
  const reachable = [path, '/proc/self/fd/3'].find((candidate) => canEnter(account, candidate, folderFd));
  if (reachable) return reachable;
  throw new Error(
    `PostgreSQL cannot run as root, and uid ${account.uid} cannot reach ${path}. ` +
      'Run as another user, move DATA_DIR to where every user may enter its parents, or set DATABASE_URL.',
  );
}

const OPEN = constants.O_RDWR | constants.O_CREAT;
const BSD_O_EXLOCK = 0x20;

/**
 * Takes an flock(2) lock and returns its descriptor, or undefined if it stays busy. The kernel frees the lock once
 * every process that holds the descriptor has ended, however it ended, so zombies and reused pids cannot mislead.
 */
async function acquireLock(path: string, waitMs: number, whileBusy?: () => void): Promise<number | undefined> {
  const deadline = performance.now() + waitMs;
  for (;;) {
    const fd = process.platform === 'linux' ? lockWithFlock(path) : lockOnOpen(path);
    if (fd !== undefined || performance.now() > deadline) return fd;
    whileBusy?.();
    await sleep(50);
  }
}

/** Node has no flock. The lock that the command takes belongs to our descriptor, and outlives the command. */
function lockWithFlock(path: string): number | undefined {
  const fd = openSync(path, OPEN, 0o600);
  const { status, error, stderr } = spawnSync('/bin/sh', ['-c', 'PATH="$PATH:/usr/bin:/bin"; exec flock -n 3'], {
    ...spawnOptions({}),
    stdio: ['ignore', 'ignore', 'pipe', fd],
    encoding: 'utf8',
  });
  if (status === 0) return fd;
  closeSync(fd);
  if (status === 1 && stderr === '') return undefined;
  throw new Error(`Cannot lock ${path} with flock (from util-linux): ${error?.message ?? stderr.trim()}`);
}

function lockOnOpen(path: string): number | undefined {
  try {
    return openSync(path, OPEN | BSD_O_EXLOCK | constants.O_NONBLOCK, 0o600);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EAGAIN') return undefined;
    throw error;
  }
}

export type PidFile = ReturnType<typeof readPidFile>;

/** `postmaster.pid` has the pid on line 1, the port on line 4 and the status on line 8. If absent, it is empty. */
export function readPidFile(dataPath: string) {
  const path = join(dataPath, 'postmaster.pid');
  const text = readOrEmpty(path);
  const lines = text.split('\n');
  // Single-user mode writes its pid negated.
  const pid = Math.abs(Number(lines[0]));
  return { path, text, pid: pid > 0 ? pid : undefined, port: Number(lines[3]), ready: lines[7]?.trim() === 'ready' };
}

/** Tells whether a pid is a running postgres, and not a zombie or another program that has been given the pid. */
export function isLivePostmaster(pid: number): boolean {
  const commandLine =
    process.platform === 'linux'
      ? readOrEmpty(`/proc/${pid}/cmdline`).replaceAll('\0', ' ')
      : spawnSync('/bin/ps', ['-ww', '-o', 'args=', '-p', String(pid)], { encoding: 'utf8' }).stdout;
  return /(^|\/)(postgres|postmaster)( -|\s*$)/.test(commandLine);
}

function readOrEmpty(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

export const SUPERUSER = 'xrelay';

/** Reads the major version of the cluster in the folder, if it holds one. */
export async function existingMajor(folder: ClusterFolder): Promise<number | undefined> {
  const data = join(folder.path, 'data');
  if (!existsSync(data)) return undefined;
  const major = Number(await readFile(join(data, 'PG_VERSION'), 'utf8').catch(() => ''));
  if (!major) throw new Error(`${data} is not a PostgreSQL cluster. Restore it, or remove it to start afresh.`);
  return major;
}

export async function readPassword(folder: Pick<ClusterFolder, 'path'>): Promise<string> {
  const file = join(folder.path, 'password');
  const password = (await readFile(file, 'utf8').catch(() => '')).trim();
  if (!password) throw new Error(`The database's password cannot be read from ${file}. Restore that file.`);
  return password;
}

/** Builds the cluster under another name and renames it, so a `data` folder is always a whole one. */
export async function initialise(folder: ClusterFolder, initdb: string): Promise<void> {
  const draft = join(folder.path, 'data.new');
  const passwordFile = join(folder.path, 'password');
  await rm(draft, { recursive: true, force: true });
  await rm(passwordFile, { force: true });
  await mkdir(draft, { mode: 0o700 });
  await writeFile(passwordFile, `${randomBytes(24).toString('hex')}\n`, { flag: 'wx', mode: 0o600, flush: true });

  const { uid, gid } = folder.account;
  if (uid !== undefined && gid !== undefined) {
    await Promise.all([draft, passwordFile].map((path) => chown(path, uid, gid)));
  }
  await runInitdb(folder, initdb);
  await rename(draft, join(folder.path, 'data'));
  const directory = await open(folder.path, 'r');
  await directory.sync().finally(() => directory.close());
}

async function runInitdb(folder: ClusterFolder, initdb: string): Promise<void> {
  const args = [
    `--pgdata=${join(folder.serverPath, 'data.new')}`,
    `--pwfile=${join(folder.serverPath, 'password')}`,
    `--username=${SUPERUSER}`,
    '--auth=scram-sha-256',
    '--encoding=UTF8',
    '--locale=C',
  ];
  const child = spawn(initdb, args, {
    ...spawnOptions(folder.account),
    stdio: ['ignore', 'ignore', 'pipe', ...folder.inherited],
  });
  let errors = '';
  child.stderr?.on('data', (chunk: Buffer) => (errors += chunk.toString()));
  await once(child, 'close');
  if (child.exitCode === 0) return;
  // initdb prints a statement that fails, and one of its statements holds the password.
  const reason = errors.replaceAll(await readPassword(folder), '<password>').trim();
  throw new Error(`initdb failed in ${folder.path}: ${reason || String(child.signalCode ?? child.exitCode)}`);
}
