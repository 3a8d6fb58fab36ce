// Usage: node bench/soak/main.js [minutes]. The method is in docs/performance.md.
import { setTimeout as sleep } from 'node:timers/promises';
import { ACCOUNTS } from '#dist/sandbox/addresses.js';
import { tank } from '#dist/sandbox/demo/interop/chains.js';
import { Stage } from '#dist/sandbox/demo/stage.js';
import { randomHash } from '#dist/sandbox/messages.js';
import { samplesIn, startAllLanes } from '../all-lanes.js';
import { startDatabase } from '../chaos/database.js';
import { percentile, until } from '../relay/stage.js';

const MINUTES = Number(process.argv[2] ?? 30);
const PERIODS = 6;
/** The last period against the second: the first is the warm-up. */
const MAX_GROWTH = 1.1;
const GAUGES = {
  'Resident MB': ['process_resident_memory_bytes', 2 ** 20],
  'Heap MB': ['nodejs_heap_size_used_bytes', 2 ** 20],
  'Open files': ['process_open_fds', 1],
};
if (!(MINUTES >= 1 && MINUTES <= 1440)) {
  console.error('Expected the minutes to run, from 1 to 1440');
  process.exit(1);
}

/** If anvil mines during a reorg, it ends up with missing blocks and with transactions that are on its chain twice. */
async function reorg(chain) {
  await chain.setAutomine(false);
  await chain.mine();
  await chain.reorg(3);
  await chain.setAutomine(true);
  await chain.mine();
}

/** About a second's work. */
async function step(lanes, count, made) {
  const { request } = lanes;
  const burns = [await lanes.burn(), await lanes.burn()];
  made.burns += burns.length;
  await request('/relay', { body: { sourceDomain: 6, txHash: randomHash() } });
  await request('/relay', { body: { sourceDomain: 6, txHash: 'junk' }, expected: [400] });
  for (const path of ['', '/transfers', '/events']) await request(`/relay/${burns[0]}${path}`);
  await request(`/admin/jobs/${burns[1]}`);
  await request(`/quote?sourceDomain=6&amount=1000000&remoteDomain=${count}`);
  for (const path of ['/health', '/health/ready', '/chains', '/admin/overview']) await request(path);
  // A new document each time, as a cache of them would otherwise not show.
  await request('/v1/graphql', { body: { query: `query Q${count} { message_view(limit: 5) { msg_id } }` } });

  if (count % 4 === 0) await lanes.dispatch();
  if (count % 4 === 2) {
    await request(`/interop/messages/${await lanes.send()}`, { expected: [200, 404] });
    await request(`/interop/gas-tanks/901/${ACCOUNTS.user}`);
    made.messages += 1;
  }
  if (count % 60 === 59) await reorg(lanes.world.ethereum);
}

async function soak(lanes, signal) {
  const made = { burns: 0, messages: 0 };
  const medians = [];
  for (let period = 1, count = 0; period <= PERIODS; period++) {
    const scrapes = [];
    for (const end = Date.now() + (MINUTES * 60_000) / PERIODS; Date.now() < end; count++) {
      await Promise.all([step(lanes, count, made), sleep(1000, null, { signal })]);
      scrapes.push(samplesIn(await lanes.request('/metrics'), '(?:process|nodejs)_'));
    }
    const median = ([name, unit]) =>
      percentile(
        scrapes.map((samples) => samples.get(name) / unit),
        0.5,
      );
    medians.push(Object.fromEntries(Object.entries(GAUGES).map(([title, gauge]) => [title, median(gauge)])));
    const figures = Object.entries(medians.at(-1)).map(([title, value]) => `${title} ${value.toFixed(0)}`);
    console.log(`To minute ${((period * MINUTES) / PERIODS).toFixed(1)}: ${figures.join(', ')}`);
  }
  return { made, medians };
}

/** The service is asked first, as reading every block back is slow. */
async function expectSettled({ request, world }, burns) {
  try {
    await until(async () => (await request('/health')).jobs.confirmed === burns, 'every burn to be confirmed');
    await until(async () => (await world.audit.settlements()).length === burns, 'every burn to be settled');
  } catch (error) {
    const { jobs, waiting } = await request('/admin/overview');
    const settled = (await world.audit.settlements()).length;
    console.error({ burns, settled, jobs, waiting });
    throw error;
  }
}

const stage = new Stage();
try {
  const database = await startDatabase((stop) => stage.keep({ stop }));
  // Junk must end as fast as it comes, or the backlog would grow and not the service.
  const lanes = await startAllLanes(stage, database.url, { ATTESTATION_TIMEOUT_MS: '5000' });
  const { made, medians } = await soak(lanes, stage.signal);

  await expectSettled(lanes, made.burns);
  const claims = () => lanes.rollups[0].interop.events(tank, 'Claimed');
  await until(async () => (await claims()).length === made.messages, 'every refund');
  console.log(`On chain: all ${made.burns} burns are settled, and all ${made.messages} interop relays refunded`);

  for (const title of Object.keys(GAUGES)) {
    const growth = medians.at(-1)[title] / medians[1][title];
    console.log(
      `${title}: ${growth.toFixed(2)} times the second period's${growth > MAX_GROWTH ? ', which is not flat' : ''}`,
    );
    if (!(growth <= MAX_GROWTH)) process.exitCode = 1;
  }
} finally {
  await stage.close();
}
