import { expect, it } from 'vitest';
import { jobWaiting, transferWaiting } from '../../../src/domain/cctp/waiting-view.js';
import { aJob, aTransfer, HOUR, MINUTE, OTHER_CHAIN, OTHER_ROUTER, SERVING, T0 } from './builders.js';

const wait = (code) => ({ code, detail: 'why', since: T0 + 7 });
const bare = (code, expectedBy = null) => ({ code, detail: null, since: T0, expectedBy });
const shown = (code, expectedBy = null) => ({ ...wait(code), expectedBy });

it.each([
  ['a wallet', {}, bare('queue')],
  ['a block', { status: 'submitted', submittedAt: T0 }, bare('mining', T0 + 36_000)],
  ['lower fees', { status: 'submitted', submittedAt: T0, waitingFor: wait('fee_cap') }, shown('fee_cap')],
  ['its next try', { waitingFor: wait('retry'), dueAt: T0 + 50 }, shown('retry', T0 + 50)],
  ['Circle, with no date', { waitingFor: wait('transmitter_paused'), dueAt: T0 + 50 }, shown('transmitter_paused')],
  [
    'the end of its hold',
    { waitingFor: wait('xreserve_paused'), pausedSince: T0 },
    shown('xreserve_paused', T0 + 10 * MINUTE),
  ],
  ['its own router', { ...OTHER_ROUTER, waitingFor: wait('funds') }, bare('other_router')],
  ['its own route', { ...OTHER_ROUTER, route: 'gone' }, bare('route_removed')],
  ['nothing once confirmed', { ...OTHER_ROUTER, status: 'confirmed' }, null],
  ['nothing once failed', { status: 'failed' }, null],
])('a transfer waits for %s', (_name, transfer, expected) => {
  expect(transferWaiting(aTransfer(transfer), SERVING)).toEqual(expected);
});

it.each([
  ["Base's standard attestation", { speed: 'standard' }, bare('attestation', T0 + 19 * MINUTE)],
  ['a fast one', { speed: 'fast' }, bare('attestation', T0 + 20_000)],
  ['one whose speed is not known yet', {}, bare('attestation', T0 + 20_000)],
  [
    'one that has taken too long to be fast',
    { speed: 'fast', pollingSince: T0 - 2 * MINUTE, pollWait: wait('attestation') },
    shown('attestation', T0 + 17 * MINUTE),
  ],
  [
    "Linea's",
    { sourceDomain: 11, speed: 'standard', pollWait: wait('attestation') },
    shown('attestation', T0 + 32 * HOUR),
  ],
  ["Stellar's, whose time is not known", { sourceDomain: 27, speed: 'standard' }, bare('attestation')],
  ['Iris to find the burn', { pollWait: wait('burn_not_found') }, shown('burn_not_found')],
  ['its own chain', OTHER_CHAIN, bare('other_router')],
  ['nothing once rejected', { incomplete: false }, null],
])('a job with no transfers waits for %s', (_name, job, expected) => {
  expect(jobWaiting(aJob(job), [], SERVING, null, T0)).toEqual(expected);
});

it("shows Iris's cool-down only on a job that needs Iris, and otherwise its least advanced transfer", () => {
  const blocked = { since: T0, until: T0 + 5 * MINUTE };
  const transfers = [aTransfer({ status: 'confirmed' }), aTransfer({ waitingFor: wait('funds') }, 2)];
  const cooling = { code: 'iris_unavailable', since: T0, expectedBy: T0 + 5 * MINUTE };
  expect(jobWaiting(aJob(), transfers, SERVING, blocked)).toMatchObject(cooling);
  expect(jobWaiting(aJob({ incomplete: false }), transfers, SERVING, blocked)).toEqual(shown('funds'));
});
