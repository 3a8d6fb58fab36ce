import fc from 'fast-check';
import { expect, it } from 'vitest';
import { BlockCadence } from '../../../src/domain/chain/block-cadence.js';

const POLL_MS = 200;

/** Follows a chain whose blocks arrive after these gaps, and gives the polls for each block and how late each was seen. */
function follow(gaps) {
  let at = 0;
  const arrivals = gaps.map((gap) => (at += gap));
  const cadence = new BlockCadence(POLL_MS);
  const lateness = [];
  let polls = 0;
  for (let now = 0; lateness.length < arrivals.length; now += cadence.quietMs(now) || POLL_MS) {
    while (arrivals[lateness.length] <= now) lateness.push(now - arrivals[lateness.length]);
    cadence.note(lateness.length, now);
    polls += 1;
  }
  return { pollsPerBlock: polls / gaps.length, lateness: lateness.sort((a, b) => a - b) };
}

it.each([1000, 2000, 2010, 1990, 3000])('sees blocks %i ms apart promptly, with under three polls each', (periodMs) => {
  const { pollsPerBlock, lateness } = follow(Array(500).fill(periodMs));
  expect(pollsPerBlock).toBeLessThan(2.7);
  expect(lateness.at(-1)).toBeLessThanOrEqual(POLL_MS);
});

it("saves most of Ethereum's polls, although its blocks arrive up to three seconds into their slots", () => {
  const offsets = fc.sample(fc.noBias(fc.nat(3000)), { seed: 1, numRuns: 501 });
  const { pollsPerBlock, lateness } = follow(offsets.slice(1).map((offset, slot) => 12_000 + offset - offsets[slot]));
  expect(pollsPerBlock).toBeLessThan(15);
  expect(lateness[450]).toBeLessThanOrEqual(1.25 * POLL_MS);
});

it('polls a chain whose blocks come at any time as often as ever', () => {
  const { lateness } = follow(fc.sample(fc.noBias(fc.nat(6000)), { seed: 1, numRuns: 500 }));
  expect(lateness[495]).toBeLessThanOrEqual(POLL_MS);
});
