import { execFileSync } from 'node:child_process';
import {
  accessSync,
  chmodSync,
  closeSync,
  constants,
  existsSync,
  mkdirSync,
  openSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { type Account, canEnter, isRoot, serverAccount } from './account.js';
import { acquireLock } from './file-lock.js';
import { isLivePostmaster, readPidFile } from './pid-file.js';

/** A service that was killed a moment ago may still be letting go. */
const SERVICE_LOCK_WAIT_MS = 2_000;
const SERVER_LOCK_WAIT_MS = 60_000;

/** `<DATA_DIR>/postgres`, held by this process alone, with nothing of an earlier run alive in it. */
export interface ClusterFolder {
  path: string;
  /** The same folder as the account must name it. */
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
    throw new Error(`DATA_DIR cannot be used: ${path} must be a folder that this user owns (${String(code)})`, {
      cause,
    });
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
      // It ended in between.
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
