import { describe, expect, test } from 'vitest';
import { ApiError, waitForRelay, WaitTimeoutError, Xrelay } from '../../sdk/src/index.js';
import { serve } from './support.js';

const BURN = { sourceDomain: 6, txHash: '0xab' };
const QUICK = { intervalMs: 1 };

const reply =
  (status, body, headers = {}) =>
  (response) =>
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
const hang = () => undefined;

/** The two replies of one poll. */
const state = (status, transfer = {}) => [
  reply(200, { status }),
  reply(200, { waitingFor: null, transfers: [{ status, finalized: false, ...transfer }] }),
];

/** A service that gives these replies in turn, and then none. */
async function scripted(replies, options = {}) {
  const requests = [];
  const url = await serve((request, response) => {
    requests.push({ line: `${request.method} ${request.url}`, at: performance.now() });
    (replies.shift() ?? hang)(response);
  });
  return { xrelay: new Xrelay(`${url}/`, options), requests };
}

describe('waitForRelay', () => {
  test('posts a burn that the service lacks, and reports each change once', async () => {
    const missing = reply(404, { error: 'Job not found' });
    const posting = [missing, reply(503, { error: 'Too many open jobs' }), missing, reply(201, {})];
    const states = ['polling', 'polling', 'submitted', 'confirmed'].flatMap((status) => state(status));
    const { xrelay, requests } = await scripted([...posting, ...states]);
    const seen = [];
    await waitForRelay(xrelay, BURN, { ...QUICK, onUpdate: ({ status }) => seen.push(status) });
    expect(seen).toEqual(['polling', 'submitted', 'confirmed']);
    expect(requests.slice(2, 6).map(({ line }) => line)).toEqual([
      'GET /relay/0xab?sourceDomain=6',
      'POST /relay',
      'GET /relay/0xab?sourceDomain=6',
      'GET /relay/0xab/transfers?sourceDomain=6',
    ]);
  });

  test('goes on through a reorg to finality', async () => {
    const states = [state('confirmed'), state('submitted'), state('confirmed', { finalized: true })];
    const { xrelay } = await scripted(states.flat());
    const { transfers } = await waitForRelay(xrelay, BURN, { ...QUICK, until: 'finalized' });
    expect(transfers).toMatchObject([{ finalized: true }]);
  });

  test('resolves with a failed job, even one that was undone between its two reads', async () => {
    const { xrelay } = await scripted([...state('confirmed', { status: 'submitted' }), ...state('failed')]);
    expect(await waitForRelay(xrelay, BURN, QUICK)).toMatchObject({ status: 'failed' });
  });

  test('survives 429, 5xx and broken connections, and respects Retry-After', async () => {
    const { xrelay, requests } = await scripted([
      reply(429, { error: 'Too many requests' }, { 'retry-after': '1' }),
      (response) => response.writeHead(502).end('<html>Bad gateway'),
      (response) => response.destroy(),
      (response) =>
        response.writeHead(200, { 'content-type': 'application/json' }).write('{', () => response.destroy()),
      ...state('confirmed'),
    ]);
    const failures = [];
    await waitForRelay(xrelay, BURN, { ...QUICK, onRetry: ({ status }) => failures.push(status) });
    expect(failures).toEqual([429, 502, null, null]);
    expect(requests[1].at - requests[0].at).toBeGreaterThan(990);
  });

  test('gives up on a request that hangs, and says why when its own time is up', async () => {
    const { xrelay } = await scripted([], { requestTimeoutMs: 20 });
    const error = await waitForRelay(xrelay, BURN, { ...QUICK, timeoutMs: 500 }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(WaitTimeoutError);
    expect(error).toMatchObject({ last: null, cause: { message: 'xrelay did not answer within 20 ms' } });
  });

  test('stops with the reason of its signal: before, during and between requests', async () => {
    const reason = new Error('Closed');
    const [during, between] = [new AbortController(), new AbortController()];
    const { xrelay } = await scripted([() => during.abort(reason), ...state('polling')]);
    const onUpdate = () => setTimeout(() => between.abort(reason));
    for (const signal of [AbortSignal.abort(reason), during.signal, between.signal]) {
      await expect(waitForRelay(xrelay, BURN, { signal, onUpdate, intervalMs: 600_000 })).rejects.toBe(reason);
    }
  });

  test.each([
    [400, 'Invalid sourceDomain', reply(400, { error: 'Invalid sourceDomain' })],
    [200, 'is not xrelay', (response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<html>')],
  ])('does not retry a %i: %s', async (status, message, answer) => {
    const { xrelay } = await scripted([answer]);
    const error = await waitForRelay(xrelay, BURN, QUICK).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(ApiError);
    expect(error).toMatchObject({ status, message: expect.stringContaining(message) });
  });
});

test('reads a Retry-After that is a date', async () => {
  const date = new Date(Date.now() + 3_600_000).toUTCString();
  const { xrelay } = await scripted([reply(503, { error: 'Later' }, { 'retry-after': date })]);
  const { retryAfterMs } = await xrelay.job(BURN).catch((thrown) => thrown);
  expect(retryAfterMs / 3_600_000).toBeCloseTo(1, 1);
});

test('refuses a URL with no scheme at once', () => {
  expect(() => new Xrelay('localhost:3000')).toThrow(/http\(s\) URL/);
});
