import { ZeroAddress, ZeroHash } from 'ethers';
import { describe, expect, test } from 'vitest';
import { ACCOUNTS, CONTRACTS, ROUTER_VARIANTS, ROUTERS, UNREGISTERED_REMOTE_DOMAIN } from '../../sandbox/addresses.js';
import { burnMessage, genericMessage, toBytes32, v1BurnMessage } from '../../sandbox/messages.js';
import { startService } from '../../sandbox/service.js';
import { Api } from '../support/api.js';
import { createRig, startRig } from '../support/rig.js';

const ISO = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/;

describe('relaying a burn', () => {
  test.for(ROUTER_VARIANTS)(
    'reports all three outcomes on the %s router, with five variables set',
    async (router, { onTestFinished }) => {
      const { world, expectRelayedOnce } = await createRig({ router });
      const service = await startService(world.env());
      onTestFinished(() => service.stop());
      const api = new Api(service.url);
      const burns = [
        await world.burn({ amount: 5_000_000n }),
        await world.burn({ amount: 3_000_000n, forward: { remoteDomain: UNREGISTERED_REMOTE_DOMAIN } }),
        await world.burn({ amount: 2_000_000n, hookData: '0x' }),
      ];
      for (const burn of burns) await api.post(burn);
      await expect.poll(() => api.counts(), { interval: 500 }).toMatchObject({ confirmed: 3 });

      const settlements = await expectRelayedOnce(burns);
      const lines = service.logs.map(({ level, msg }) => `${level} ${msg}`);
      for (const [index, outcome] of ['forwarded', 'fallback', 'operator_routed'].entries()) {
        const { txHash, nonce } = burns[index];
        const ethTxHash = settlements.find((settlement) => settlement.nonce === nonce).txHash;
        const time = expect.stringMatching(ISO);
        const times = { createdAt: time, attestedAt: time, submittedAt: time, confirmedAt: time };
        expect(await api.job({ txHash })).toEqual({
          txHash,
          sourceDomain: 6,
          status: 'confirmed',
          outcome,
          error: null,
          ethTxHash,
          ...times,
        });
        expect(service.logs).toContainEqual(
          expect.objectContaining({ msg: 'Relay requested', txHash, sourceDomain: 6 }),
        );
        expect(lines.filter((line) => line.startsWith('info') && line.includes(txHash))).toEqual([
          `info Attestation received for ${txHash} (domain 6)`,
          `info Submitted tx ${ethTxHash} for ${txHash}`,
          `info Relay confirmed: ${txHash} → ${outcome}`,
        ]);
      }
      expect(lines).toContain(`warn Operator-routed for ${burns[2].txHash} (empty or malformed hookData)`);
      expect(lines).toContain(`info Router ${ROUTERS[router]} has the ${router} ABI`);
      expect(await world.audit.usdcBalance(CONTRACTS.xReserve)).toBe(5_000_000n);
      expect(await world.audit.usdcBalance(ACCOUNTS.fallbackRecipient)).toBe(3_000_000n);
      expect(await world.audit.usdcBalance(ACCOUNTS.operator)).toBe(2_000_000n);
      expect(await service.stop()).toBe(0);
    },
  );

  test('fails what can never be relayed, with its cause and no gas spent', async () => {
    const { world, api, proxy } = await startRig();
    const router = ROUTERS.forwarded;
    const notAnAddress = `0x${'ff'.repeat(12)}${router.slice(2).toLowerCase()}`;
    const outsider = toBytes32(ACCOUNTS.outsider);
    const cases = [
      [v1BurnMessage(), 'unsupported message version 0'],
      [genericMessage(), 'message too short'],
      [burnMessage({ destinationDomain: 3 }), 'destination domain 3 != 0 (Ethereum)'],
      [burnMessage({ destinationCaller: outsider }), `destinationCaller ${outsider} != router or zero`],
      [burnMessage({ mintRecipient: outsider }), `mintRecipient ${ACCOUNTS.outsider} != router ${router}`],
      [burnMessage({ mintRecipient: notAnAddress }), `mintRecipient ${notAnAddress} != router ${router}`],
      [burnMessage({ recipient: outsider }), `recipient ${outsider} is not the TokenMessenger`],
      [burnMessage({ forward: { fallbackRecipient: ZeroAddress } }), 'Gas estimation failed: zero fallback'],
      [burnMessage({ amount: 5n, feeExecuted: 5n }), 'Gas estimation failed: invalid fee'],
      [burnMessage({ sender: outsider }), 'Gas estimation failed: Remote TokenMessenger unsupported'],
    ];
    for (const [message, error] of cases) {
      const burn = world.fabricate({ message });
      await api.post(burn);
      expect(await api.reaches(burn, 'failed')).toMatchObject({ error, ethTxHash: null, outcome: null });
      expect((await api.post(burn)).body.status).toBe('failed');
    }
    expect(proxy.transactions).toEqual([]);
  });

  test('fails a job when one of its transfers fails, and still relays the other', async () => {
    const { world, api, expectRelayedOnce } = await startRig();
    const [good] = await world.burnMany([{}, { forward: { fallbackRecipient: ZeroAddress } }]);
    await api.post(good);
    await api.reaches(good, { status: 'failed', error: 'Gas estimation failed: zero fallback' });
    expect((await api.progress(good)).transfers.map(({ status }) => status).sort()).toEqual(['confirmed', 'failed']);
    await expectRelayedOnce([good]);
  });

  test('spends a retry on each unexplained revert, and fails at MAX_RETRIES', async () => {
    const { world, api, lines, proxy } = await startRig({ MAX_RETRIES: '4' });
    for (const breakIt of [() => world.admin.breakRouters(), () => world.admin.breakMinting()]) {
      await breakIt();
      const burn = world.fabricate();
      await api.post(burn);
      const { error } = await api.reaches(burn, 'failed');
      expect(error).toMatch(/^Gas estimation failed: \w/);
      await expect
        .poll(() => lines().filter((line) => line === `Submission failed for ${burn.txHash}: ${error}`))
        .toHaveLength(4);
    }
    expect(proxy.transactions).toEqual([]);
  });

  test('recovers from an unexplained revert that passes, and clears its error', async () => {
    const { world, api, expectRelayedOnce } = await startRig({ MAX_RETRIES: '1000' });
    await world.admin.breakRouters();
    const burn = world.fabricate();
    await api.post(burn);
    await api.reaches(burn, { status: 'attested', error: expect.stringContaining('Gas estimation failed') });
    await world.admin.breakRouters(false);
    await api.reaches(burn, { status: 'confirmed', error: null });
    await expectRelayedOnce([burn]);
  });

  test('lets the router recover a mint that someone else made, and warns', async () => {
    const { world, api, lines, expectRelayedOnce } = await startRig();
    const burn = world.fabricate({ destinationCaller: ZeroHash });
    await world.outsider.callTransmitter(burn);
    expect(await api.relay(burn)).toMatchObject({ outcome: 'forwarded' });
    expect(await expectRelayedOnce([burn])).toMatchObject([{ recovered: true }]);
    await expect.poll(lines).toContain(`Nonce-consumed recovery used for ${burn.txHash}`);
    expect(lines()).toContain('destinationCaller is zero (open) — nonce front-run risk');
  });

  test('leaves the jobs of another router alone, and restarts one that found nothing for it', async () => {
    const { world, start, expectRelayedOnce } = await createRig();
    const mistaken = await start({ ROUTER_ADDRESS: ROUTERS.spec });
    const ours = world.fabricate();
    await mistaken.api.post(ours);
    await mistaken.api.reaches(ours, 'failed');
    await world.admin.pauseTransmitter();
    const theirs = world.fabricate({ router: 'spec' });
    await mistaken.api.post(theirs);
    await mistaken.api.waitsFor(theirs, 'transmitter_paused');
    await mistaken.service.stop();

    await world.admin.pauseTransmitter(false);
    const { api } = await start();
    await api.relay(ours);
    await api.waitsFor(theirs, 'other_router');
    await expectRelayedOnce([ours]);
  });
});
