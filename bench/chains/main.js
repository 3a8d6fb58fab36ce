// Usage: node bench/chains/main.js [counts of chains]. The method is in docs/performance.md.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ACCOUNTS } from '#dist/sandbox/addresses.js';
import { MailboxChain } from '#dist/sandbox/demo/hyperlane/chains.js';
import { startService } from '#dist/sandbox/service.js';
import { samplesIn } from '../all-lanes.js';
import { stopwatch } from '../hyperlane/cpu.js';
import { onStage, until } from '../hyperlane/stage.js';
import { peakMemory } from '../relay/stage.js';

const COUNTS = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [5, 25];
const BLOCK_MS = 2000;
const [WARM_UP_BLOCKS, BLOCKS] = [10, 30];
if (!COUNTS.every((count) => Number.isInteger(count) && count >= 5 && count <= 100 && count % 5 === 0)) {
  console.error('Expected counts of chains, each a multiple of 5 up to 100');
  process.exit(1);
}

/** One block on each chain. Of every five chains, one dispatches a message and the next delivers it. */
async function produce(chains, height) {
  const at = (index) => chains[index % chains.length];
  const group = async (first) => {
    await at(first + 1).deliver(await at(first).dispatch(at(first + 1), 'hello'), ACCOUNTS.user);
    for (const index of [2, 3, 4]) await at(first + index).anvil.mine();
  };
  await Promise.all([sleep(BLOCK_MS), ...Array.from({ length: chains.length / 5 }, (_, n) => group(5 * n + height))]);
}

async function measure({ folder, postgresPid }, count, { url, query }, keep) {
  const stage = { keep: (part) => keep(part, () => part.stop()) };
  const chains = [];
  for (let n = 0; n < count; n++) chains.push(await MailboxChain.start(stage, `c${n}`, 2000 + n));
  const CONFIG_FILE = join(folder, 'xrelay.yaml');
  const entries = chains.map(({ name, config }) => [name, config]);
  await writeFile(CONFIG_FILE, JSON.stringify({ chains: Object.fromEntries(entries) }));
  const service = stage.keep(await startService({ CONFIG_FILE, DATABASE_URL: url }));

  async function counters() {
    const scrape = await (await fetch(`${service.url}/metrics`)).text();
    const [stored] = await query(
      `SELECT xact_commit::float8 AS commits, (pg_current_wal_lsn() - '0/0')::float8 AS wal
       FROM pg_stat_database WHERE datname = current_database()`,
    );
    return { ...stored, rpc: [...samplesIn(scrape, 'xrelay_rpc_requests_total').values()].reduce((a, b) => a + b) };
  }
  for (let height = 0; height < WARM_UP_BLOCKS; height++) await produce(chains, height);
  const before = await counters();
  const elapsed = stopwatch({ xrelay: service.pid, PostgreSQL: postgresPid });
  for (let height = 0; height < BLOCKS; height++) await produce(chains, height);
  const { seconds, cpu } = elapsed();
  const after = await counters();

  const sent = ((WARM_UP_BLOCKS + BLOCKS) * count) / 5;
  const delivered = async () => (await query('SELECT FROM message_view WHERE is_delivered')).length;
  await until(async () => (await delivered()) === sent, `all ${sent} messages to show as delivered`);
  const rate = (name) => (after[name] - before[name]) / seconds;
  return {
    Chains: count,
    'xrelay, % of a core': Math.round((100 * cpu.xrelay) / seconds),
    'PostgreSQL, % of a core': Math.round((100 * cpu.PostgreSQL) / seconds),
    'Transactions/s': Math.round(rate('commits')),
    'WAL kB/s': Math.round(rate('wal') / 1000),
    'RPC calls/s': Math.round(rate('rpc')),
    'Peak MB': Math.round(await peakMemory(service.pid)),
  };
}

await onStage(async (stage) => {
  const rows = [];
  for (const count of COUNTS) rows.push(await stage.withDatabase((...given) => measure(stage, count, ...given)));
  console.table(rows);
});
