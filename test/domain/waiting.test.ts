import { expect, it } from 'vitest';
import { backoff, waitFor } from '../../src/domain/waiting.js';

it('keeps the age of a wait for as long as its cause is the same', () => {
  const first = waitFor(null, 'funds', 'a', 10);
  expect(waitFor(first, 'funds', 'b', 20)).toEqual({ code: 'funds', detail: 'b', since: 10 });
  expect(waitFor(first, 'fee_cap', null, 20)).toEqual({ code: 'fee_cap', detail: null, since: 20 });
});

it.each([
  ['starts at the interval', 0, 2000, 2000],
  ['survives a clock that went back', -5000, 2000, 2000],
  ['grows with the time waited', 100_000, 2000, 10_000],
  ['stops at a minute', 86_400_000, 2000, 60_000],
  ['is never under the interval', 86_400_000, 120_000, 120_000],
])('backoff %s', (_name, waitedMs, intervalMs, expected) => {
  expect(backoff(waitedMs, intervalMs)).toBe(expected);
});
