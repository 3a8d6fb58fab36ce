import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Pacer } from '../../src/infrastructure/evm/pacer.js';

beforeEach(() => void vi.useFakeTimers({ loopLimit: 1_000_000 }));
afterEach(() => void vi.useRealTimers());

function pacerAt(limit = Infinity) {
  const pacer = new Pacer(() => Date.now());
  pacer.limit(limit);
  return pacer;
}

/** Keeps `workers` calls going for a while against a provider that is 125 ms away, and counts its answers. */
async function drive(pacer, limitAt, seconds, workers = 64) {
  const [startedAt, answered] = [Date.now(), []];
  let refused = 0;
  const work = async () => {
    while (Date.now() - startedAt < seconds * 1000) {
      const ticket = await pacer.take('call', 1, 'relay');
      const isTaken = answered.filter((at) => Date.now() - at < 1000).length < limitAt((Date.now() - startedAt) / 1000);
      if (isTaken) answered.push(Date.now());
      await new Promise((resolve) => setTimeout(resolve, 125));
      pacer.ended(ticket);
      if (!isTaken) pacer.refused(ticket, (refused++, 1));
    }
  };
  const working = Promise.all(Array.from({ length: workers }, work));
  await vi.runAllTimersAsync();
  await working;
  const between = (from, to) =>
    answered.filter((at) => at - startedAt >= from * 1000 && at - startedAt < to * 1000).length;
  return { refused, between };
}

test.each([3, 25, 100])('learns a limit of %i calls a second, and then uses most of it', async (limit) => {
  // The first burst is refused before anything can be learned.
  const burst = Math.min(8 * limit, 256);
  const { refused, between } = await drive(pacerAt(), () => limit, 60, burst);
  expect(between(0, 60) / 60).toBeGreaterThan(0.75 * limit);
  expect(refused - burst).toBeLessThan(0.1 * between(0, 60));
});

test('finds out that a limit has been raised', async () => {
  const { between } = await drive(pacerAt(), (seconds) => (seconds < 20 ? 10 : 100), 70, 32);
  expect(between(60, 70) / 10).toBeGreaterThan(70);
});

test('is not slowed for long by refusals that are far apart', async () => {
  const pacer = pacerAt();
  for (let hour = 0; hour < 2; hour++) {
    await vi.advanceTimersByTimeAsync(3_600_000);
    await pacer.take('call', 1, 'relay');
    pacer.refused(await pacer.take('call', 1, 'relay'), 1);
  }
  await vi.advanceTimersByTimeAsync(5000);
  expect(pacer.rate).toBeGreaterThan(100);
});

test('never passes a configured limit', async () => {
  const { refused, between } = await drive(pacerAt(25), () => 25, 20);
  expect([refused, between(0, 20) > 20 * 22]).toEqual([0, true]);
});

test('serves sends first, then the tip, then history, and starves none', async () => {
  const pacer = pacerAt(10);
  const order = [];
  await pacer.take('call', 10, 'relay');
  for (const priority of ['history', 'tip', 'send']) {
    for (let call = 0; call < 20; call++) void pacer.take('call', 1, priority).then(() => order.push(priority));
  }
  await vi.runAllTimersAsync();
  expect(order.lastIndexOf('send')).toBeLessThan(order.indexOf('tip'));
  expect(order.lastIndexOf('tip')).toBeLessThan(order.lastIndexOf('history'));
  const whileSending = order.slice(0, order.lastIndexOf('send')).filter((priority) => priority === 'history');
  expect(whileSending.length).toBeGreaterThan(1);
  expect(whileSending.length).toBeLessThan(8);
});

test.each([
  ['quote', 50],
  ['relay', 300],
])('refuses a %s call at once when more than %i wait at 10 a second', async (priority, most) => {
  const pacer = pacerAt(10);
  await pacer.take('call', 10, 'relay');
  for (let call = 0; call <= most; call++) void pacer.take('call', 1, priority);
  await expect(pacer.take('call', 1, priority)).rejects.toThrow('rate limited');
  vi.clearAllTimers();
});

test('waits as long as it is asked to, up to a minute', () => {
  const pacer = pacerAt();
  pacer.pause(3_600_000);
  expect(pacer.delayMs('send')).toBe(60_000);
});
