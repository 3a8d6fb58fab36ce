import { beforeEach, expect, it } from 'vitest';

/** `open()` gives `{ here, there, cut }`: two replicas' Wakeups, and a function that breaks their connections. */
export function wakeupsContract(open) {
  let here, there, cut, woken;

  beforeEach(async () => {
    ({ here, there, cut } = await open());
    woken = { here: [], there: [] };
    for (const loop of ['poll', 'submit', 'confirm']) {
      here.onWake(loop, () => woken.here.push(loop));
      there.onWake(loop, () => woken.there.push(loop));
    }
  });

  it('wakes the named loops here at once, and on the other replica, with no echo', async () => {
    for (const loop of ['poll', 'unknown', 'submit']) here.wake(loop);
    expect(woken.here).toEqual(['poll', 'submit']);
    await expect.poll(() => woken.there).toEqual(['poll', 'submit']);

    there.wake('confirm');
    await expect.poll(() => woken.here).toEqual(['poll', 'submit', 'confirm']);
  });

  it('coalesces a burst, and loses not its last', async () => {
    for (let count = 0; count < 1000; count++) here.wake('poll');
    here.wake('submit');
    await expect.poll(() => woken.there).toContain('submit');
    expect(woken.there.length).toBeLessThan(10);
  });

  it('works again after its connections are lost', async () => {
    await cut();
    await expect
      .poll(() => {
        here.wake('poll');
        return woken.there;
      })
      .toContain('poll');
  });
}
