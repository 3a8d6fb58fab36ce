import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { costInUsdc, feeDue, priceRelay } from '../../../src/domain/cctp/relay-fee.js';
import { isOutside, openingFees, within } from '../../../src/domain/sending/fees.js';

const GWEI = 10n ** 9n;
const PRICE = { answer: 2000n * 10n ** 8n, decimals: 8, updatedAt: 0 };
/** At 2,000 dollars an ETH this costs 6 USDC. */
const COST = { gas: 300_000n, rollupFee: 0n, gasPrice: 10n * GWEI };
const policyWith = (markupPercent) => ({ priceFeed: null, markupPercent, required: false, typicalGas: 0n });

describe('the cost of a relay', () => {
  test.for([
    ['is its gas at the price of the token', COST, PRICE, 6_000_000n],
    ['is the same by a feed of 18 decimals', COST, { answer: 2000n * 10n ** 18n, decimals: 18 }, 6_000_000n],
    ["includes a rollup's fee", { ...COST, rollupFee: 10n ** 15n }, PRICE, 8_000_000n],
    ['is rounded up', { ...COST, gasPrice: 1n }, PRICE, 1n],
    ['is nothing where gas is free', { ...COST, gasPrice: 0n }, PRICE, 0n],
  ])('%s', ([, cost, price, expected]) => {
    expect(costInUsdc(cost, price)).toBe(expected);
  });
});

describe('the fee of a relay', () => {
  const priced = (fee, least, most) => ({ fee, gasPrice: { least: least * GWEI, most: most * GWEI } });

  test.for([
    ['is the cost and the markup, whatever more is offered', { offer: 99_000_000n }, priced(7_200_000n, 8n, 12n)],
    ['is the offer if that covers part of the markup', { offer: 6_600_000n }, priced(6_600_000n, 8n, 11n)],
    ['is the offer if that just covers the cost', { offer: 6_000_000n }, priced(6_000_000n, 8n, 10n)],
    ['is refused one unit under the cost', { offer: 5_999_999n }, null],
    ['is refused with no offer', { offer: 0n }, null],
    [
      'is the least fee however far gas falls',
      { offer: 99_000_000n, leastFee: 9_000_000n },
      priced(9_000_000n, 0n, 15n),
    ],
    [
      'is an offer between the cost and the least fee',
      { offer: 6_600_000n, leastFee: 9_000_000n },
      priced(6_600_000n, 0n, 11n),
    ],
  ])('%s', ([, terms, expected]) => {
    expect(priceRelay(COST, PRICE, { policy: policyWith(20), leastFee: 0n, ...terms })).toEqual(expected);
  });

  test('covers every price that the sender may sign, and is never more than is offered or due', () => {
    const upTo = (max, min = 0n) => fc.bigInt({ min, max });
    const relays = fc.record({
      gas: upTo(3_000_000n, 21_000n),
      rollupFee: fc.oneof(fc.constant(0n), upTo(10n ** 15n)),
      baseFee: upTo(500n * GWEI),
      tip: upTo(5n * GWEI),
      cents: upTo(1_000_000n, 1n),
      decimals: fc.constantFrom(8, 18),
      markup: fc.integer({ min: 0, max: 200 }),
      leastFee: fc.oneof(fc.constant(0n), upTo(50_000_000n)),
      offerPercent: upTo(400n),
    });
    const seen = new Set();
    const property = fc.property(relays, ({ gas, rollupFee, baseFee, tip, cents, decimals, markup, ...terms }) => {
      const cost = { gas, rollupFee, gasPrice: baseFee + tip };
      const price = { answer: cents * 10n ** BigInt(decimals - 2), decimals, updatedAt: 0 };
      // Wei times cents is compared with USDC's units times 10^14, so that nothing is rounded.
      const covers = (fee, gasPrice) => fee * 10n ** 14n >= (gas * gasPrice + rollupFee) * cents;
      const [policy, offer] = [policyWith(markup), (costInUsdc(cost, price) * terms.offerPercent) / 100n];
      const relay = priceRelay(cost, price, { policy, leastFee: terms.leastFee, offer });
      seen.add(relay ? (relay.fee === offer ? 'whole offer' : 'part') : 'refused');
      expect(relay !== null).toBe(covers(offer, cost.gasPrice));
      if (!relay) return;

      expect(relay.fee).toBeLessThanOrEqual(offer);
      expect(relay.fee).toBeLessThanOrEqual(feeDue(cost, price, policy, terms.leastFee));
      expect(isOutside(relay.gasPrice, { baseFee, tip })).toBe(false);
      expect(covers(relay.fee, relay.gasPrice.most + 1n)).toBe(false);
      const signed = within(relay.gasPrice, openingFees({ baseFee, tip }, 10_000n * GWEI));
      expect(covers(relay.fee, signed.maxFeePerGas)).toBe(true);
      expect(signed.maxFeePerGas).toBeGreaterThanOrEqual(cost.gasPrice);
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
    expect([...seen].sort()).toEqual(['part', 'refused', 'whole offer']);
  });
});
