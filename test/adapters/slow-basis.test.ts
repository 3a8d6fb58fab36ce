import { expect, onTestFinished, test, vi } from 'vitest';
import { Bases } from '../../src/application/sending/bases.js';
import { simulateIntent } from '../../src/application/sending/simulate-intent.js';

test('after a long outage, an intent goes on although the node of its basis stays slow', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const clock = { now: () => Date.now(), sleep: (ms) => new Promise((resolve) => setTimeout(resolve, ms)) };
  const context = {
    clock,
    bases: new Bases(clock, () => clock.sleep(800).then(() => '0xaa')),
    chain: { estimate: async () => ({ ok: true, gas: 100_000n }) },
    policy: { intervalMs: 1000, maxTransactionGas: 10_000_000n },
  };
  let intent = {
    basis: { chainId: 901, blockNumber: 7, blockHash: '0xaa' },
    maxGas: null,
    retryAt: clock.now(),
    waitingFor: { code: 'node_unavailable', detail: null, since: clock.now() - 3_600_000 },
  };

  for (let tries = 0; tries < 3 && intent.retryAt !== null; tries++) {
    await vi.advanceTimersByTimeAsync(intent.retryAt - clock.now());
    const simulated = simulateIntent(context, { gasLimit: 30_000_000n }, '0x01', intent);
    await vi.advanceTimersByTimeAsync(500);
    intent = await simulated;
  }
  expect(intent.retryAt).toBeNull();
});
