// Usage: node bench/relay/main.js [part ...]. With no part, all run. The method is in docs/performance.md.
import { availableParallelism, cpus } from 'node:os';
import { apiRates } from './api.js';
import {
  baselinePostToBroadcast,
  callsPerEmptyBlock,
  distantPostToBroadcast,
  minedToConfirmed,
  postToBroadcast,
  readyToNoticed,
} from './latency.js';
import { besideSearches, underRateLimit } from './providers.js';
import { besideReaders } from './readers.js';
import { DISTANT } from './stage.js';
import { afterOutage, backlog, baseline } from './throughput.js';
import { explainedTime } from './traces.js';

const show = (name, value) => console.log(`${name.padEnd(22)}${value}`);

function showBacklog(name, { perBlock, callsPerRelay, calls, idleCalls, memory }) {
  show(name, `${perBlock.toFixed(1)} relays a block, peak memory ${memory.toFixed(0)} MB`);
  show('', `${callsPerRelay.toFixed(2)} RPC calls a relay, then ${idleCalls} in 10 idle seconds`);
  show('', JSON.stringify(calls));
}

const ms = ({ median, p95 }) => `median ${median.toFixed(0)} ms, p95 ${p95.toFixed(0)} ms`;

function showOutage(name, { share, callsPerRelay, calls, memory }) {
  show(
    name,
    `${(100 * share).toFixed(0)}% of the ceiling, ${callsPerRelay.toFixed(2)} RPC calls a relay, ${memory.toFixed(0)} MB`,
  );
  show('', JSON.stringify(calls));
}

/** In these parts the node, Iris and the database are as far away as in a cloud. `distant` runs them all. */
const DISTANT_PARTS = {
  async notice() {
    const { median, worst } = await readyToNoticed(50);
    show(
      'Ready to noticed',
      `median ${median} ms, worst ${worst} ms; a cycle and a round trip are ${2000 + DISTANT.network} ms`,
    );
  },
  async trips() {
    const times = await distantPostToBroadcast(20);
    show('POST to broadcast', `${ms(times)}; the floor is ${2.5 * DISTANT.network} ms`);
  },
  confirm: async () =>
    show('Mined to confirmed', `${ms(await minedToConfirmed(15))}; the floor is ${1.5 * DISTANT.network} ms`),
  rate: async () => showBacklog('One distant wallet', await backlog(1, 240, DISTANT)),
  outage: async () => showOutage('After an outage', await afterOutage(1, 20_000, 20, DISTANT)),
  async traces() {
    const { distant, slow } = await explainedTime();
    show(
      'A traced relay',
      `${distant.ms.toFixed(0)} ms, with ${distant.roundTrips} round trips in a row; ${distant.queries} traced queries take ${distant.queryMs.toFixed(0)} ms`,
    );
    for (const { ms, bySpans, byCalls } of slow) {
      show(
        '  with a slow node',
        `${ms.toFixed(0)} ms; spans cover ${(100 * bySpans).toFixed(0)}%, and calls alone ${(100 * byCalls).toFixed(0)}%`,
      );
    }
  },
  async follow() {
    const { perBlock, calls } = await callsPerEmptyBlock(20);
    show('An empty block', `${perBlock.toFixed(1)} RPC calls ${JSON.stringify(calls)}`);
  },
  async baseline() {
    show('Baseline to broadcast', ms(await baselinePostToBroadcast(8)));
    const { perBlock, callsPerRelay } = await baseline(8, DISTANT);
    show('One at a time', `${perBlock.toFixed(1)} relays a block, ${callsPerRelay.toFixed(2)} RPC calls a relay`);
  },
};

const PARTS = {
  ...DISTANT_PARTS,
  eight: async () => showBacklog('Eight wallets', await backlog(8, 2500)),
  latency: async () => show('On loopback', `POST to broadcast: ${ms(await postToBroadcast(60))}`),
  async limited() {
    const { seconds, answered, refused } = await underRateLimit(64);
    show(
      'At 25 calls a second',
      `64 burns in ${seconds.toFixed(1)} s, with ${answered} calls answered and ${refused} refused`,
    );
  },
  async searches() {
    const { ms, seconds, logQueries } = await besideSearches(150);
    show(
      'Beside 150 searches',
      `sent in ${ms.toFixed(0)} ms; all found ${seconds.toFixed(0)} s later, in ${logQueries} log queries`,
    );
  },
  async readers() {
    const { refusedMemory, memory, loads } = await besideReaders(40);
    show('Peak memory', `${refusedMemory.toFixed(0)} MB after the refusal, ${memory.toFixed(0)} MB after the loads`);
    if (memory >= 400) process.exitCode = 1;
    for (const [name, { quiet, loaded, served, sent }] of Object.entries(loads)) {
      show(`Beside ${name}`, `${served} of ${sent} queries served`);
      for (const figure of ['median', 'mean']) {
        const ratio = loaded[figure] / quiet[figure];
        show(
          `  ${figure}`,
          `${loaded[figure].toFixed(0)} ms, ${ratio.toFixed(2)} times ${quiet[figure].toFixed(0)} ms`,
        );
        if (ratio > 2) process.exitCode = 1;
      }
    }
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

const asked = process.argv.slice(2).flatMap((name) => (name === 'distant' ? Object.keys(DISTANT_PARTS) : name));
const chosen = asked.length > 0 ? asked : Object.keys(PARTS);
const unknown = chosen.find((name) => !Object.hasOwn(PARTS, name));
if (unknown) {
  console.error(`Unknown part "${unknown}". Choose from: distant, ${Object.keys(PARTS).join(', ')}`);
  process.exit(1);
}
console.log(`${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.version}\n`);
for (const name of chosen) await PARTS[name]();
