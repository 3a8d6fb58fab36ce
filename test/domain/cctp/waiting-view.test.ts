import { expect, it } from 'vitest';
import { jobWaiting, transferWaiting } from '../../../src/domain/cctp/waiting-view.js';
import { aJob, aTransfer, DEPLOYMENT, HOUR, MINUTE, OTHER_CHAIN, OTHER_ROUTER, T0 } from './builders.js';

const context = { deployment: DEPLOYMENT, fallbackHoldMs: 10 * MINUTE, irisBlocked: null };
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
  ['nothing once confirmed', { ...OTHER_ROUTER, status: 'confirmed' }, null],
  ['nothing once failed', { status: 'failed' }, null],
])('a transfer waits for %s', (_name, transfer, expected) => {
  expect(transferWaiting(aTransfer(transfer), context)).toEqual(expected);
});

it.each([
  ["Base's attestation", {}, bare('attestation', T0 + 19 * MINUTE)],
  ["Linea's", { sourceDomain: 11, pollWait: wait('attestation') }, shown('attestation', T0 + 32 * HOUR)],
  ["Stellar's, whose time is not known", { sourceDomain: 27 }, bare('attestation')],
  ['Iris to find the burn', { pollWait: wait('burn_not_found') }, shown('burn_not_found')],
  ['its own chain', OTHER_CHAIN, bare('other_router')],
  ['nothing once rejected', { incomplete: false }, null],
])('a job with no transfers waits for %s', (_name, job, expected) => {
  expect(jobWaiting(aJob(job), [], context)).toEqual(expected);
});

it("shows Iris's cool-down only on a job that needs Iris, and otherwise its least advanced transfer", () => {
  const blocked = { ...context, irisBlocked: { since: T0, until: T0 + 5 * MINUTE } };
  const transfers = [aTransfer({ status: 'confirmed' }), aTransfer({ waitingFor: wait('funds') }, 2)];
  const cooling = { code: 'iris_unavailable', since: T0, expectedBy: T0 + 5 * MINUTE };
  expect(jobWaiting(aJob(), transfers, blocked)).toMatchObject(cooling);
  expect(jobWaiting(aJob({ incomplete: false }), transfers, blocked)).toEqual(shown('funds'));
});
