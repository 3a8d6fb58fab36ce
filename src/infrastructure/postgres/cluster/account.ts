import { spawnSync } from 'node:child_process';

/** An account names the user that runs postgres, as options for `spawn`. An empty one is this process's own user. */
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

/** A process of the cluster gets an environment with neither the service's keys nor stray `PG*` variables. */
export function spawnOptions(account: Account) {
  const { PATH, LD_LIBRARY_PATH } = process.env;
  return {
    ...account,
    cwd: '/',
    env: { PATH, LD_LIBRARY_PATH, LC_ALL: 'C', TZ: 'UTC' },
    // The process gets a session of its own, so that Ctrl-C leaves the database up while the service drains.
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
