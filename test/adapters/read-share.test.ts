import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ReadShare } from '../../src/application/read-share.js';
import { ReplyMemory } from '../../src/interfaces/graphql/reply-size.js';

function onFakeTime() {
  vi.useFakeTimers({ now: 0 });
  onTestFinished(() => vi.useRealTimers());
  const sleep = (ms) => (ms > 0 ? new Promise((resolve) => setTimeout(resolve, ms)) : Promise.resolve());
  const share = new ReadShare({ now: () => Date.now(), sleep });
  const startedAt = {};
  const step = (address, ms) => () => ((startedAt[address] ??= []).push(Date.now()), sleep(ms));
  /** A request with one step for each of `lengths`. Resolves to the error's message, if there is one. */
  const ask = (address, ...lengths) =>
    share
      .run(address, (pace) => Promise.all(lengths.map((ms) => pace(step(address, ms)))))
      .then(
        () => 'served',
        ({ message }) => message,
      );
  const ended = async (promise) => (await vi.runAllTimersAsync(), promise);
  return { ask, ended, startedAt };
}

test('the first steps of an address run back to back, and then each is followed by four times its length', async () => {
  const { ask, ended, startedAt } = onFakeTime();
  await ended(ask('wide', ...Array(9).fill(100)));
  expect(startedAt.wide).toEqual([0, 100, 200, 300, 400, 500, 1000, 1500, 2000]);
});

test.for([1, 5])('%i addresses that never stop use a fifth of the time between them', async (count) => {
  const { ask, ended, startedAt } = onFakeTime();
  await ended(Promise.all(Array.from({ length: count }, (_, n) => ask(`wide ${n}`, ...Array(250).fill(100)))));
  const starts = Object.values(startedAt).flat();
  expect(starts.filter((at) => at >= 10_000 && at < 110_000)).toHaveLength(200);
});

test('an address that would rest for over 5 s is refused, while another is served at once', async () => {
  const { ask, ended, startedAt } = onFakeTime();
  await ended(ask('at the limit', 1750));
  expect(await ended(ask('at the limit', 1))).toBe('served');

  await vi.advanceTimersByTimeAsync(60_000);
  await ended(ask('over', 1751));
  expect(await ask('over', 1)).toContain('has used its share of query time');
  const now = Date.now();
  await ended(ask('light', 1));
  expect(startedAt.light).toEqual([now]);
});

test('no query shuts its address out for over 30 s', async () => {
  const { ask, ended } = onFakeTime();
  await ended(ask('stuck', 600_000));
  await vi.advanceTimersByTimeAsync(23_000);
  expect(await ended(ask('stuck', 1))).toBe('served');
});

test('50 requests of one address wait, and the next is refused', async () => {
  const { ask, ended } = onFakeTime();
  const results = await ended(Promise.all(Array.from({ length: 52 }, () => ask('busy', 1))));
  expect(results).toEqual([...Array(51).fill('served'), 'Too many queries are waiting: try again']);
});

test.for([
  [4999, false],
  [5001, true],
])('a request behind one of %i ms is refused its turn: %s', async ([ms, isRefused]) => {
  const { ask, ended } = onFakeTime();
  const [, second] = await ended(Promise.all([ask('slow', ms), ask('slow', 1)]));
  expect(second.includes('Too many queries are waiting')).toBe(isRefused);
});

test('200 large reads wait, and the next is refused at once', async () => {
  const { largeReads } = new ReplyMemory();
  const results = await Promise.allSettled(Array.from({ length: 202 }, () => largeReads.take(async () => undefined)));
  expect(results.map(({ status }) => status)).toEqual([...Array(201).fill('fulfilled'), 'rejected']);
});

test('a large read that cannot begin is refused, after no less than 2 s', async () => {
  const { largeReads } = new ReplyMemory();
  void largeReads.take(() => new Promise(() => undefined));
  const refused = largeReads.take(async () => 'served').catch(({ message }) => message);
  // Timers fire in the order of their deadlines, however slow the machine is.
  const after = (ms) => sleep(ms, `${ms} ms`);
  const [early, late] = [after(1900), after(2100)];
  expect(await Promise.race([refused, early])).toBe('1900 ms');
  expect(await Promise.race([refused, late])).toBe('Too many queries are waiting: try again');
});
