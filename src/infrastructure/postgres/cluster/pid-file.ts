import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

export interface PidFile {
  path: string;
  /** Empty when there is no file. */
  text: string;
  pid: number | undefined;
  port: number;
  ready: boolean;
}

/** PostgreSQL's own `postmaster.pid`: the pid on the first line, the port on the fourth, the server's status on the eighth. */
export function readPidFile(dataPath: string): PidFile {
  const path = join(dataPath, 'postmaster.pid');
  const text = readOrEmpty(path);
  const lines = text.split('\n');
  // Single-user mode writes its pid negated.
  const pid = Math.abs(Number(lines[0]));
  return { path, text, pid: pid > 0 ? pid : undefined, port: Number(lines[3]), ready: lines[7]?.trim() === 'ready' };
}

/** False for a zombie, and for another program that has since been given the pid. */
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
