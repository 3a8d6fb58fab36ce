import { expect, test } from 'vitest';
import { CountCheck } from '../../../src/application/sending/count-check.js';
import { ADDRESS, aSlot, POLICY } from './builders.js';

const WILD = 1_000_000_001;

// Each reading is its time, the count, and what a second endpoint would say.
test.each([
  ['that adjoins a slot at once', [aSlot(5)], [[0, 6, null]], [true]],
  ['of a billion not on the word of a slot that was signed on it', [aSlot(WILD)], [[0, WILD, WILD]], [false]],
  ['of a new key as soon as it is confirmed', [], [[0, 0, 0]], [true]],
  [
    'that leaps only after a wait, and then for good',
    [],
    [
      [0, 9, 9],
      [249, 9, 9],
      [250, 9, 9],
      [251, 9, null],
    ],
    [false, false, true, true],
  ],
  [
    'never while the second reading differs',
    [],
    [
      [0, 9, 5],
      [60_000, 9, 5],
    ],
    [false, false],
  ],
  [
    'of a billion only after ten intervals',
    [],
    [
      [0, WILD, WILD],
      [9999, WILD, WILD],
      [10_000, WILD, WILD],
    ],
    [false, false, true],
  ],
  [
    'only if it stood for the whole wait',
    [aSlot(5)],
    [
      [0, WILD, WILD],
      [1, 5, 5],
      [10_000, WILD, WILD],
    ],
    [false, true, false],
  ],
])('the sender believes a count %s', async (_, slots, readings, expected) => {
  let now, second;
  const check = new CountCheck({
    chain: { recount: async () => second },
    clock: { now: () => now },
    log: { warn() {} },
    policy: POLICY,
  });
  const verdicts = [];
  for (const [at, count, recount] of readings) {
    [now, second] = [at, recount];
    verdicts.push(await check.believes(ADDRESS, count, slots, 100));
  }
  expect(verdicts).toEqual(expected);
  expect(check.doubtedWallets).toEqual(expected.at(-1) ? [] : [ADDRESS]);
});
