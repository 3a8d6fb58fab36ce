import { spawnSync } from 'node:child_process';

/** Who runs postgres, as spawn options. Empty means this process's own user. */
export interface Account {
  uid?: number;
  gid?: number;
}

const NOBODY = 65534;

export const isRoot = (): boolean => process.getuid?.() === 0;

/** PostgreSQL refuses to run as root, so root acts as the owner of an existing cluster, or else as `nobody`. */
export function serverAccount(owner?: { uid: number; gid: number }): Account {
  if (!isRoot()) return {};
  return owner && owner.uid !== 0 ? { uid: owner.uid, gid: owner.gid } : { uid: NOBODY, gid: NOBODY };
}

/** Options for a process of the cluster. Its environment holds neither the service's keys nor stray `PG*` variables. */
export function spawnOptions(account: Account) {
  const { PATH, LD_LIBRARY_PATH } = process.env;
  return {
    ...account,
    cwd: '/',
    env: { PATH, LD_LIBRARY_PATH, LC_ALL: 'C', TZ: 'UTC' },
    // A session of its own: Ctrl-C must leave the database up while the service drains.
    detached: true,
  };
}

export function canEnter(account: Account, directory: string, inheritedFd?: number): boolean {
  const { status } = spawnSync('/bin/sh', ['-c', 'test -x "$1/."', 'sh', directory], {
    ...spawnOptions(account),
    stdio: ['ignore', 'ignore', 'ignore', inheritedFd ?? 'ignore'],
  });
  return status === 0;
}
