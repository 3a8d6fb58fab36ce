import { describe, expect, test } from 'vitest';
import { createRig } from '../../support/rig.js';
import { keysOf, postBurns } from './support.js';

async function relayUnder(plan, burns, env = {}) {
  const rig = await createRig({ ethereum: { blockTime: 1 } });
  const wallets = rig.world.relayers.slice(0, 4);
  rig.proxy.setPlan(plan);
  const { api } = await rig.start({ RELAYER_PRIVATE_KEY: keysOf(wallets), MAX_RETRIES: '1', ...env });
  const posted = await postBurns({ ...rig, api }, burns);
  await expect.poll(() => api.counts(), { timeout: 90_000 }).toMatchObject({ confirmed: burns });
  await rig.expectRelayedOnce(posted, wallets);
  return rig.proxy;
}

describe('a rate limit', () => {
  test('of 25 calls a second, on a distant endpoint, is learned and lets every burn through', async () => {
    const proxy = await relayUnder({ callsPerSecond: 25, latencyMs: 125 }, 64);
    expect(proxy.overLimit).toBeLessThan(proxy.count() / 4);
    expect(proxy.count('eth_estimateGas')).toBeLessThan(80);
  });

  test.each([
    ['words that we do not know', { error: { code: -32099, message: 'please try again later (ref 81f2c4)' } }],
    ['HTTP 503', { http: { status: 503 } }],
  ])('is learned from %s', async (_name, refusal) => {
    // Many calls are refused before the limit is learned, so the run must be long enough to outweigh its start.
    const proxy = await relayUnder({ callsPerSecond: 40, refusal }, 96);
    expect(proxy.overLimit).toBeGreaterThan(0);
    expect(proxy.overLimit).toBeLessThan(proxy.count() / 2);
  });

  test('that is configured is never passed', async () => {
    // The node allows a few more, for requests that a busy machine delivers late.
    const proxy = await relayUnder({ callsPerSecond: 48 }, 16, { RPC_RATE_LIMIT_PER_SECOND: '40' });
    expect(proxy.overLimit).toBe(0);
  });
});
