import { expect, test } from 'vitest';
import { CHAIN_ID } from '../simulation/settings.js';
import { simulate } from '../simulation/simulate.js';
import { postgresStore } from '../simulation/store/stores.js';
import { openDatabase } from '../support/database.js';

/** SQL promises no order for these. */
const UNORDERED = ['busyWallets', 'watchedBlocks', 'read'];
const label = (item) => item.key ?? item.hash ?? item;
const tidy = (method, result) =>
  UNORDERED.includes(method) ? result.toSorted((a, b) => label(a).localeCompare(label(b))) : result;

function recording(port, record) {
  const recorded =
    (method) =>
    async (...values) => {
      const result = await port[method](...values);
      record({ method, values, result });
      return result;
    };
  return Object.fromEntries(Object.keys(port).map((method) => [method, recorded(method)]));
}

/** Every call that a simulated run made on its store. What a lane rolled back is left out. */
async function callsOf(seed) {
  const calls = [];
  const wrapStore = (store) => ({
    onChain(chainId) {
      const ports = Object.entries(store.onChain(chainId));
      return Object.fromEntries(
        ports.map(([port, real]) => [port, recording(real, (call) => calls.push({ port, ...call }))]),
      );
    },
    async lane(work) {
      const made = [];
      await store.lane((intents) => work(recording(intents, (call) => made.push(call))));
      calls.push(...made);
    },
  });
  await simulate(seed, { wrapStore });
  return calls;
}

// Between them, these runs strand a slot and abandon intents for three different causes.
test.each([1, 2, 3, 4, 6, 7])('PostgreSQL answers every call of seed %i as the store in memory did', async (seed) => {
  const store = postgresStore(await openDatabase());
  const ports = store.onChain(CHAIN_ID);
  for (const { port, method, values, result } of await callsOf(seed)) {
    const answer = await (port ? ports[port][method](...values) : store.lane((intents) => intents[method](...values)));
    expect(tidy(method, answer), method).toEqual(tidy(method, result));
  }
});
