import fc from 'fast-check';
import { SEND_RESULTS } from '../../../src/domain/sending/send-result.js';
import { anAttempt, anIntent, aSlot, aView, fees, NOW, POLICY } from './builders.js';

/** Seeded, so that a failure comes back on every run. */
export const forAll = (...property) => fc.assert(fc.property(...property), { seed: 1, numRuns: 1000 });

export const wei = (max) => fc.bigInt({ min: 0n, max });

export const markets = fc.record({ baseFee: fc.option(wei(1500n)), tip: wei(300n) });

export const feesUnderCap = fc
  .tuple(wei(POLICY.maxFeePerGas), wei(POLICY.maxFeePerGas))
  .map(([a, b]) => (a > b ? fees(a, b) : fees(b, a)));

const slotParts = fc.record({
  price: feesUnderCap,
  stop: fc.constantFrom(null, null, null, 'withdrawn', 'invalid'),
  notAfter: fc.constantFrom(null, null, NOW + 20_000),
  lastSend: fc.option(fc.record({ result: fc.constantFrom('accepted', ...SEND_RESULTS), at: fc.constant(NOW) })),
});

/** A wallet with unmined slots, and perhaps holes, on both sides of the account's nonce. */
export const views = fc
  .tuple(
    fc.array(fc.option(slotParts), { maxLength: 7 }),
    fc.record({
      headNumber: fc.integer({ min: 99, max: 103 }),
      market: markets,
      now: fc.integer({ min: NOW, max: NOW + 100_000 }),
      balance: fc.oneof(wei(400_000_000n), fc.constant(10n ** 18n)),
    }),
  )
  .map(([parts, chain]) => {
    const toSlot = ({ price, stop, notAfter, lastSend }, nonce) =>
      aSlot(nonce, { intent: anIntent(`intent-${nonce}`, { stop, notAfter }), attempts: [anAttempt(price)], lastSend });
    return aView(
      parts.flatMap((part, index) => (part ? toSlot(part, 4 + index) : [])),
      chain,
    );
  });
