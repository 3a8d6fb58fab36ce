import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { announce, isNotice } from '../../../src/domain/cctp/job-events.js';
import { refreshed } from '../../../src/domain/cctp/job.js';
import { quoteFor, RATE_PER_BASIS_POINT } from '../../../src/domain/cctp/quote.js';
import { nextDeliveryAt } from '../../../src/domain/webhook-schedule.js';
import { aJob, aTransfer, check, ROUTE, T0, word } from './builders.js';

const HOUR = 3_600_000;
const [ALICE, BOB] = [word(0xa), word(0xb)];
const listing = (senders, recipients) => ({ route: { allow: { senders, recipients } } });

function quote(request = {}, { route = {}, minAmount = 0n, delayMs = 0, ...terms } = {}) {
  return quoteFor(
    { sourceDomain: 6, amount: 1_000_000n, remoteDomain: 10001, speed: 'fast', ...request },
    {
      route: { ...ROUTE, ...route, policy: { ...ROUTE.policy, relayFee: 500n, minAmount, delayMs } },
      variant: 'relay-fee',
      rates: { fast: 1.3 * RATE_PER_BASIS_POINT, standard: 0 },
      ...{ obstacle: null, ...terms },
    },
  );
}

describe('a quote', () => {
  it.each([
    [{}, {}, { expectedCctpFee: 130n, cctpFee: 143n, amountReceived: 999_357n, expectedSeconds: 44, refusal: null }],
    [{ amount: 1_000_001n }, {}, { expectedCctpFee: 131n, cctpFee: 145n }],
    [{ speed: 'standard' }, { rates: { standard: RATE_PER_BASIS_POINT } }, { expectedCctpFee: 100n, cctpFee: 100n }],
    [{}, { fastAllowance: 1_000_000n }, { expectedSeconds: 44 }],
    [{}, { fastAllowance: 999_999n }, { expectedSeconds: 19 * 60 + 24, refusal: null }],
    [{}, { burnLimit: 999_999n }, { refusal: 'above_burn_limit' }],
    [{ amount: 10n ** 13n + 1n }, { burnLimit: null }, { refusal: 'above_burn_limit' }],
    [{}, { mintAllowance: 999_999n }, { refusal: 'mint_allowance' }],
    [{ speed: 'standard' }, {}, { cctpFee: 0n, expectedSeconds: 19 * 60 + 24 }],
    [{ sourceDomain: 1 }, {}, { expectedSeconds: 34 }],
    [{ sourceDomain: 37, speed: 'standard' }, {}, { expectedSeconds: null }],
    [{}, { route: { domain: 3 }, delayMs: 5000 }, { expectedSeconds: 35 }],
    [{}, { route: { from: [3] } }, { refusal: 'source_not_served' }],
    [{}, listing([ALICE], []), { refusal: null }],
    [{}, listing([], []), { refusal: 'not_allowed' }],
    [{}, { ...listing([], []), hasClients: true }, { refusal: null }],
    [{ sender: BOB, client: { name: 'shop', routes: null } }, listing([], []), { refusal: null }],
    [{ sender: BOB }, listing([ALICE], []), { refusal: 'not_allowed' }],
    [{ sender: BOB }, listing([ALICE], [ALICE]), { refusal: null }],
    [{ sender: BOB, recipient: BOB }, listing([ALICE], [ALICE]), { refusal: 'not_allowed' }],
    [{}, { variant: 'forwarded' }, { relayFee: 0n, amountReceived: 999_857n }],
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
        const { expectedCctpFee } = quote({ amount }, { rates: { fast: (hundredths * RATE_PER_BASIS_POINT) / 100 } });
        const excess = expectedCctpFee * 1_000_000n - amount * BigInt(hundredths);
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
    const { events } = announce(aJob({ ...before, sequence: 4 }), aJob(after), {
      transfers: [],
      mayBeReorg: true,
      now: T0,
    });
    expect(events.map((event) => [event.type, event.sequence])).toEqual(type ? [[type, 5]] : []);
  });

  const waits = (code) => ({ waitingFor: { code, detail: null, since: T0 } });
  const mined = { ...confirmed, ethBlockNumber: 1, confirmedAt: T0 };
  const final = { ...mined, finalized: true };
  it.each([
    ['finality is told once', [[mined], [final], [final]], ['finalized']],
    ['a hold is told once, although it is tried again', [[waits('budget')], [{}], [waits('budget')]], ['held']],
    ['another kind of hold is told too', [[waits('budget')], [waits('funds')]], ['held', 'held']],
    ['a wait that passes by itself is not told', [[waits('queue')], [waits('retry')]], []],
    [
      'finality waits for a transfer that is on its way',
      [
        [final, mined],
        [final, final],
      ],
      ['finalized'],
    ],
    [
      'finality does not wait for a held one',
      [
        [final, waits('budget')],
        [final, mined],
        [final, final],
      ],
      ['held', 'finalized', 'finalized'],
    ],
  ])('%s', (_name, steps, expected) => {
    let job = aJob({ incomplete: false, sequence: 0 });
    const types = steps.flatMap((rows) => {
      const transfers = rows.map((row, nonce) => aTransfer(row, nonce));
      const told = announce(job, refreshed(job, transfers, T0), { transfers, mayBeReorg: false, now: T0 });
      job = told.job;
      return told.events.map(({ type }) => type);
    });
    expect(types.filter(isNotice)).toEqual(expected.map((type) => `relay.${type}`));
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
