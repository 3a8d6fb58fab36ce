// Usage: node bench/interop/main.js [part ...]. With no part, all run. The method is in docs/performance.md.
import { availableParallelism, cpus } from 'node:os';
import { Argument, program } from 'commander';
import { baseline } from './baseline.js';
import { burst } from './burst.js';
import { blockToBroadcast } from './latency.js';
import { tankPaid } from './tank.js';

const show = (name, value) => console.log(`${name.padEnd(26)}${value}`);
const against = (name, value, target, isMet) =>
  show(name, `${value.padEnd(32)} target ${target}: ${isMet ? 'met' : 'MISSED'}`);

function showBurst(name, { count, seconds, rate, perBlock }) {
  show(name, `${rate.toFixed(1)} messages/s: ${count} relayed in ${seconds.toFixed(1)} s`);
  show('  in each block', perBlock.join(' '));
}

function showCpu(cpu) {
  const used = Object.entries(cpu).map(([name, seconds]) => `${name} ${seconds.toFixed(1)}`);
  show('  CPU seconds', used.join(', '));
}

const PARTS = {
  async burst() {
    const slow = await baseline(80);
    showBurst('Baseline, a smaller burst', slow);
    const { cpu, memory, ...fast } = await burst(2000);
    showBurst('xrelay', fast);
    showCpu(cpu);
    const times = fast.rate / slow.rate;
    against("  of the baseline's rate", `${times.toFixed(1)} times`, '10 times', times >= 10);
    against('  peak memory', `${memory.toFixed(0)} MB`, 'under 400 MB', memory < 400);
  },
  async latency() {
    const { median, worst } = await blockToBroadcast(20);
    const value = `median ${median.toFixed(0)} ms, worst ${worst.toFixed(0)} ms`;
    against('Source block to broadcast', value, 'a median under 300 ms', median < 300);
  },
  async tank() {
    const { cpu, memory, ceiling, claimsPerBlock, blocksBehind, errors, ...timed } = await tankPaid(program.opts());
    showBurst('Tank-paid, on four chains', timed);
    show('  claims in each block', claimsPerBlock.join(' '));
    showCpu(cpu);
    if (errors.length > 0) show('  errors in the log', `${errors.length}, the first: ${errors[0]}`);
    const share = (100 * timed.rate) / ceiling;
    against("  of the wallets' ceiling", `${share.toFixed(0)}% of ${ceiling} messages/s`, '80%', share >= 80);
    against('  the last claim', `${blocksBehind} after the last relay`, 'at most 3 blocks', blocksBehind <= 3);
    against('  peak memory', `${memory.toFixed(0)} MB`, 'under 300 MB', memory < 300);
  },
};

const { args } = program
  .name('npm run bench:interop --')
  .addArgument(new Argument('[part...]', 'by default, all').choices(Object.keys(PARTS)))
  .option('--wallets <count>', 'for tank: the wallets in each pool', Number, 2)
  .option('--blocks <count>', 'for tank: how many blocks the burst would fill', Number, 20)
  .parse();
console.log(`${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.version}\n`);
for (const name of args.length > 0 ? args : Object.keys(PARTS)) await PARTS[name]();
