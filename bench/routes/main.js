// Usage: node bench/routes/main.js [part ...]. With no part, all run. It exits with 1 if a target is missed.
import { availableParallelism, cpus } from 'node:os';
import { sizeFrom } from '../size.js';
import { besideDeadChain } from './dead.js';
import { idleDestinations } from './idle.js';
import { aloneAndTogether } from './rates.js';

const RELAYS = sizeFrom('BENCH_RELAYS', 96, 48);
const SAMPLES = sizeFrom('BENCH_SAMPLES', 30, 5);
const IDLE_SECONDS = sizeFrom('BENCH_IDLE_SECONDS', 20, 1);

const LEAST_SHARE = 0.9;
/** A difference this small is noise. A relay that waited for a node that hangs would be late by seconds. */
const MOST_DELAY_MS = { median: 25, p95: 100 };
const MOST_MEMORY_MB = 300;

const show = (name, value) => console.log(`${name.padEnd(22)}${value}`);
const percent = (share) => `${(100 * share).toFixed(0)}%`;

function judge(name, value, holds, target) {
  show(name, holds ? value : `${value}  MISSED: the target is ${target}`);
  if (!holds) process.exitCode = 1;
}

const judgeMemory = (memory) =>
  judge('  peak memory', `${memory.toFixed(0)} MB`, memory < MOST_MEMORY_MB, `under ${MOST_MEMORY_MB} MB`);

function showProfile(name, { cores, idle }) {
  const parts = Object.entries(cores).map(([part, used]) => `${part} ${percent(used)}`);
  show(name, `${parts.join(', ')}; machine ${percent(idle)} idle`);
}

const PARTS = {
  async rates() {
    const { destinations, profile, memory } = await aloneAndTogether(RELAYS);
    show('Relays a block', `${RELAYS} to each destination, from one wallet`);
    for (const { name, alone, together } of destinations) {
      const figures = `${alone.toFixed(1)} alone, ${together.toFixed(1)} together: ${percent(together / alone)}`;
      judge(`  ${name}`, figures, together / alone >= LEAST_SHARE, percent(LEAST_SHARE));
    }
    judgeMemory(memory);
    show('CPU', 'each part as a share of one core');
    for (const destination of destinations) showProfile(`  ${destination.name} alone`, destination.profile);
    showProfile('  together', profile);
  },
  async dead() {
    const { alone, beside, backlog, hungCalls, memory } = await besideDeadChain(SAMPLES);
    show('POST to broadcast', `beside a chain with ${backlog} relays waiting and ${hungCalls} calls that hung`);
    for (const [figure, most] of Object.entries(MOST_DELAY_MS)) {
      const figures = `${alone[figure].toFixed(0)} ms alone, ${beside[figure].toFixed(0)} ms beside it`;
      judge(`  ${figure}`, figures, beside[figure] - alone[figure] <= most, `at most ${most} ms more`);
    }
    judgeMemory(memory);
  },
  async idle() {
    const { destinations, atStart, calls, perScrape, memory } = await idleDestinations(IDLE_SECONDS);
    const total = Object.values(calls).reduce((sum, count) => sum + count, 0);
    const figures = `${atStart} RPC calls at the start, then ${total} in ${IDLE_SECONDS} s`;
    judge(`${destinations} idle destinations`, figures, total === 0, 'none');
    if (total > 0) show('', JSON.stringify(calls));
    show('  a scrape', `${perScrape} RPC calls for one GET /metrics`);
    judgeMemory(memory);
  },
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
const unknown = chosen.find((name) => !Object.hasOwn(PARTS, name));
if (unknown) {
  console.error(`Unknown part "${unknown}". Choose from: ${Object.keys(PARTS).join(', ')}`);
  process.exit(1);
}
console.log(`${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.version}\n`);
for (const name of chosen) await PARTS[name]();
