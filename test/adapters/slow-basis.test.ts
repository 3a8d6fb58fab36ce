import { expect, onTestFinished, test, vi } from 'vitest';
import { simulateIntent } from '../../src/application/sending/simulate-intent.js';
import { SourceBlockCheck } from '../../src/application/sending/source-block-check.js';

test('after a long outage, an intent goes on although the node of its basis stays slow', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const clock = { now: () => Date.now(), sleep: (ms) => new Promise((resolve) => setTimeout(resolve, ms)) };
  const context = {
    clock,
    sourceBlocks: new SourceBlockCheck(clock, () => clock.sleep(800).then(() => '0xaa')),
    chain: { estimate: async () => ({ ok: true, gas: 100_000n }), rollupFee: async () => 0n },
    policy: { intervalMs: 1000, maxTransactionGas: 10_000_000n },
  };
  let intent = {
    ...{ to: '0xc0', data: '0x01' },
    basis: { chainId: 901, blockNumber: 7, blockHash: '0xaa' },
    maxGas: null,
    retryAt: clock.now(),
    waitingFor: { code: 'node_unavailable', detail: null, since: clock.now() - 3_600_000 },
  };

  for (let tries = 0; tries < 3 && intent.retryAt !== null; tries++) {
    await vi.advanceTimersByTimeAsync(intent.retryAt - clock.now());
    const simulated = simulateIntent(context, { gasLimit: 30_000_000n }, '0x01', intent);
    await vi.advanceTimersByTimeAsync(500);
    ({ intent } = await simulated);
  }
  expect(intent.retryAt).toBeNull();
});
