// Usage: node bench/relay/main.js [part ...]. With no part, all run. The method is in docs/performance.md.
import { availableParallelism, cpus } from 'node:os';
import { apiRates } from './api.js';
import { postToBroadcast } from './latency.js';
import { backlog, baseline } from './throughput.js';

const show = (name, value) => console.log(`${name.padEnd(22)}${value}`);

function showBacklog(name, { perBlock, callsPerRelay, calls, idleCalls, memory }) {
  show(name, `${perBlock.toFixed(1)} relays a block, peak memory ${memory.toFixed(0)} MB`);
  show('', `${callsPerRelay.toFixed(2)} RPC calls a relay, then ${idleCalls} in 10 idle seconds`);
  show('', JSON.stringify(calls));
}

const PARTS = {
  async baseline() {
    const { perBlock, callsPerRelay } = await baseline(12);
    show('One at a time', `${perBlock.toFixed(1)} relays a block, ${callsPerRelay.toFixed(2)} RPC calls a relay`);
  },
  one: async () => showBacklog('One wallet', await backlog(1, 240)),
  eight: async () => showBacklog('Eight wallets', await backlog(8, 2500)),
  async latency() {
    const { median, p95 } = await postToBroadcast(60);
    show('POST to broadcast', `median ${median.toFixed(0)} ms, p95 ${p95.toFixed(0)} ms`);
  },
  async api() {
    const { memory, ...routes } = await apiRates();
    const share = (part, whole) => `${part.toFixed(0)}/s, ${((100 * part) / whole).toFixed(0)}% of`;
    for (const [route, { xrelay, traced, bare }] of Object.entries(routes)) {
      show(route.toUpperCase(), `${share(xrelay, bare)} bare Fastify's ${bare.toFixed(0)}/s`);
      show('  traced', `${share(traced, xrelay)} untraced`);
    }
    show('Peak memory', `${memory.xrelay.toFixed(0)} MB, and ${memory.traced.toFixed(0)} MB traced`);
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
