import fc from 'fast-check';
import { expect, test } from 'vitest';
import { startFollowing } from '../../support/chains.js';
import { bury, expectIndexed, fileOf, reachesHead, startChains } from './support.js';

/** For other runs: FORK_SEEDS=7,8,9 */
const SEEDS = (process.env.FORK_SEEDS ?? '1').split(',').map(Number);
const MAX_DEPTH = 5;
const GAS = 600_000;

const step = fc.record({
  kind: fc.constantFrom('dispatch', 'dispatch', 'pay', 'deliver', 'deliver', 'fork', 'fork'),
  side: fc.nat(1),
  pick: fc.nat(1000),
  depth: fc.integer({ min: 1, max: MAX_DEPTH }),
  growth: fc.integer({ min: -2, max: 2 }),
  included: fc.nat(MAX_DEPTH),
  /** Otherwise the next step races with the follower. */
  waits: fc.boolean(),
});

/** A branch that is `growth` blocks longer, on which the first of the orphaned transactions are mined again. */
async function fork({ anvil }, { depth, growth, included }, miner) {
  const head = await anvil.blockNumber();
  const raws = [];
  for (let number = head - depth + 1; number <= head; number++) {
    const { transactions } = await anvil.rpc('eth_getBlockByNumber', `0x${number.toString(16)}`, false);
    for (const hash of transactions) raws.push(await anvil.rpc('eth_getRawTransactionByHash', hash));
  }
  await anvil.setAutomine(false);
  await anvil.rpc('anvil_rollback', depth);
  // So that no new block is the same as an old one.
  await anvil.rpc('anvil_setCoinbase', `0x${miner.toString(16).padStart(40, 'c')}`);
  for (const raw of raws.slice(0, included)) await anvil.rpc('eth_sendRawTransaction', raw);
  await anvil.mine(Math.max(1, depth + growth));
  await anvil.setAutomine(true);
}

const TABLES = ['block', 'transaction', 'dispatch', 'delivery', 'gas_payment', 'merkle_insertion', 'dispatch_tx_log'];
const INCIDENTAL = /^id$|_(tx|block)_id$|^indexed_at$|_scraped_at$|_scape_latency$/;

async function contentsOf({ query }) {
  const contents = {};
  for (const relation of [...TABLES.map((table) => `hyperlane_raw.${table}`), 'hyperlane.message_view']) {
    const rows = await query(`SELECT to_jsonb(r) AS row FROM ${relation} r`);
    contents[relation] = rows
      .map(({ row }) => JSON.stringify(row, (key, value) => (INCIDENTAL.test(key) ? undefined : value)))
      .sort();
  }
  return contents;
}

test.each(SEEDS)(
  'after forks and restarts the index equals a fresh one of the final chains (seed %i)',
  async (seed) => {
    const prepare = async (chain) => {
      await chain.dispatch(77);
      await bury(chain);
    };
    const chains = await startChains({ a: prepare, b: prepare });
    const sides = [chains.a, chains.b];
    const messages = [];
    let forks = 0;

    async function perform({ kind, side, pick, ...shape }) {
      const [chain, other] = [sides[side], sides[1 - side]];
      // Perhaps one that a fork has taken, or that is delivered already.
      const message = messages.at(-1 - (pick % Math.min(4, messages.length)));
      if (kind === 'fork') return fork(chain, shape, ++forks);
      if (kind === 'dispatch' || !message) {
        return messages.push({
          ...(await chain.dispatch(other.domain, pick % 2 ? '0x01' : '0x')),
          from: chain,
          to: other,
        });
      }
      const { from, to } = message;
      if (kind === 'pay') return from.anvil.transact(from.contracts.payForGas(message.id, to.domain, pick + 1));
      return to.anvil.transact({ ...to.contracts.process(message.message), gas: GAS });
    }

    const steps = fc.sample(step, { seed, numRuns: 90, unbiased: true });
    let running = await startFollowing(fileOf(chains));
    for (const stop of ['kill', 'stop', null]) {
      for (const next of steps.splice(0, stop ? 24 : Infinity)) {
        await perform(next);
        if (next.waits) await reachesHead(running, sides[next.side]);
      }
      if (!stop) break;
      await running.service[stop]();
      for (const next of steps.splice(0, 9)) await perform(next);
      running = await startFollowing(fileOf(chains), { DATABASE_URL: running.databaseUrl });
    }

    for (const chain of sides) await expectIndexed(running, chain);
    // The fresh one reads it all the other way, as history.
    await Promise.all(sides.map(bury));
    const fresh = await startFollowing(fileOf(chains));
    for (const chain of sides) await reachesHead(fresh, chain);
    expect(await contentsOf(running)).toEqual(await contentsOf(fresh));
    expect(await running.query('SELECT FROM hyperlane_raw.orphaned_event LIMIT 1')).toHaveLength(1);
  },
  240_000,
);
