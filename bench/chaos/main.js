// Relays through replicas that are killed, a chain that reorgs and a database that restarts, then audits the result.
// A seed repeats the faults and their order, though not the timing of the processes that they meet.
import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { audit } from './audit.js';
import { planFaults, RELAYS, REPLICAS } from './plan.js';
import { startStage } from './stage.js';

const POST_EVERY_MS = 50;
const LOAD_LIMIT_MS = 360_000;
const SETTLE_LIMIT_MS = 180_000;
const AUDIT_LIMIT_MS = 60_000;
const CASES_SHOWN = 5;

const interrupted = new AbortController();

/** Not AbortSignal.timeout, which Node 20 can collect before it fires when only AbortSignal.any refers to it. */
function within(ms) {
  const limit = new AbortController();
  setTimeout(() => limit.abort(new Error(`a step took over ${ms / 1000} s`)), ms).unref();
  return AbortSignal.any([interrupted.signal, limit.signal]);
}

function strike({ fleet, miner, database }, fault, signal) {
  if (fault.kind === 'kill') return fleet.kill(fault.replica, signal);
  return fault.kind === 'reorg' ? miner.reorg(fault.depth) : database.restart(fault.downMs);
}

/** Returns the burns, all acknowledged, once every fault has struck. */
async function load(stage, faults) {
  const signal = within(LOAD_LIMIT_MS);
  const burns = [];
  const strikes = [];
  try {
    while (burns.length < RELAYS) {
      for (const fault of faults.filter(({ at }) => at === burns.length)) {
        strikes.push(strike(stage, fault, signal).catch((error) => interrupted.abort(error)));
      }
      burns.push(stage.world.fabricate());
      await Promise.all([post(stage.fleet, burns.at(-1), signal), sleep(POST_EVERY_MS, null, { signal })]);
      if (burns.length % 200 === 0) {
        const { body } = await stage.fleet.request('/health', {}, signal);
        console.log(`  ${burns.length} posted, ${body.jobs.confirmed ?? 0} confirmed`);
      }
    }
  } finally {
    await Promise.all(strikes);
  }
  return burns;
}

async function post(fleet, { sourceDomain, txHash }, signal) {
  const init = { method: 'POST', headers: { 'content-type': 'application/json' } };
  const { status } = await fleet.request('/relay', { ...init, body: JSON.stringify({ sourceDomain, txHash }) }, signal);
  if (status >= 300) throw new Error(`POST /relay answered ${status}`);
}

/** Whatever is still open at the limit is left for the audit to name. */
async function settle({ database }) {
  const open = `SELECT FROM cctp_job WHERE status NOT IN ('confirmed', 'failed')
    UNION ALL SELECT FROM sender_slot WHERE stage <> 'final'
    UNION ALL SELECT FROM sender_intent WHERE unread LIMIT 1`;
  const signal = within(SETTLE_LIMIT_MS);
  while (!signal.aborted && (await database.query(open)).length > 0) await sleep(500);
  interrupted.signal.throwIfAborted();
}

async function run(seed, onEnd) {
  const faults = planFaults(seed);
  const count = (kind) => faults.filter((fault) => fault.kind === kind).length;
  console.log(`Seed ${seed}: ${RELAYS} relays on ${REPLICAS} replicas`);
  console.log(`Faults: ${count('kill')} kills, ${count('reorg')} reorgs, ${count('database')} database restart`);

  const stage = await startStage(onEnd);
  const burns = await load(stage, faults);
  await settle(stage);
  await stage.miner.stop();
  const { lost, doubled, misreported, gaps } = await audit(stage, burns, within(AUDIT_LIMIT_MS));

  const results = Object.entries({ lost, doubled, misreported, 'nonce gaps': gaps, crashes: stage.fleet.crashes });
  console.log(`Audit after ${Math.round(process.uptime())} s:`);
  for (const [name, cases] of results) {
    console.log(`  ${name.padEnd(12)} ${cases.length}`);
    for (const detail of cases.slice(0, CASES_SHOWN)) console.log(`    ${detail}`);
  }
  return results.every(([, cases]) => cases.length === 0);
}

const { seed = String(randomInt(1_000_000)) } = parseArgs({ options: { seed: { type: 'string' } } }).values;
const endings = [];
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => interrupted.abort(new Error(signal)));
let passed = false;
try {
  passed = await run(seed, (ending) => endings.unshift(ending));
} catch (error) {
  console.error(`The run did not reach its audit: ${(error.cause ?? error).message}`);
} finally {
  for (const ending of endings) await ending();
}
if (!passed) console.error(`To repeat these faults: npm run chaos -- --seed ${seed}`);
process.exitCode = passed ? 0 : 1;
