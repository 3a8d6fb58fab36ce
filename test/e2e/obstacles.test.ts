import { parseEther, ZeroHash } from 'ethers';
import { describe, expect, test } from 'vitest';
import { ACCOUNTS, CONTRACTS, UNREGISTERED_REMOTE_DOMAIN } from '../../sandbox/addresses.js';
import { attesterPair } from '../../sandbox/attesters.js';
import { burnMessage, fast } from '../../sandbox/messages.js';
import { envOf, xrelay } from '../cli/run.js';
import { afterMore, createRig, startRig } from '../support/rig.js';
import { keysOf } from './sending/support.js';

describe('what stands in the way of a relay', () => {
  test('asks once to re-attest an expired burn, sits out the stale replies, and relays the new bytes', async () => {
    const { world, api, sent, expectRelayedOnce } = await startRig({ MAX_RETRIES: '1' });
    world.iris.staleReplies = 6;
    const burn = world.fabricate(fast(1));
    expect(await api.relay(burn)).toMatchObject({ outcome: 'forwarded', error: null });

    expect(world.iris.reattestations).toMatchObject([{ nonce: burn.nonce }]);
    expect(burn.entry.message).not.toBe(burn.message);
    expect((await sent())[0].data).toContain(burn.entry.message.slice(2));
    await expectRelayedOnce([burn]);
  });

  test('goes on polling for new bytes while the re-attestation route fails', async () => {
    const { world, api, expectRelayedOnce } = await startRig();
    world.iris.override = ({ method }) => (method === 'POST' ? { status: 500 } : undefined);
    const burn = world.fabricate(fast(1));
    await api.post(burn);
    await afterMore(2, () => world.iris.reattestations.length);
    burn.entry.message = burnMessage({ nonce: burn.nonce });
    await api.reaches(burn, 'confirmed');
    await expectRelayedOnce([burn]);
  });

  test('waits for new signatures although Iris calls the message finalized, while doctor names the keys', async () => {
    const rig = await startRig({ MAX_RETRIES: '1', ATTESTATION_TIMEOUT_MS: '200' });
    const { world, api, expectRelayedOnce } = rig;
    const trusted = world.iris.attesters;
    world.iris.attesters = attesterPair('retired');
    const burn = world.fabricate();
    await api.post(burn);
    await expect.poll(() => world.iris.reattestations).toHaveLength(1);
    const { stdout } = await xrelay(['doctor'], envOf(rig));
    expect(stdout).toMatch(new RegExp(`FAIL +Attesters: .* 0 of Iris's 2 keys.*${world.iris.attesters[0].address}`));
    await afterMore(5, () => world.iris.requests.length);
    await api.waitsFor(burn, 'reattestation');

    world.iris.attesters = trusted;
    await api.reaches(burn, 'confirmed');
    await expectRelayedOnce([burn]);
  });

  test('relays from the second wallet when USDC has blacklisted the first, which doctor names', async () => {
    const rig = await createRig({ router: 'relay-fee' });
    const { world } = rig;
    const [first, second] = world.relayers;
    await world.admin.blacklist(first.address);
    const env = { RELAY_FEE: '500', RELAYER_PRIVATE_KEY: keysOf([first, second]), MAX_RETRIES: '1' };
    const { api } = await rig.start(env);
    await world.admin.pauseTransmitter();
    const burns = Array.from({ length: 5 }, () => world.fabricate({ forward: { relayMaxFee: 500n } }));
    await api.post(burns[0]);
    await api.waitsFor(burns[0], 'transmitter_paused');
    await world.admin.pauseTransmitter(false);
    await Promise.all(burns.map((burn) => api.relay(burn)));

    await rig.expectRelayedOnce(burns, [second]);
    expect(await rig.sent()).toEqual([]);
    expect(await world.audit.usdcBalance(second.address)).toBe(2500n);
    const { stdout } = await xrelay(['doctor'], envOf(rig, env));
    expect(stdout).toContain(`Wallet ${first.address}: USDC has blacklisted it`);
    expect(stdout).not.toContain(`Wallet ${second.address}`);
  });

  test('does not fail a transfer on one wrong revert', async () => {
    const { world, api, proxy } = await startRig({ MAX_RETRIES: '1' });
    const error = { code: 3, message: 'execution reverted: invalid mintRecipient' };
    proxy.inject({ method: 'eth_estimateGas', times: 1, answer: { error } });
    expect(await api.relay(world.fabricate())).toMatchObject({ outcome: 'forwarded' });
  });

  test("waits out Circle's pauses and limits with their reasons, spending no retry", async () => {
    const { world, api, proxy, expectRelayedOnce } = await startRig({ MAX_RETRIES: '1' });
    const { admin } = world;
    const burns = [];
    for (const [code, block] of [
      ['transmitter_paused', (on) => admin.pauseTransmitter(on)],
      ['transmitter_paused', (on) => admin.pauseUsdc(on)],
      ['mint_allowance', (on) => admin.spendMinterAllowance(on)],
      ['mint_allowance', (on) => admin.removeMinter(on)],
      ['blacklisted', (on) => admin.blacklist(ACCOUNTS.fallbackRecipient, on)],
    ]) {
      await block(true);
      const burn = world.fabricate({ forward: { remoteDomain: UNREGISTERED_REMOTE_DOMAIN } });
      await api.post(burn);
      const { since } = await api.waitsFor(burn, code);
      await afterMore(5, () => proxy.count('eth_estimateGas'));
      expect(await api.progress(burn)).toMatchObject({
        waitingFor: { code, since },
        transfers: [{ status: 'attested', error: null }],
      });
      await block(false);
      await api.reaches(burn, 'confirmed');
      burns.push(burn);
    }
    await expectRelayedOnce(burns);
  });

  test('fails as "Nonce already used" when the mint is gone from the router', async () => {
    const { world, api, proxy } = await startRig();
    const drained = world.fabricate({ destinationCaller: ZeroHash });
    await world.outsider.callTransmitter(drained);
    // Another attested message with the used nonce takes the router's balance.
    await world.outsider.callRouter(world.fabricate({ sourceDomain: 3, nonce: drained.nonce }));
    await api.post(drained);
    expect(await api.reaches(drained, 'failed')).toMatchObject({ error: 'Nonce already used' });
    expect(proxy.transactions).toEqual([]);
  });

  test('holds for a paused xReserve, and forwards when the pause ends', async () => {
    const { world, api, expectRelayedOnce } = await startRig();
    const burns = [];
    for (const pause of [(on) => world.admin.pauseXReserve(on), (on) => world.admin.pauseDomain(on)]) {
      await pause(true);
      const [burn, forOperator] = [world.fabricate(), world.fabricate({ hookData: '0x' })];
      await api.post(burn);
      const { since, expectedBy } = await api.waitsFor(burn, 'xreserve_paused');
      expect(Date.parse(expectedBy) - Date.parse(since)).toBe(600_000);
      expect(await api.relay(forOperator)).toMatchObject({ outcome: 'operator_routed' });
      await pause(false);
      await api.reaches(burn, { status: 'confirmed', outcome: 'forwarded' });
      burns.push(burn, forOperator);
    }
    await expectRelayedOnce(burns);
  });

  test('falls back when the pause outlasts the hold', async () => {
    const { world, api } = await startRig({ FALLBACK_HOLD_MS: '1000' });
    await world.admin.pauseXReserve();
    const job = await api.relay(world.fabricate({ amount: 7n }));
    expect(job.outcome).toBe('fallback');
    expect(Date.parse(job.submittedAt) - Date.parse(job.attestedAt)).toBeGreaterThanOrEqual(1000);
    expect(await world.audit.usdcBalance(ACCOUNTS.fallbackRecipient)).toBe(7n);
  });

  test('takes back a transaction that a pause overtakes in the pool', async () => {
    const { world, api, proxy, expectRelayedOnce } = await startRig();
    await world.ethereum.setAutomine(false);
    const burn = world.fabricate();
    await api.post(burn);
    await api.reaches(burn, 'submitted');
    await world.admin.pauseXReserve();
    await expect
      .poll(() => proxy.transactions)
      .toContainEqual(expect.objectContaining({ data: '0x', verdict: 'accepted' }));
    await world.ethereum.mine();
    await api.waitsFor(burn, 'xreserve_paused');

    await world.ethereum.setAutomine(true);
    await world.admin.pauseXReserve(false);
    await api.reaches(burn, { status: 'confirmed', outcome: 'forwarded' });
    await expectRelayedOnce([burn]);
  });
});

