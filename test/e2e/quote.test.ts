import { describe, expect, test } from 'vitest';
import { CONTRACTS, REMOTE_DOMAIN, ROUTERS, UNREGISTERED_REMOTE_DOMAIN } from '../../sandbox/addresses.js';
import { Admin } from '../../sandbox/admin.js';
import { configFile } from '../support/chains.js';
import { createRig, startRig } from '../support/rig.js';

function quote(api, fields = {}) {
  const query = Object.entries({ sourceDomain: 6, amount: 100_000_000, remoteDomain: REMOTE_DOMAIN, ...fields });
  return api.request(`/quote?${new URLSearchParams(query.filter(([, value]) => value !== undefined))}`);
}
const feeRequests = (world) => world.iris.requests.filter(({ path }) => path.includes('/fees/'));

describe('quotes', () => {
  test("add up Circle's fee and ours, from one request to Iris for all callers and replicas", async () => {
    const { world, start } = await createRig({ router: 'relay-fee' });
    const env = { RELAY_FEE: '250000', MIN_AMOUNT: '1000000' };
    const replicas = await Promise.all([start(env), start(env)]);
    world.iris.fast.feeBps = 1.3;
    await quote(replicas[0].api);
    const replies = await Promise.all(
      replicas.flatMap(({ api }) => [1, 2, 3].map(() => quote(api, { speed: 'fast', amount: 100_000_001 }))),
    );
    for (const { body } of replies) {
      expect(body).toEqual({
        sourceDomain: 6,
        remoteDomain: REMOTE_DOMAIN,
        amount: '100000001',
        speed: 'fast',
        chainId: 1,
        destinationDomain: 0,
        sourceUsdc: CONTRACTS.sourceUsdc,
        router: ROUTERS['relay-fee'],
        routerVariant: 'relay-fee',
        sourceTokenMessenger: CONTRACTS.tokenMessenger,
        minFinalityThreshold: 1000,
        fees: { cctp: '14302', cctpExpected: '13001', relay: '250000', relayExpected: '250000' },
        minimumAmount: '1000000',
        amountReceived: '99735699',
        expectedSeconds: 44,
        accepting: true,
        reason: null,
      });
    }
    expect(feeRequests(world)).toMatchObject([{ path: '/v2/burn/USDC/fees/6/0' }]);
    // Only one of them holds the poller's lease.
    for (const [index, { api }] of replicas.entries()) {
      const standard = {
        speed: 'standard',
        minFinalityThreshold: 2000,
        fees: { cctp: '0' },
        amountReceived: '99750000',
      };
      expect((await quote(api, { sourceDomain: 2 + index })).body).toMatchObject(standard);
    }
  });

  test('say why a deposit should not be made', async () => {
    const { world, api } = await startRig({ MIN_AMOUNT: '100', RELAY_FEE: '500' }, { router: 'relay-fee' });
    const reason = async (fields) => (await quote(api, fields)).body.reason;
    world.iris.override = ({ domain }) =>
      domain === 1 ? { status: 200, body: [{ finalityThreshold: 2000, minimumFee: '0' }] } : undefined;
    expect(await reason({ amount: 99 })).toBe('below_minimum');
    expect(await reason({ amount: 500 })).toBe('fees_exceed_amount');
    expect(await reason({ amount: 501 })).toBe(null);
    expect(await reason({ sourceDomain: 1, speed: 'fast' })).toBe('speed_unavailable');
    expect(await reason({ remoteDomain: UNREGISTERED_REMOTE_DOMAIN })).toBe('remote_domain_unregistered');
    await world.admin.pauseDomain();
    await expect.poll(reason).toBe('xreserve_paused');
  });

  test("notice each of Circle's limits", async () => {
    const { world, api } = await startRig();
    const reason = async (fields = {}) => (await quote(api, fields)).body.reason;
    for (const [turn, expected] of [
      ['pauseMinter', 'transmitter_paused'],
      ['pauseUsdc', 'transmitter_paused'],
      ['spendMinterAllowance', 'mint_allowance'],
      ['removeMinter', 'mint_allowance'],
    ]) {
      await world.admin[turn](true);
      await expect.poll(reason).toBe(expected);
      await world.admin[turn](false);
      await expect.poll(reason).toBe(null);
    }
    expect(await reason({ amount: 10_000_000_000_000 })).toBe(null);
    expect(await reason({ amount: 10_000_000_000_001 })).toBe('above_burn_limit');
    await world.admin.limitMinterAllowance(700n);
    await expect.poll(() => reason({ amount: 701 })).toBe('mint_allowance');
    expect(await reason({ amount: 700 })).toBe(null);
    await world.admin.blacklist(ROUTERS.forwarded);
    await expect.poll(() => reason({ amount: 700 })).toBe('blacklisted');
  });

  test("go by the source chain's own burn limit where that chain is configured", async () => {
    const { world, start } = await createRig();
    const source = await world.source();
    await new Admin(source).limitBurns(500n, CONTRACTS.sourceUsdc);
    const chains = { base: { chainId: 8453, rpc: [source.url], cctp: { domain: 6 } } };
    const { api } = await start({ CONFIG_FILE: await configFile({ chains }) });
    await expect.poll(() => quote(api, { amount: 501 })).toMatchObject({ body: { reason: 'above_burn_limit' } });
    expect((await quote(api, { amount: 501, sourceDomain: 3 })).body.reason).toBe(null);
  });

  test('promise the standard time for a fast burn that the fast allowance cannot cover', async () => {
    const { world, api } = await startRig();
    world.iris.fastAllowance = 100.5;
    const seconds = async (amount) => (await quote(api, { speed: 'fast', amount })).body.expectedSeconds;
    await expect.poll(() => seconds(100_500_001)).toBe(19 * 60 + 24);
    expect(await seconds(100_500_000)).toBe(44);
  });

  test('name a bad field, and say when Iris or the node cannot answer', async () => {
    const { world, api, proxy } = await startRig();
    const bad = {
      sourceDomain: [undefined, '', 0, 17, 99, '6.0', 'base'],
      amount: [undefined, '', 0, -1, '1.5', '1e6', '1,000', '0x10', '9'.repeat(78)],
      remoteDomain: [undefined, '', -1, 2 ** 32, 'x'],
      speed: ['slow', 'FAST'],
    };
    for (const [field, values] of Object.entries(bad)) {
      for (const value of values) {
        expect(await quote(api, { [field]: value })).toMatchObject({
          status: 400,
          body: { error: expect.stringContaining(`Invalid ${field}`) },
        });
      }
    }
    expect(feeRequests(world)).toEqual([]);

    world.iris.override = () => ({ status: 200, body: '<html>' });
    const refused = await quote(api);
    expect(refused).toMatchObject({ status: 503, body: { error: "Circle's fees are unavailable" } });
    expect(refused.headers.get('retry-after')).toBe('5');
    world.iris.override = undefined;
    await expect.poll(() => quote(api)).toMatchObject({ status: 200, body: { fees: { relay: '0' } } });
    await proxy.down();
    await expect
      .poll(() => quote(api))
      .toMatchObject({ status: 503, body: { error: 'The Ethereum node is unavailable' } });
  });
});
