import { beforeEach, expect, it } from 'vitest';

const LONG_MS = 600_000;

/** `open()` gives a function from a holder and a time to live to that replica's Leases, all on one empty storage. */
export function leasesContract(open) {
  let replica;
  beforeEach(async () => void (replica = await open()));

  it('gives a lease to one of many who ask at once, and each name apart', async () => {
    const replicas = [...'abcdef'].map((holder) => replica(holder, LONG_MS));
    const held = await Promise.all(replicas.map((leases) => leases.hold('poll')));
    expect(held.filter(Boolean)).toHaveLength(1);
    expect(await Promise.all(replicas.map((leases) => leases.hold('poll')))).toEqual(held);
    expect(await replicas[held.indexOf(false)].hold('submit')).toBe(true);
  });

  it('passes a lease on when its holder stops renewing it', async () => {
    const [frozen, next] = [replica('a', 200), replica('b', LONG_MS)];
    expect(await frozen.hold('poll')).toBe(true);
    await expect.poll(() => next.hold('poll')).toBe(true);
    expect(await frozen.hold('poll')).toBe(false);
  });

  it('lets a holder renew its own lease', async () => {
    await replica('a', LONG_MS).hold('poll');
    expect(await replica('a', LONG_MS).hold('poll')).toBe(true);
  });

  it.each([
    ['frees a released lease at once', 'a', 0, true],
    ['keeps a released lease from others during the handover', 'a', LONG_MS, false],
    ['ignores a release by another than the holder', 'c', 0, false],
  ])('%s', async (_name, releaser, handoverMs, taken) => {
    await replica('a', LONG_MS).hold('poll');
    await replica(releaser, LONG_MS).release('poll', handoverMs);
    expect(await replica('b', LONG_MS).hold('poll')).toBe(taken);
  });

  it('keeps a released lease from its last holder too', async () => {
    const leases = replica('a', LONG_MS);
    await leases.hold('poll');
    await leases.release('poll', LONG_MS);
    expect(await leases.hold('poll')).toBe(false);
  });
}
