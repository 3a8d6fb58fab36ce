// Relays through replicas that are killed, chains that reorg and a database that restarts and fails over, then audits.
// A seed repeats the faults and their order, though not the timing of the processes that they meet.
import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Option, program } from 'commander';
import { cctp } from './cctp/lane.js';
import { interop } from './interop/lane.js';
import { planFaults, REPLICAS } from './plan.js';

const LANES = { cctp, interop };
const LOAD_LIMIT_MS = 360_000;
const SETTLE_LIMIT_MS = 180_000;
const AUDIT_LIMIT_MS = 60_000;
/** A follower that is behind has nothing open either, so the quiet must last. */
const QUIET_LOOKS = 10;
const CASES_SHOWN = 5;

const interrupted = new AbortController();

/** Not AbortSignal.timeout, which Node 20 can collect before it fires when only AbortSignal.any refers to it. */
function within(ms) {
  const limit = new AbortController();
  setTimeout(() => limit.abort(new Error(`a step took over ${ms / 1000} s`)), ms).unref();
  return AbortSignal.any([interrupted.signal, limit.signal]);
}

function strike({ fleet, reorg, database }, fault, signal) {
  if (fault.kind === 'kill') return fleet.kill(fault.replica, signal);
  if (fault.kind === 'failover') return database.failOver();
  return fault.kind === 'reorg' ? reorg(fault) : database.restart(fault.downMs);
}

/** Returns once every step is taken and every fault has struck. */
async function load(lane, stage, faults) {
  const signal = within(LOAD_LIMIT_MS);
  const strikes = [];
  try {
    for (let step = 0; step < lane.steps; step++) {
      for (const fault of faults.filter(({ at }) => at === step)) {
        strikes.push(strike(stage, fault, signal).catch((error) => interrupted.abort(error)));
      }
      await Promise.all([lane.step(stage, step, signal), sleep(lane.stepMs, null, { signal })]);
      if ((step + 1) % Math.ceil(lane.steps / 5) === 0) console.log(`  ${await lane.progress(stage, signal)}`);
    }
  } finally {
    await Promise.all(strikes);
  }
}

/** Whatever is still open at the limit is left for the audit to name. */
async function settle({ openWork }, { database }) {
  const open = `${openWork}
    UNION ALL SELECT FROM sender_slot WHERE stage <> 'final'
    UNION ALL SELECT FROM sender_intent WHERE unread LIMIT 1`;
  const signal = within(SETTLE_LIMIT_MS);
  for (let quiet = 0; !signal.aborted && quiet < QUIET_LOOKS; await sleep(500)) {
    quiet = (await database.query(open)).length > 0 ? 0 : quiet + 1;
  }
  interrupted.signal.throwIfAborted();
}

async function run(lane, seed, onEnd) {
  const startedAt = Date.now();
  const faults = planFaults(seed, lane);
  const count = (kind) => faults.filter((fault) => fault.kind === kind).length;
  console.log(`Seed ${seed}: ${lane.load} on ${REPLICAS} replicas`);
  console.log(
    `Faults: ${count('kill')} kills, ${count('reorg')} reorgs, ${count('database')} database restart, ${count('failover')} failover`,
  );

  const stage = await lane.startStage(onEnd);
  await load(lane, stage, faults);
  await settle(lane, stage);
  await stage.miner.stop();
  const findings = await lane.audit(stage, within(AUDIT_LIMIT_MS));

  const results = Object.entries({ ...findings, crashes: stage.fleet.crashes });
  const calls = (of) => stage.proxies.reduce((total, proxy) => total + of(proxy), 0);
  console.log(
    `RPC calls: ${calls((proxy) => proxy.count())} answered, ${calls((proxy) => proxy.overLimit)} over the limit`,
  );
  console.log(`Audit after ${Math.round((Date.now() - startedAt) / 1000)} s:`);
  for (const [name, cases] of results) {
    console.log(`  ${name.padEnd(12)} ${cases.length}`);
    for (const detail of cases.slice(0, CASES_SHOWN)) console.log(`    ${detail}`);
  }
  return results.every(([, cases]) => cases.length === 0);
}

async function passes(lane, seed) {
  const endings = [];
  try {
    return await run(lane, seed, (ending) => endings.unshift(ending));
  } catch (error) {
    console.error(`The run did not reach its audit: ${(error.cause ?? error).message}`);
    return false;
  } finally {
    for (const ending of endings) await ending();
  }
}

const { lane: only, seed = String(randomInt(1_000_000)) } = program
  .name('npm run chaos --')
  .addOption(new Option('--lane <name>', 'only this lane; by default, each in turn').choices(Object.keys(LANES)))
  .option('--seed <seed>', 'repeat the faults of an earlier run')
  .parse()
  .opts();
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => interrupted.abort(new Error(signal)));
for (const name of only ? [only] : Object.keys(LANES)) {
  if (await passes(LANES[name], seed)) continue;
  console.error(`To repeat these faults: npm run chaos -- --lane ${name} --seed ${seed}`);
  process.exitCode = 1;
  if (interrupted.signal.aborted) break;
}
