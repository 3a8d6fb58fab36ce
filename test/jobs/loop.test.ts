import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { Loop } from '../../src/interfaces/jobs/loop.js';

const INTERVAL = 1000;
const LEASE = { name: 'work', handoverMs: 7 };

const advance = (ms) => vi.advanceTimersByTimeAsync(ms);
const taking = (ms) => () => new Promise((resolve) => setTimeout(resolve, ms, null));
const failing = (message) => () => Promise.reject(new Error(message));

/** `starts` holds the time of each pass. */
function startLoop(pass = async () => null, { lease, drain } = {}) {
  const origin = performance.now();
  const starts = [];
  const run = () => {
    starts.push(performance.now() - origin);
    return pass();
  };
  const leases = { hold: vi.fn(async () => true), release: vi.fn(async () => {}) };
  const errors = [];
  const spec = { name: 'work', title: 'Worker', intervalMs: INTERVAL, lease, work: { run, drain } };
  const passes = [];
  const loop = new Loop(spec, leases, { error: (_fields, line) => errors.push(line) }, (seconds) =>
    passes.push(seconds),
  );
  return { loop, starts, leases, errors, passes };
}

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

describe('when passes run', () => {
  test('a whole interval after the last one ended', async () => {
    const { starts, passes } = startLoop(taking(300));
    await advance(4000);
    expect(starts).toEqual([1000, 2300, 3600]);
    expect(passes).toEqual([0.3, 0.3, 0.3]);
  });

  test('at once on a wake-up', async () => {
    const { loop, starts } = startLoop();
    await advance(200);
    loop.wake();
    await advance(1100);
    expect(starts).toEqual([200, 1200]);
  });

  test('once more, after a short rest, for any number of wake-ups during a pass', async () => {
    const { loop, starts } = startLoop(taking(300));
    for (let wakeUps = 0; wakeUps < 5; wakeUps++) loop.wake();
    await advance(1000);
    expect(starts).toEqual([0, 350]);
  });

  test('never two at a time, however long one takes', async () => {
    const { starts } = startLoop(taking(5500));
    await advance(7000);
    expect(starts).toEqual([1000, 6550]);
  });

  test('sooner when a pass asks for it, and never later than the interval', async () => {
    const asks = [100, 5000];
    const { starts } = startLoop(async () => asks.shift() ?? null);
    await advance(3500);
    expect(starts).toEqual([1000, 1100, 2100, 3100]);
  });
});

describe('a failing pass', () => {
  test('is tried again after a pause that grows to a ceiling, which wake-ups do not shorten', async () => {
    const { loop, starts } = startLoop(failing('down'));
    for (let elapsed = 0; elapsed < 300_000; elapsed += 250) {
      loop.wake();
      await advance(250);
    }
    const pauses = starts.slice(1).map((start, index) => start - starts[index]);
    expect(pauses).toEqual(pauses.toSorted((a, b) => a - b));
    expect([pauses[0], pauses.at(-1)]).toEqual([INTERVAL, 15_000]);
  });

  test('is logged once for each cause, and again after a recovery', async () => {
    const passes = [failing('down'), failing('down'), failing('slow'), async () => null, failing('slow')];
    const { errors } = startLoop(() => passes.shift()());
    await advance(5000);
    expect(errors).toEqual(['Worker error: down', 'Worker error: slow', 'Worker error: slow']);
  });

  test('hands its lease over, since the fault may be that of one replica', async () => {
    const { leases } = startLoop(failing('down'), { lease: LEASE });
    await advance(INTERVAL);
    expect(leases.release.mock.calls).toEqual([['work', 7]]);
  });
});

describe('a lease', () => {
  test('stops passes while another replica has it, or the database is down', async () => {
    const { starts, leases, errors } = startLoop(undefined, { lease: LEASE });
    leases.hold.mockResolvedValueOnce(false).mockImplementationOnce(failing('no database'));
    leases.release.mockImplementation(failing('no database'));
    await advance(3000);
    expect(starts).toEqual([3000]);
    expect(errors).toEqual(['Worker error: no database']);
  });
});

describe('stopping', () => {
  test('lets the pass end, drains, hands the lease over, and leaves no timer', async () => {
    const drain = vi.fn(taking(100));
    const { loop, starts, leases } = startLoop(taking(300), { lease: LEASE, drain });
    loop.wake();
    loop.wake();
    const stopped = loop.stop();
    await advance(299);
    expect(drain).not.toHaveBeenCalled();
    await advance(100);
    expect(leases.release).not.toHaveBeenCalled();
    await advance(1);
    await stopped;
    expect(leases.release).toHaveBeenCalledOnce();

    loop.wake();
    expect(vi.getTimerCount()).toBe(0);
    expect(starts).toEqual([0]);
  });

  test('still hands the lease over when the drain fails', async () => {
    const { loop, leases, errors } = startLoop(undefined, { lease: LEASE, drain: failing('stuck') });
    await loop.stop();
    expect(errors).toEqual(['Worker error: stuck']);
    expect(leases.release).toHaveBeenCalledOnce();
  });
});
