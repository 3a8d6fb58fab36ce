import { parseEther, toQuantity } from 'ethers';
import { describe, expect, test } from 'vitest';
import { ACCOUNTS } from '../../../sandbox/addresses.js';
import { ADMIN_TOKEN, adminOf } from '../../support/admin.js';
import { createRig, startRig } from '../../support/rig.js';

const refusal = async (api) =>
  (await api.request('/quote?sourceDomain=6&amount=9000000&remoteDomain=10001')).body.reason;

describe('the sender in /admin', () => {
  test('stays paused across a restart, sees what is in flight through, and resumes', async () => {
    const { world, api, service, start, expectRelayedOnce } = await startRig({ ADMIN_TOKEN });
    const [inFlight, held] = [world.fabricate(), world.fabricate()];
    await world.ethereum.setAutomine(false);
    await api.post(inFlight);
    await api.reaches(inFlight, 'submitted');
    expect(await adminOf(api).post('pause?chainid=10')).toMatchObject({
      status: 400,
      body: { error: 'Unknown query parameter "chainid": expected chainId' },
    });
    expect((await adminOf(api).post('pause')).body).toMatchObject({ paused: true, wallets: [{ inFlight: 1 }] });
    await service.stop();

    const next = await start({ ADMIN_TOKEN });
    await next.api.post(held);
    await next.api.waitsFor(held, 'paused');
    expect(await refusal(next.api)).toBe('paused');
    await world.ethereum.setAutomine(true);
    await world.ethereum.mine();
    await next.api.reaches(inFlight, 'confirmed');
    await expectRelayedOnce([inFlight]);

    await adminOf(next.api).post('resume');
    await next.api.reaches(held, 'confirmed');
    expect((await adminOf(next.api).read('actions')).items.map(({ action }) => action)).toEqual(['resume', 'pause']);
  });

  test('gives a drained wallet no work until it is resumed', async () => {
    const { world, start } = await createRig();
    const [first, second] = world.relayers;
    const { api } = await start({ ADMIN_TOKEN, RELAYER_PRIVATE_KEY: `${first.privateKey},${second.privateKey}` });
    const admin = adminOf(api);
    expect((await admin.post(`wallets/${ACCOUNTS.user}/drain`)).status).toBe(404);
    expect((await admin.post(`wallets/${first.address}/drain`)).body.wallets).toMatchObject([
      {
        address: first.address,
        draining: true,
        balanceWei: String(parseEther('100')),
        nonce: 0,
        relaysRemaining: expect.any(Number),
      },
      { address: second.address, draining: false },
    ]);
    await api.relay(world.fabricate());
    await admin.post(`wallets/${second.address}/drain`);
    await admin.post(`wallets/${first.address.toLowerCase()}/resume`);
    await api.relay(world.fabricate());
    expect((await world.audit.settlements()).map(({ caller }) => caller)).toEqual([second.address, first.address]);

    await world.ethereum.setBalance(first.address, 0n);
    await expect.poll(() => refusal(api)).toBe('funds');
  });

  test('takes a higher fee cap at run time, and returns to the configured one', async () => {
    const { world, api, sent } = await startRig({ ADMIN_TOKEN, MAX_FEE_PER_GAS_GWEI: '10' });
    const admin = adminOf(api);
    await world.ethereum.rpc('anvil_setNextBlockBaseFeePerGas', toQuantity(50n * 10n ** 9n));
    await world.ethereum.mine();
    const burn = world.fabricate();
    await api.post(burn);
    await api.waitsFor(burn, 'fee_cap');
    expect(await refusal(api)).toBe('fee_cap');
    expect(await admin.read('wallets')).toMatchObject({ overFeeCap: true });
    for (const maxFeePerGasGwei of [undefined, 0, -1, '1,000', 1e-10, true]) {
      expect(await admin.put('fee-cap', { maxFeePerGasGwei })).toMatchObject({
        status: 400,
        body: { error: expect.stringContaining('maxFeePerGasGwei') },
      });
    }

    expect((await admin.put('fee-cap', { maxFeePerGasGwei: 60.5 })).body).toMatchObject({
      maxFeePerGasGwei: '60.5',
      configuredMaxFeePerGasGwei: '10',
      feeCapOverridden: true,
      overFeeCap: false,
    });
    await api.reaches(burn, 'confirmed');
    expect(await sent()).toMatchObject([{ maxFeePerGas: 60_500_000_000n }]);
    expect((await admin.put('fee-cap', { maxFeePerGasGwei: null })).body.maxFeePerGasGwei).toBe('10');
    expect((await admin.put('fee-cap', { maxFeePerGasGwei: '10.0' })).body).toMatchObject({ feeCapOverridden: false });
  });
});
