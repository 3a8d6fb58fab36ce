import { Unavailable } from '../../src/application/errors.js';
import { Sender } from '../../src/application/sending/sender.js';
import { NO_CONTROLS } from '../../src/domain/sending/policy.js';
import { modelNode } from './chain/model-node.js';
import { checkBroadcast, checkClaim } from './invariants.js';
import { modelSigner } from './model-signer.js';
import { CHAIN_ID } from './settings.js';
import { UNOBSERVED } from './unobserved.js';

class DatabaseError extends Error {}

const ignore = () => {};

/** One process, from its start to its crash, when another follows. None holds a lease: safety may not rest on one. */
export function startReplica(world, name) {
  const { faults, random, scheduler, settings } = world;
  const skew = random.between(0, 800);
  const clock = { now: () => scheduler.now + skew, sleep: (ms) => pause(ms) };
  let crashed = false;
  let frozenUntil = 0;
  let passStartedAt = 0;

  /** Where others get their turn, and where this process may freeze or die. */
  const pause = (ms = random.between(1, 30)) => new Promise((resume) => scheduler.after(ms, () => wake(resume)));

  function wake(resume) {
    if (crashed) return;
    if (scheduler.now < frozenUntil) return scheduler.at(frozenUntil, () => wake(resume));
    if (faults.strikes('freeze')) {
      world.trace?.(`${name} freezes`);
      frozenUntil = scheduler.now + random.between(500, 25_000);
      world.thawsAt = Math.max(world.thawsAt, frozenUntil);
      return wake(resume);
    }
    if (!faults.strikes('crash')) return resume();
    world.trace?.(`${name} crashes`);
    crashed = true;
    scheduler.after(random.between(100, 6000), () => startReplica(world, name));
  }

  /** The port with a pause on the way there and on the way back. Either leg may meet `mishap`. */
  function remote(port, mishap = ignore) {
    const call =
      (method) =>
      async (...values) => {
        await pause();
        mishap();
        if (method === 'broadcast') checkBroadcast(world, world.signed.get(values[0]), passStartedAt);
        if (method === 'claim') checkClaim(world, values[0], passStartedAt);
        const result = await port[method](...values);
        world.trace?.(`${name} ${method}`, values, result);
        await pause();
        mishap();
        return result;
      };
    const entries = Object.entries(port).map(([key, value]) => [key, typeof value === 'function' ? call(key) : value]);
    return Object.fromEntries(entries);
  }

  function loseConnection() {
    if (faults.strikes('database error')) throw new DatabaseError();
  }

  const { queue, slots } = world.store.onChain(CHAIN_ID);
  const sender = new Sender({
    clock,
    ...UNOBSERVED,
    chain: remote(modelNode(world)),
    intents: remote(queue, loseConnection),
    slots: remote(slots, loseConnection),
    controls: { read: async () => ({ ...NO_CONTROLS, paused: faults.pausedAt !== null }) },
    pools: Object.entries(settings.pools).map(([name, wallets]) => {
      return { name, signers: wallets.map((address) => remote(modelSigner(world, address))), dailyBudget: null };
    }),
    policy: settings.policy,
  });

  async function loop() {
    for (let next = random.between(0, settings.policy.intervalMs); ;) {
      await pause(next ?? settings.policy.intervalMs);
      passStartedAt = scheduler.now;
      next = await sender.run().catch((error) => {
        if (error instanceof Unavailable || error instanceof DatabaseError) return null;
        throw error;
      });
    }
  }
  loop().catch(world.fail);
}
