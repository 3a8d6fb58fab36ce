import { inspect } from 'node:util';
import { ModelChain } from './chain/model-chain.js';
import { startFaults } from './faults.js';
import { checkBlock, checkEnd, hasEnded } from './invariants.js';
import { startLane } from './lane.js';
import { createRandom } from './random.js';
import { startReplica } from './replica.js';
import { createScheduler } from './scheduler.js';
import { BLOCK_MS, CALM_MS, drawSettings, STORM_MS } from './settings.js';
import { checkSpending } from './spending.js';
import { memoryStore } from './store/stores.js';
import { createTables } from './store/tables.js';

/**
 * Runs real senders through a storm of faults and the calm after it. Throws at the first broken invariant.
 * Returns how often each thing happened. `print` gets a line for every step; `wrapStore` can watch the store.
 */
export async function simulate(seed, { print, wrapStore = (store) => store } = {}) {
  const random = createRandom(seed);
  const settings = drawSettings(random);
  const scheduler = createScheduler();
  const chain = new ModelChain(settings, random);
  const tables = createTables();
  const counts = new Map();
  let failure = null;

  const world = {
    random,
    settings,
    scheduler,
    chain,
    store: wrapStore(memoryStore(tables)),
    /** Every transaction of ours, by its bytes. */
    signed: new Map(),
    /** Those that have reached a node. */
    published: new Set(),
    /** Those that a node has refused, in words that blame the bytes. */
    refused: new Set(),
    /** The keys of sound calls that a node refused just before it took their no-op. */
    framed: new Set(),
    /** When the last frozen replica runs again. */
    thawsAt: 0,
    /** How often each thing has happened. */
    counts,
    trace: print && ((what, ...values) => print([scheduler.now, what, ...values.map(oneLine)].join(' '))),
    fail: (error) => (failure ??= error),
    note(what) {
      world.trace?.(`* ${what}`);
      counts.set(what, (counts.get(what) ?? 0) + 1);
    },
    mine() {
      const block = chain.mine();
      world.trace?.(`block ${block.number} ${block.hash}`, block.prices, ...block.uses.map(({ tx }) => tx.hash));
      checkBlock(world, block);
    },
  };
  world.trace?.('settings', settings);
  world.faults = startFaults(world);
  const lane = startLane(world);
  world.jobs = lane.jobs;
  for (let index = 1; index <= settings.replicas; index++) startReplica(world, `replica-${index}`);

  const slots = () => [...tables.slots.values()].map(({ slot }) => slot);
  const isSettled = () =>
    tables.unread.size === 0 &&
    [...world.jobs.values()].every(hasEnded) &&
    slots().every(({ stage, stranded }) => stage === 'final' || stranded);
  let done = false;
  let isFollowedUp = false;
  scheduler.at(STORM_MS, world.faults.stop);
  scheduler.every(
    () => BLOCK_MS,
    () => {
      if (!world.faults.strikes('stalled chain')) world.mine();
      // Nobody watches a stranded slot until its pool has work again, as it has when a lane retries.
      const needsFollowUp = !isFollowedUp && slots().some(({ stranded }) => stranded);
      // A frozen replica may still hold a wrong count from the storm, so the new work waits until its pass has ended.
      if (world.faults.over && needsFollowUp && isSettled() && scheduler.now > world.thawsAt + 2 * BLOCK_MS) {
        isFollowedUp = true;
        lane.submitMore();
      }
      done = world.faults.over && ((isSettled() && !needsFollowUp) || scheduler.now > STORM_MS + CALM_MS);
    },
  );
  await scheduler.runUntil(() => done || failure);

  checkEnd(world, slots());
  checkSpending(world, slots());
  if (failure) throw failure;
  for (const row of tables.slots.values()) actionsIn(row).forEach(world.note);
  return counts;
}

const oneLine = (value) => inspect(value, { depth: 4, breakLength: Infinity, compact: true });

/** What the sender had to do for a nonce. */
function actionsIn({ slot: { attempts, inclusion, stranded }, key, released }) {
  const calls = attempts.filter(({ kind }) => kind === 'call');
  const winner = attempts.find(({ hash }) => hash === inclusion?.txHash);
  const cancelled = key && calls.length < attempts.length;
  return Object.entries({
    fill: !key,
    strand: stranded,
    'call outlives its challenge': attempts.some(
      ({ kind }, index) => kind === 'call' && attempts[index - 1]?.kind === 'noop',
    ),
    bump: calls.length > 1,
    'bump of a no-op': attempts.length - calls.length > 1,
    cancel: cancelled,
    'call beats its no-op': cancelled && winner?.kind === 'call',
    'earlier attempt wins': winner && winner !== attempts.at(-1),
    'move to another nonce': key && released && !cancelled,
  }).flatMap(([action, happened]) => (happened ? action : []));
}
