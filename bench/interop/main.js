// Usage: node bench/interop/main.js [part ...]. With no part, all run. The method is in docs/performance.md.
import { availableParallelism, cpus } from 'node:os';
import { Argument, program } from 'commander';
import { baseline } from './baseline.js';
import { burst } from './burst.js';
import { blockToBroadcast } from './latency.js';

const show = (name, value) => console.log(`${name.padEnd(26)}${value}`);
const against = (name, value, target, isMet) =>
  show(name, `${value.padEnd(32)} target ${target}: ${isMet ? 'met' : 'MISSED'}`);

function showBurst(name, { count, seconds, rate, perBlock }) {
  show(name, `${rate.toFixed(1)} messages/s: ${count} relayed in ${seconds.toFixed(1)} s`);
  show('  in each block', perBlock.join(' '));
}

const PARTS = {
  async burst() {
    const slow = await baseline(80);
    showBurst('Baseline, a smaller burst', slow);
    const { cpu, memory, ...fast } = await burst(2000);
    showBurst('xrelay', fast);
    const used = Object.entries(cpu).map(([name, seconds]) => `${name} ${seconds.toFixed(1)}`);
    show('  CPU seconds', used.join(', '));
    const times = fast.rate / slow.rate;
    against("  of the baseline's rate", `${times.toFixed(1)} times`, '10 times', times >= 10);
    against('  peak memory', `${memory.toFixed(0)} MB`, 'under 400 MB', memory < 400);
  },
  async latency() {
    const { median, worst } = await blockToBroadcast(20);
    const value = `median ${median.toFixed(0)} ms, worst ${worst.toFixed(0)} ms`;
    against('Source block to broadcast', value, 'a median under 300 ms', median < 300);
  },
};

const { args } = program
  .name('npm run bench:interop --')
  .addArgument(new Argument('[part...]', 'by default, all').choices(Object.keys(PARTS)))
  .parse();
console.log(`${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.version}\n`);
for (const name of args.length > 0 ? args : Object.keys(PARTS)) await PARTS[name]();
