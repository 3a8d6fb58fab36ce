import fc from 'fast-check';
import { expect, test } from 'vitest';
import { simulateIntent } from '../../../src/application/sending/simulate-intent.js';
import { ADDRESS, anIntent, POLICY } from './builders.js';

const EXPECTATION = { address: '0xc0', topics: ['0x01'], group: 'g', ifUnmet: 'end', ifUnrehearsed: 'end' };
const LOG = { address: '0xc0', topics: ['0x01'], data: '0x' };
const needing =
  (need, log = LOG) =>
  (gas) => ({ ok: true, gasUsed: gas < need ? gas : need, logs: gas < need ? [] : [log] });
const cannot = () => null;
const unmet = { state: 'dropped', cause: 'unmet' };

/** Gives the ending or the gas limit of a call whose estimate is 100,000. */
async function size(rehearse, expectation = {}, maxGas = null) {
  const chain = {
    estimate: async () => ({ ok: true, gas: 100_000n }),
    rehearse: async (_from, _call, gas) => rehearse(gas),
    rollupFee: async () => 0n,
  };
  const request = anIntent('key', { expectation: { ...EXPECTATION, ...expectation }, maxGas });
  const { intent } = await simulateIntent(
    { chain, policy: POLICY, clock: Date },
    { gasLimit: 30_000_000n },
    ADDRESS,
    request,
  );
  return intent.ending ?? intent.gasLimit;
}

test.each([
  ["keeps the estimate's limit if that is enough", needing(90_000n), {}, null, 120_000n],
  ['ends if no limit is enough', needing(10n ** 9n), {}, null, unmet],
  ['is sent all the same if its lane says so', needing(10n ** 9n), { ifUnmet: 'send' }, null, 120_000n],
  ["is not content with another contract's log", needing(1n, { ...LOG, address: '0xc1' }), {}, null, unmet],
  ['is not content with another event', needing(1n, { ...LOG, topics: ['0x02', '0x01'] }), {}, null, unmet],
  [
    'ends if it needs more than it may have',
    needing(900_000n),
    {},
    500_000n,
    expect.objectContaining({ state: 'too_costly' }),
  ],
  [
    'ends if its rehearsal reverts',
    () => ({ ok: false, revertData: '0xdead' }),
    {},
    null,
    { state: 'reverted', txHash: null, data: '0xdead' },
  ],
  ['may end on a node that cannot rehearse', cannot, {}, null, { state: 'dropped', cause: 'unrehearsed' }],
  ['may trust the estimate there', cannot, { ifUnrehearsed: 'estimate' }, 500_000n, 120_000n],
  ['may take all of its gas there', cannot, { ifUnrehearsed: 'most_gas' }, 500_000n, 500_000n],
])('a call with an expectation %s', async (_, rehearse, expectation, maxGas, expected) => {
  expect(await size(rehearse, expectation, maxGas)).toEqual(expected);
});

test('a call gets the gas that its log needs, and no more than the margin and the precision add', async () => {
  const holds = fc.asyncProperty(fc.bigInt({ min: 100_001n, max: POLICY.maxTransactionGas }), async (need) => {
    const gasLimit = await size(needing(need));
    return gasLimit >= need && gasLimit * 100n <= need * 127n;
  });
  await fc.assert(holds, { seed: 1 });
});
