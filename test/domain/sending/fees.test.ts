import { describe, expect, test } from 'vitest';
import {
  bumped,
  goingTip,
  isBelowMarket,
  isPricedOut,
  medianTip,
  openingFees,
  replacementFees,
} from '../../../src/domain/sending/fees.js';
import { outbids } from '../../simulation/chain/geth-pool.js';
import { feesUnderCap, forAll, markets, wei } from './arbitraries.js';
import { fees, MARKET } from './builders.js';

const LEGACY = { baseFee: null, tip: 100n };

test.each([
  [0n, 1n],
  [1n, 2n],
  [10n, 11n],
  [11n, 13n],
  [10n ** 20n, 11n * 10n ** 19n],
])('the least replacement of %s is %s', (fee, least) => expect(bumped(fee)).toBe(least));

test.each([
  [[], null],
  [[0n, 0n], null],
  [[0n, 9n, 100n, 2n], 9n],
  [[0n, 0n, 0n, 0n, 150n], null],
  [[1n, 1000n], null],
  [[1000n, 2n, 1000n, 1n], 2n],
])('blocks that paid %s give a median tip of %s', (tips, tip) => expect(medianTip(tips)).toBe(tip));

test.each([
  [[150n, 1n], 1n, 2],
  [[null, 7n], 7n, 1],
  [[0n, 7n], 7n, 1],
  [[null, 0n], 0n, 0],
])('the opinions %s give a going tip of %s', (given, tip, opinions) =>
  expect(goingTip(given)).toEqual({ tip, opinions }),
);

test.each([
  [MARKET, 100n, false],
  [MARKET, 99n, true],
  [LEGACY, 100n, false],
  [LEGACY, 99n, true],
])('in %o a price of %s is priced out: %s', (market, price, out) => expect(isPricedOut(market, price)).toBe(out));

test.each([
  [fees(110n, 10n), false],
  [fees(109n, 10n), true],
  [fees(900n, 9n), true],
])('%o is below the market: %s', (offer, below) => expect(isBelowMarket(offer, MARKET)).toBe(below));

describe('opening fees', () => {
  test.each([
    ['are twice the base fee and the tip', MARKET, 1000n, fees(210n, 10n)],
    ['stop at the ceiling', MARKET, 150n, fees(150n, 10n)],
    ['take the headroom that no bump could reach', MARKET, 230n, fees(230n, 10n)],
    ['keep the tip within the maximum', { baseFee: 1n, tip: 500n }, 200n, fees(200n, 200n)],
    ['are the gas price with no base fee, where headroom would be paid', LEGACY, 105n, fees(100n, 100n)],
  ])('%s', (_, market, ceiling, expected) => expect(openingFees(market, ceiling)).toEqual(expected));

  test('are always valid and within the ceiling', () => {
    forAll(markets, wei(1200n), (market, ceiling) => {
      const { maxFeePerGas, maxPriorityFeePerGas } = openingFees(market, ceiling);
      return maxPriorityFeePerGas <= maxFeePerGas && maxFeePerGas <= ceiling;
    });
  });
});

describe('replacement fees', () => {
  test.each([
    ['rise 10% though the market has fallen', fees(500n, 50n), MARKET, fees(550n, 55n)],
    ['jump to a market that has risen', fees(210n, 10n), { baseFee: 300n, tip: 40n }, fees(640n, 40n)],
    ['reach the ceiling exactly', fees(909n, 10n), MARKET, fees(1000n, 11n)],
    ['do not exist within 10% of the ceiling', fees(910n, 10n), MARKET, null],
    ['raise a gas price', fees(100n, 100n), LEGACY, fees(110n, 110n)],
  ])('%s', (_, previous, market, expected) => expect(replacementFees(previous, market, 1000n)).toEqual(expected));

  test('exist whenever geth could accept one under the ceiling, and it accepts them', () => {
    forAll(feesUnderCap, markets, wei(1200n), (previous, market, ceiling) => {
      const next = replacementFees(previous, market, ceiling);
      if (!next) return !outbids(fees(ceiling, ceiling), previous);
      return outbids(next, previous) && next.maxPriorityFeePerGas <= next.maxFeePerGas && next.maxFeePerGas <= ceiling;
    });
  });
});
