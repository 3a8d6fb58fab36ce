import { describe, expect, test } from 'vitest';
import { createRig } from '../../support/rig.js';
import { afterPasses, anotherEndpoint, expectAllDelivered, postBurns, SEND } from './support.js';

async function startWithTwoEndpoints(spoilFirst?) {
  const rig = await createRig();
  const [first, second] = [await anotherEndpoint(rig.proxy.url), await anotherEndpoint(rig.proxy.url)];
  spoilFirst?.(first);
  const env = { ETHEREUM_RPC_URL: `${first.url},${second.url}`, RPC_TIMEOUT_MS: '1000', MAX_RETRIES: '1' };
  const running = { ...rig, ...(await rig.start(env)) };
  const burns = [];

  async function relay() {
    burns.push(...(await postBurns(running, 1)));
    await expectAllDelivered(running, burns);
  }

  /** The sender's reads come back to it while the second is still well, and it can then carry a relay alone. */
  async function expectFirstToReturn() {
    await afterPasses(first, 5);
    await second.down();
    await relay();
  }
  return { world: rig.world, first, second, relay, expectFirstToReturn };
}

describe('two RPC endpoints', () => {
  test('uses the second while the first hangs, and the first again when it is well', async () => {
    const { first, second, relay, expectFirstToReturn } = await startWithTwoEndpoints();
    await relay();
    const hang = first.inject({ answer: 'hang' });
    await relay();
    expect(second.count('eth_estimateGas')).toBeGreaterThan(0);
    hang.clear();
    await expectFirstToReturn();
  });

  test('uses the second while the first lags, and the first again when it has caught up', async () => {
    const { world, first, relay, expectFirstToReturn } = await startWithTwoEndpoints();
    await relay();
    first.setView({ frozenAt: await world.ethereum.blockNumber() });
    await world.ethereum.mine(20);
    await relay();
    first.setView({});
    await expectFirstToReturn();
  });

  test('asks nothing of a first endpoint on another chain, and uses it once it is on ours', async () => {
    const { first, relay, expectFirstToReturn } = await startWithTwoEndpoints((first) => first.setView({ chainId: 5 }));
    await relay();
    expect(Object.keys(first.counts)).toEqual(['eth_chainId']);
    first.setView({});
    await expectFirstToReturn();
    expect(first.count(SEND)).toBeGreaterThan(0);
  });
});
