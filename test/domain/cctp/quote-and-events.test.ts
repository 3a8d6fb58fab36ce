import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { eventBetween } from '../../../src/domain/cctp/job-event.js';
import { quoteFor, RATE_PER_BASIS_POINT } from '../../../src/domain/cctp/quote.js';
import { nextDeliveryAt } from '../../../src/domain/webhook-schedule.js';
import { aJob, check, T0 } from './builders.js';

const HOUR = 3_600_000;
const MESSENGER = `0x${'28'.repeat(20)}`;

function quote(request = {}, terms = {}) {
  return quoteFor(
    { sourceDomain: 6, amount: 1_000_000n, remoteDomain: 10001, speed: 'fast', ...request },
    {
      deployment: { chainId: 1, router: `0x${'ab'.repeat(20)}`, tokenMessenger: MESSENGER },
      variant: 'relay-fee',
      rates: { fast: 1.3 * RATE_PER_BASIS_POINT, standard: 0 },
      ...{ relayFee: 500n, minAmount: 0n, obstacle: null, ...terms },
    },
  );
}

describe('a quote', () => {
  it.each([
    [{}, {}, { cctpFee: 130n, relayFee: 500n, amountReceived: 999_370n, expectedSeconds: 44, refusal: null }],
    [{ amount: 1_000_001n }, {}, { cctpFee: 131n }],
    [{ speed: 'standard' }, {}, { cctpFee: 0n, expectedSeconds: 19 * 60 + 24 }],
    [{ sourceDomain: 1 }, {}, { expectedSeconds: 34 }],
    [{ sourceDomain: 37, speed: 'standard' }, {}, { expectedSeconds: null, sourceTokenMessenger: MESSENGER }],
    [{ sourceDomain: 5 }, {}, { sourceTokenMessenger: null }],
    [{ sourceDomain: 28 }, {}, { sourceTokenMessenger: '0x98706a006bc632df31cadfcbd43f38887ce2ca5c' }],
    [{}, { variant: 'forwarded' }, { relayFee: 0n, amountReceived: 999_870n }],
    [{ amount: 501n }, { obstacle: 'funds' }, { amountReceived: 0n, refusal: 'fees_exceed_amount' }],
    [{}, { obstacle: 'funds' }, { refusal: 'funds' }],
    [{}, { minAmount: 1_000_000n }, { refusal: null }],
    [{}, { minAmount: 1_000_001n }, { refusal: 'below_minimum' }],
  ])('follows its terms: case %#', (request, terms, expected) => {
    expect(quote(request, terms)).toMatchObject(expected);
  });

  it("covers Circle's exact fee, by less than one unit", () => {
    check(
      fc.property(fc.bigInt(1n, 2n ** 200n), fc.integer({ min: 0, max: 100_000 }), (amount, hundredths) => {
        const { cctpFee } = quote({ amount }, { rates: { fast: (hundredths * RATE_PER_BASIS_POINT) / 100 } });
        const excess = cctpFee * 1_000_000n - amount * BigInt(hundredths);
        return excess >= 0n && excess < 1_000_000n;
      }),
    );
  });
});

describe("a job's event", () => {
  const confirmed = { status: 'confirmed', outcome: 'forwarded', ethTxHash: '0x01' };
  it.each([
    [{ status: 'polling' }, { status: 'polling', polls: 9 }, undefined],
    [{ status: 'pending' }, { status: 'polling' }, 'relay.polling'],
    [{ status: 'submitted', ethTxHash: '0x01' }, { status: 'submitted', ethTxHash: '0x02' }, 'relay.submitted'],
    [{ status: 'failed' }, confirmed, 'relay.confirmed'],
    [{ status: 'confirmed' }, confirmed, 'relay.confirmed'],
    [confirmed, { status: 'submitted', ethTxHash: '0x01' }, 'relay.reorged'],
    [confirmed, { ...confirmed, ethTxHash: '0x02' }, 'relay.reorged'],
  ])('from %j to %j is %s', (before, after, type) => {
    const event = eventBetween(aJob({ ...before, sequence: 4 }), aJob(after), T0);
    expect(event && [event.type, event.sequence]).toEqual(type ? [type, 5] : null);
  });
});

describe('a failed webhook', () => {
  it.each([
    ['waits an interval at first', 0, null, 2000],
    ['waits longer with age', 400_000, null, 150_000],
    ['waits as long as it is asked', 0, 90_000, 90_000],
    ['never waits over an hour', 24 * HOUR, Infinity, HOUR],
    ['is given up after seven days', 7 * 24 * HOUR, null, null],
  ])('%s', (_name, age, retryAfterMs, delay) => {
    const next = nextDeliveryAt({ createdAt: T0 - age, now: T0, retryAfterMs, jitter: 0.5 }, 2000);
    expect(next && next - T0).toBe(delay);
  });
});
