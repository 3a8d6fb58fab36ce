import { cpus } from 'node:os';
import { stopwatch } from '../hyperlane/cpu.js';

const sum = (values) => values.reduce((total, value) => total + value, 0);

function machineTimes() {
  const times = cpus().map((cpu) => cpu.times);
  return { idle: sum(times.map(({ idle }) => idle)), all: sum(times.flatMap(Object.values)) };
}

/** Returns the function that reads how many cores each part has used since now, and the machine's idle share. */
export function startProfile({ chains, postgresPid }, service) {
  const parts = stopwatch({ service: service.pid, PostgreSQL: postgresPid, 'load and Iris': process.pid });
  const anvils = stopwatch(Object.fromEntries(chains.map(({ name, anvil }) => [name, anvil.pid])));
  const before = machineTimes();
  return () => {
    const { seconds, cpu } = parts();
    const used = Object.entries({ ...cpu, anvils: sum(Object.values(anvils().cpu)) });
    const after = machineTimes();
    return {
      cores: Object.fromEntries(used.map(([name, cpuSeconds]) => [name, cpuSeconds / seconds])),
      idle: (after.idle - before.idle) / (after.all - before.all),
    };
  };
}
