import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { chown, mkdir, open, readFile, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { spawnOptions } from './account.js';
import type { ClusterFolder } from './cluster-folder.js';

export const SUPERUSER = 'xrelay';

/** The major version of the cluster in the folder, if it holds one. */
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
  await writeSecret(passwordFile, randomBytes(24).toString('hex'));

  const { uid, gid } = folder.account;
  if (uid !== undefined && gid !== undefined) {
    await Promise.all([draft, passwordFile].map((path) => chown(path, uid, gid)));
  }
  await runInitdb(folder, initdb);
  await rename(draft, join(folder.path, 'data'));
  await syncDirectory(folder.path);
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
  // A failed statement is echoed, and one of them sets the password.
  const reason = errors.replaceAll(await readPassword(folder), '<password>').trim();
  throw new Error(`initdb failed in ${folder.path}: ${reason || String(child.signalCode ?? child.exitCode)}`);
}

async function writeSecret(path: string, secret: string): Promise<void> {
  const file = await open(path, 'wx', 0o600);
  try {
    await file.writeFile(`${secret}\n`);
    await file.sync();
  } finally {
    await file.close();
  }
}

async function syncDirectory(path: string): Promise<void> {
  const directory = await open(path, 'r');
  await directory.sync().finally(() => directory.close());
}