describe('the spending policy', () => {
  test('spends nothing on 500 burns of dust, relays a large one, and releases the dust when the minimum goes', async () => {
    const { world, start, proxy, expectRelayedOnce } = await createRig();
    const { api, service } = await start({ MIN_AMOUNT: '1000000', IRIS_RATE_LIMIT_PER_SECOND: '10000' });
    const dust = Array.from({ length: 500 }, (_, index) => world.fabricate({ amount: index === 0 ? 999_999n : 1n }));
    for (let at = 0; at < 500; at += 50) await Promise.all(dust.slice(at, at + 50).map((burn) => api.post(burn)));
    const large = world.fabricate({ amount: 1_000_000n });
    await api.relay(large);
    await expect.poll(() => api.counts()).toMatchObject({ attested: 500, confirmed: 1 });
    await api.waitsFor(dust[499], 'below_minimum');
    expect(proxy.count('eth_estimateGas')).toBe(1);

    await service.stop();
    await (await start({ MIN_AMOUNT: '2' })).api.reaches(dust[0], 'confirmed');
    await expectRelayedOnce([large, dust[0]]);
  });

  test('holds a relay that needs too much gas', async () => {
    const { world, start, proxy, expectRelayedOnce } = await createRig();
    const { api, service } = await start({ MAX_GAS_PER_RELAY: '100000', MAX_RETRIES: '1' });
    const burn = world.fabricate();
    await api.post(burn);
    expect((await api.waitsFor(burn, 'gas_limit')).detail).toMatch(/^needs \d+ gas$/);
    await afterMore(5, () => proxy.count('eth_estimateGas'));
    expect(await api.job(burn)).toMatchObject({ status: 'attested', error: null });
    expect(proxy.transactions).toEqual([]);

    await service.stop();
    await (await start()).api.reaches(burn, 'confirmed');
    await expectRelayedOnce([burn]);
  });

  test('keeps two replicas inside one budget, and spends it on the largest transfers', async () => {
    const { world, start } = await createRig();
    const broke = await start({ DAILY_GAS_BUDGET_ETH: '0' });
    const burns = Array.from({ length: 30 }, (_, index) => world.fabricate({ amount: BigInt(index + 1) * 1_000_000n }));
    for (const burn of burns) await broke.api.post(burn);
    for (const burn of burns) await broke.api.waitsFor(burn, 'budget');
    await broke.service.stop();

    // With different keys each replica runs a sender of its own.
    const wallets = world.relayers.slice(0, 2);
    const [{ api }] = await Promise.all(
      wallets.map(({ privateKey }) => start({ DAILY_GAS_BUDGET_ETH: '0.003', RELAYER_PRIVATE_KEY: privateKey })),
    );
    await api.reaches(burns.at(-1), 'confirmed');
    await api.reaches(burns.at(-2), 'confirmed');
    await expect.poll(() => api.counts()).toMatchObject({ submitted: 0 });
    await api.waitsFor(burns[0], 'budget');

    const mined = (await Promise.all(wallets.map(({ address }) => world.audit.transactionsFrom(address)))).flat();
    expect(
      mined.reduce((wei, { gasUsed, effectiveGasPrice }) => wei + gasUsed * effectiveGasPrice, 0n),
    ).toBeLessThanOrEqual(parseEther('0.003'));
    const amounts = (await world.audit.settlements()).map(({ amount }) => Number(amount / 1_000_000n));
    expect(Math.min(...amounts)).toBeGreaterThan(15);
    expect((await api.request('/quote?sourceDomain=6&amount=9000000&remoteDomain=10001')).body).toMatchObject({
      accepting: false,
      reason: 'budget',
    });
  });

  test("takes the least of its fee, the user's maximum and what the router allows", async () => {
    const { world, api } = await startRig({ RELAY_FEE: '500' }, { router: 'relay-fee' });
    for (const [amount, relayMaxFee] of [
      [10_000n, 900n],
      [10_000n, 200n],
      [10_000n, 0n],
      [100n, 900n],
    ]) {
      expect(await api.relay(world.fabricate({ amount, forward: { relayMaxFee } }))).toMatchObject({
        outcome: 'forwarded',
      });
    }
    expect((await world.audit.settlements()).map(({ relayFee }) => relayFee)).toEqual([500n, 200n, 0n, 99n]);
    expect(await world.audit.usdcBalance(world.relayer.address)).toBe(799n);
    expect(await world.audit.usdcBalance(CONTRACTS.xReserve)).toBe(30_100n - 799n);
  });
});
