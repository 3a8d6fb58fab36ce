// From /proc, so Linux only.
import { readdirSync, readFileSync } from 'node:fs';

const TICKS_PER_SECOND = 100;

/** The fields after the name, which may hold spaces. None for a process that has gone. */
function statOf(pid) {
  try {
    return readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ').map(Number);
  } catch {
    return [];
  }
}

export const parentOf = (pid) => statOf(pid)[1];

/** With its children, living or ended. */
function cpuSeconds(pid, withChildren) {
  const children = withChildren
    ? readdirSync('/proc').filter((name) => /^\d/.test(name) && parentOf(name) === pid)
    : [];
  const ticks = [pid, ...children].flatMap((member) => statOf(member).slice(11, 15));
  return ticks.reduce((sum, field) => sum + field, 0) / TICKS_PER_SECOND;
}

/** Returns the function that reads the seconds since now, on the clock and on each process's CPU. */
export function stopwatch(pids) {
  const read = () => Object.entries(pids).map(([name, pid]) => [name, cpuSeconds(pid, name === 'PostgreSQL')]);
  const startedAt = performance.now();
  const before = read();
  return () => ({
    seconds: (performance.now() - startedAt) / 1000,
    cpu: Object.fromEntries(read().map(([name, used], at) => [name, used - before[at][1]])),
  });
}
