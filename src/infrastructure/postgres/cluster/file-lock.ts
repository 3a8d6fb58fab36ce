import { spawnSync } from 'node:child_process';
import { closeSync, constants, openSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { spawnOptions } from './account.js';

const OPEN = constants.O_RDWR | constants.O_CREAT;
const BSD_O_EXLOCK = 0x20;

/**
 * Takes an flock(2) lock and returns its descriptor, or undefined if it stays busy. The kernel frees the lock once
 * every process that holds the descriptor has ended, however it ended, so zombies and reused pids cannot mislead.
 */
export async function acquireLock(path: string, waitMs: number, whileBusy?: () => void): Promise<number | undefined> {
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
