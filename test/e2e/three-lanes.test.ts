import { expect, test } from 'vitest';
import { configFile, startHyperlaneChain } from '../support/chains.js';
import { OUTSIDER, TARGET } from '../support/interop-contracts.js';
import { createRig } from '../support/rig.js';
import { KEYS, startInteropChain } from './interop/support.js';

test('one process runs all three lanes, and a chain that hangs holds up only its own work', async () => {
  const [{ world, proxy, start }, mailbox, a, b, c] = await Promise.all([
    createRig(),
    startHyperlaneChain(10),
    ...[901, 902, 903].map((chainId) => startInteropChain(chainId)),
  ]);
  const chains = { mailbox: mailbox.entry, a: a.entry, b: b.entry, c: c.entry };
  const sponsored = ['b', 'c'].map((chain) => ({ chain, target: TARGET }));
  const CONFIG_FILE = await configFile({ chains, interop: { ...KEYS, sponsored } });
  // No call times out within the test, so whatever waited for a hanging one would never end.
  const { api } = await start({ CONFIG_FILE, RPC_TIMEOUT_MS: '600000' });

  const interop = (from, to) => async () => {
    const sent = await from.send(to.chainId);
    return () => to.isRelayed(sent);
  };
  /** Each begins some work, and returns how to ask whether it is done. */
  const lanes = {
    async cctp() {
      const burn = world.fabricate();
      await api.post(burn);
      return async () => (await api.job(burn)).status === 'confirmed';
    },
    async hyperlane() {
      const { id } = await mailbox.dispatch(20);
      return async () => (await api.request(`/hyperlane/messages/${id}`)).status === 200;
    },
    toThirdChain: interop(a, c),
    fromThirdChain: interop(c, b),
    interop: interop(a, b),
  };

  for (const [dying, ...held] of [
    [proxy, 'cctp'],
    [mailbox.proxy, 'hyperlane'],
    [c.proxy, 'toThirdChain', 'fromThirdChain'],
  ]) {
    const hang = dying.inject({ answer: 'hang' });
    const work = [];
    for (const [name, begin] of Object.entries(lanes))
      work.push({ isHeld: held.includes(name), isDone: await begin() });
    await hang.hit;

    for (const { isHeld, isDone } of work) if (!isHeld) await expect.poll(isDone).toBe(true);
    for (const { isHeld, isDone } of work) expect(await isDone()).toBe(!isHeld);
    hang.clear();
    for (const { isDone } of work) await expect.poll(isDone).toBe(true);
  }

  // A message whose tank is on the hanging chain does not hold up others between the same two chains.
  const paid = await a.send(902, '0x', OUTSIDER);
  await c.deposit(10n ** 18n);
  const hang = c.proxy.inject({ method: 'eth_call', answer: 'hang' });
  await c.authorize([paid.hash]);
  await hang.hit;
  await expect.poll(await lanes.interop()).toBe(true);
  expect(await b.isRelayed(paid)).toBe(false);
  hang.clear();
  await expect.poll(c.claimedHashes).toEqual([paid.hash]);
});
