import { setImmediate as breathe } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { FAULTS } from './faults.js';
import { simulate } from './simulate.js';

const QUICK_SEEDS = 400;
const ACTIONS = [
  ...['rebroadcast', 'bump', 'cancel', 'bump of a no-op', 'fill', 'strand', 'wild slot'],
  ...['call outlives its challenge', 'call overturns its ending'],
  ...['earlier attempt wins', 'call beats its no-op', 'move to another nonce'],
];
const REPORTS = [
  ...['queued', 'sent', 'succeeded', 'reverted', 'too_costly', 'withdrawn', 'expired', 'invalid'],
  ...['node_unavailable', 'signer_unavailable', 'funds', 'fee_cap', 'paused', 'refused', 'stranded', 'unmet'],
].map((what) => `report ${what}`);

function numberFrom(variable) {
  const text = process.env[variable];
  if (text && !/^[1-9]\d*$/.test(text)) throw new Error(`${variable} must be a whole number above 0`);
  return text ? Number(text) : null;
}

const only = numberFrom('SIMULATION_SEED');
const count = numberFrom('SIMULATION_SEEDS') ?? QUICK_SEEDS;

async function run(seed, options) {
  try {
    return await simulate(seed, options);
  } catch (error) {
    const replay = `SIMULATION_SEED=${seed} npx vitest run test/simulation/simulation.test.ts`;
    throw new Error(`Seed ${seed}: ${error.message}\nReplay it, step by step: ${replay}`, { cause: error });
  }
}

test.runIf(only)('the invariants hold for the seed that is replayed', async () => {
  await run(only, { print: (line) => process.stdout.write(`${line}\n`) });
});

test.skipIf(only)(`the invariants hold for ${count} seeds`, { timeout: 60_000 + count * 500 }, async () => {
  const seen = new Set();
  for (let seed = 1; seed <= count; seed++) {
    for (const what of (await run(seed)).keys()) seen.add(what);
    // A run never leaves the promise queue, and the test runner needs its turn.
    await breathe();
  }
  // Invariants that hold because nothing happened would prove nothing.
  const missing = [...FAULTS, ...ACTIONS, ...REPORTS].filter((what) => !seen.has(what));
  if (count >= QUICK_SEEDS) expect(missing).toEqual([]);
});

test.skipIf(only)('a seed always gives the same run', async () => {
  const stepsOf = async (seed) => {
    const lines = [];
    await run(seed, { print: (line) => lines.push(line) });
    return lines.join('\n');
  };
  const first = await stepsOf(7);
  expect(await stepsOf(8)).not.toBe(first);
  expect(await stepsOf(7)).toBe(first);
});
