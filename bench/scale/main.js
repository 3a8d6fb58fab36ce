// Usage: node bench/scale/main.js [finished jobs] [open jobs]. The method is in docs/performance.md.
import { setTimeout as sleep } from 'node:timers/promises';
import { Stage } from '#dist/sandbox/demo/stage.js';
import { CLIENT_KEY, samplesIn } from '../all-lanes.js';
import { percentile, until } from '../relay/stage.js';
import { deploy } from './deployment.js';
import { prunersOf, RETENTION_DAYS } from './pruners.js';
import { requestsTo } from './requests.js';

const [FINISHED = 100_000, OPEN = 10_000] = process.argv.slice(2).map(Number);
const MAX_GROWTH = 1.5;
const CALL_ROUNDS = 31;
/** For the loops that the last request woke. It also makes a round outlast the service's caches. */
const REST_MS = 20;
const [LOOP_ROUNDS, ROUND_SECONDS] = [60, 4];
if (![FINISHED, OPEN].every((jobs) => jobs % 1000 === 0 && jobs >= 1000 && jobs <= 1_000_000)) {
  console.error('Expected the finished and the open jobs, each in whole thousands up to a million');
  process.exit(1);
}

/** By title, the milliseconds measured on each of the two deployments. */
const costs = new Map();
function record(title, side, ms) {
  if (!costs.has(title)) costs.set(title, [[], []]);
  costs.get(title)[side].push(ms);
}

async function start({ lanes, database, known }) {
  await lanes.start({ ATTESTATION_TIMEOUT_MS: '86400000', RETENTION_DAYS: String(RETENTION_DAYS) });
  known.dispatched = await lanes.dispatch();
  known.sent = await lanes.send();
  const relayed = async () => (await lanes.request(`/interop/messages/${known.sent}`, { expected: [200, 404] })).status;
  await until(async () => (await relayed()) === 'relayed', 'an interop relay');
  const due = 'SELECT FROM cctp_transfer WHERE due_at < now() LIMIT 1';
  await until(async () => (await database.query(due)).length === 0, 'the look that a start takes at each hold');
}

/** The two take turns, so that whatever disturbs the machine disturbs both. `callsOf` gives a side's calls by title. */
async function timeCalls(callsOf) {
  for (let round = 0; round < CALL_ROUNDS; round++) {
    const calls = [0, 1].map(callsOf);
    for (const title of Object.keys(calls[0])) {
      for (const side of round % 2 ? [0, 1] : [1, 0]) {
        await sleep(REST_MS);
        const startedAt = performance.now();
        await calls[side][title]();
        record(title, side, performance.now() - startedAt);
      }
    }
  }
}

const routesOf = (deployment) =>
  Object.fromEntries(
    Object.entries(requestsTo(deployment)).map(([title, request]) => [
      title,
      () => deployment.lanes.request(...request),
    ]),
  );

/** With a burn a second, and work for the other lanes. A round's figure is the mean of its passes. */
async function timeLoops(deployments, signal) {
  const scrape = async ({ lanes }) => samplesIn(await lanes.request('/metrics'), 'xrelay_loop_pass_seconds_[sc]');
  let before = await Promise.all(deployments.map(scrape));
  for (let round = 0; round < LOOP_ROUNDS; round++) {
    for (let second = 0; second < ROUND_SECONDS; second++) {
      for (const { lanes } of round % 2 ? deployments : deployments.toReversed()) {
        const others = second === 0 ? [lanes.dispatch().then(lanes.send)] : [];
        await Promise.all([
          lanes.burn({}, second % 2 ? CLIENT_KEY : undefined),
          ...others,
          sleep(500, null, { signal }),
        ]);
      }
    }
    const after = await Promise.all(deployments.map(scrape));
    after.forEach((samples, side) => {
      const added = (key) => samples.get(key) - before[side].get(key);
      for (const key of [...samples.keys()].filter((name) => /_count.*="(?!prune:)/.test(name) && added(name) > 0))
        record(`Loop ${/"(.*)"/.exec(key)[1]}`, side, (1000 * added(key.replace('_count', '_sum'))) / added(key));
    });
    before = after;
  }
}

function report(deployments) {
  const sizes = deployments.map(({ finished }) => finished.toLocaleString('en'));
  console.log(`| Milliseconds | ${sizes.join(' | ')} | Ratio |\n| --- | ---: | ---: | ---: |`);
  for (const [title, sides] of costs) {
    // Waiting for a core only ever adds time, so a low quantile is the steadiest.
    const [small, large] = sides.map((values) => percentile(values, 0.25) ?? NaN);
    const holds = large / small <= MAX_GROWTH;
    const ratio = `${(large / small).toFixed(2)}${holds ? '' : `, over ${MAX_GROWTH}`}`;
    console.log(`| ${title} | ${small.toFixed(1)} | ${large.toFixed(1)} | ${ratio} |`);
    if (!holds) process.exitCode = 1;
  }
  console.log(`\nThe databases hold ${deployments.map(({ bytes }) => (bytes / 2 ** 20).toFixed(0)).join(' and ')} MB`);
}

const stage = new Stage();
try {
  console.log(`Storing ${FINISHED} and ${10 * FINISHED} finished jobs, and ${OPEN} open ones on each`);
  const deployments = [await deploy(stage, FINISHED, OPEN), await deploy(stage, 10 * FINISHED, OPEN)];
  for (const deployment of deployments) await start(deployment);
  console.log('Measuring');
  await timeLoops(deployments, stage.signal);
  const pruners = await Promise.all(deployments.map((deployment) => prunersOf(stage, deployment)));
  await timeCalls((side) => ({ ...routesOf(deployments[side]), ...pruners[side] }));
  report(deployments);
} finally {
  await stage.close();
}
