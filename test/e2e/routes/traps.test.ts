import { toQuantity } from 'ethers';
import { describe, expect, test } from 'vitest';
import { ACCOUNTS, CONTRACTS, ROUTERS } from '../../../sandbox/addresses.js';
import { FORWARD_HOOK, hookFor } from '../../../sandbox/destination.js';
import { fast, randomHash } from '../../../sandbox/messages.js';
import { RELAYERS } from '../../../sandbox/world.js';
import { xrelay } from '../../cli/run.js';
import { scrape } from '../../support/admin.js';
import { forSuite } from '../../support/lifetime.js';
import { afterMore } from '../../support/rig.js';
import { keysOf } from '../sending/support.js';
import { createRoutesRig, expectDelivered, openRoute } from './support.js';

const WALLETS = RELAYERS.slice(0, 3);
const ROUTES = {
  payouts: openRoute('mint', ['arbitrum', 'polygon']),
  vault: openRoute('wrapper', ['arbitrum'], { forwardingGraceMs: 300 }),
  hooks: openRoute('hook-wrapper'),
  previous: { kind: 'xreserve', chains: ['ethereum'], contract: ROUTERS['relay-fee'], allow: 'anyone' },
};

describe('one service with every kind of route, beside the default one', () => {
  const rig = forSuite(async () => {
    const created = await createRoutesRig(['arbitrum', 'polygon']);
    const env = { ...created.world.env(), RELAYER_PRIVATE_KEY: keysOf(WALLETS), RELAY_FEE: '300' };
    return { ...created, ...created.chains, ...(await created.start(ROUTES, { env })), env };
  });
  const senderOf = async (chain, { txHash }) => (await chain.anvil.receipt(txHash)).from;
  const offered = () => rig.arbitrum.proxy.transactions.length;
  async function relay(chain, burn, outcome) {
    await rig.api.post(burn);
    return expectDelivered(rig.api, chain, burn, outcome);
  }

  test('delivers one transaction to several chains, from Ethereum too, and says who got how much where', async () => {
    const { world, api, arbitrum, polygon } = rig;
    const tag = randomHash();
    const burns = await world.burnMany([
      { ...arbitrum.burnTo('mint'), amount: 1n },
      { ...polygon.burnTo('mint'), amount: 2n },
      { ...arbitrum.burnTo('wrapper'), amount: 3n },
      { ...arbitrum.burnTo('hook-wrapper', tag), amount: 4n },
      { amount: 5n },
      { router: 'relay-fee', amount: 1000n, forward: { relayMaxFee: 500n } },
      { ...arbitrum.burnTo('mint'), destinationDomain: 2 },
    ]);
    await api.relay(burns[0]);
    const transfers = (await api.progress(burns[0])).transfers.toSorted((a, b) => a.amount - b.amount);
    const [sender, payee] = [CONTRACTS.batch, ACCOUNTS.payee];
    expect(transfers).toMatchObject([
      { route: 'payouts', outcome: 'minted', destinationDomain: 3, sender, recipient: payee, amountReceived: '1' },
      {
        route: 'payouts',
        outcome: 'minted',
        destinationDomain: 7,
        destinationTxHash: (await polygon.arrivals())[0].txHash,
      },
      { route: 'vault', outcome: 'executed', recipient: CONTRACTS.vault },
      { route: 'hooks', outcome: 'executed', recipient: payee },
      { route: 'default', outcome: 'forwarded', destinationDomain: 0, amountReceived: '5' },
      { route: 'previous', outcome: 'forwarded', amount: '1000', amountReceived: '700' },
    ]);
    const onChain = [
      arbitrum.balanceOf(payee),
      polygon.balanceOf(payee),
      arbitrum.creditOf(payee),
      arbitrum.hookRuns(tag),
    ];
    expect(await Promise.all(onChain)).toEqual([5n, 2n, 3n, 1]);

    await relay(polygon, await world.burn({ ...polygon.burnTo('mint'), on: 'ethereum' }), 'minted');
    const { chainId, gasToken } = await rig.admin.read('wallets?chainId=137');
    expect([chainId, gasToken]).toEqual([137, 'POL']);
    const metrics = await scrape(api.url);
    expect(metrics['xrelay_route_transfers_total{route="payouts",chain_id="137",outcome="minted"}']).toBe(2);
    expect(Object.keys(metrics).filter((name) => name.includes('_eth') && name.includes('"137"'))).toEqual([]);

    const { stdout } = await xrelay(['report', '--from', '2020-01-01', '--to', '2099-01-01'], {
      DATABASE_URL: rig.databaseUrl,
    });
    expect(stdout).toMatch(/,relay,137,cctp,.*,0,0,0,minted,0,.*,payouts,0\.0\d+,POL,100,,,chain\n/);
  });

  test("never mints plainly what would strand a wrapper's money", async () => {
    const { api, arbitrum, polygon } = rig;
    const open = arbitrum.fabricate('wrapper', { destinationCaller: '0x00', hookData: '0x' });
    expect(await relay(arbitrum, open, 'executed')).toMatchObject({ caller: CONTRACTS.vault });

    // The vault is on Polygon too, but no route leads to it there.
    const unrouted = polygon.fabricate('wrapper', { destinationCaller: '0x00' });
    await api.post(unrouted);
    await api.reaches(unrouted, { status: 'failed', error: expect.stringContaining('hookData asks for an action') });
    expect(await polygon.balanceOf(CONTRACTS.vault)).toBe(0n);
  });

  test('sends a burn from the one wallet that it names, and holds up no other while that wallet is empty', async () => {
    const { api, arbitrum } = rig;
    const [{ address }] = WALLETS.slice(-1);
    await arbitrum.anvil.setBalance(address, 0n);
    await arbitrum.anvil.mine();
    const named = Array.from({ length: 3 }, () =>
      arbitrum.fabricate('mint', { destinationCaller: address, amount: 10n ** 9n }),
    );
    for (const burn of named) await api.post(burn);
    expect(await api.waitsFor(named[0], 'funds')).toMatchObject({ detail: `only wallet ${address} may send it` });
    await relay(arbitrum, arbitrum.fabricate('mint'), 'minted');

    await arbitrum.anvil.setBalance(address, 10n ** 20n);
    for (const burn of named)
      expect(await expectDelivered(api, arbitrum, burn, 'minted')).toMatchObject({ caller: address });
  });

  test('calls a hook wrapper as its owner, and waits while that is none of our wallets', async () => {
    const { api, arbitrum } = rig;
    await arbitrum.admin.setHookWrapperOwner(ACCOUNTS.outsider);
    const burn = arbitrum.fabricate('hook-wrapper');
    await api.post(burn);
    await api.waitsFor(burn, 'not_owner');
    const quote = () => api.request('/routes/hooks/quote?sourceDomain=6&amount=5');
    await expect.poll(quote).toMatchObject({ body: { accepting: false, reason: 'not_owner' } });
    const { code, stdout } = await xrelay(['doctor'], await rig.envFor(ROUTES, { env: rig.env }));
    expect([code, stdout]).toEqual([
      1,
      expect.stringContaining(`FAIL  Route hooks on arbitrum: only its owner, ${ACCOUNTS.outsider}`),
    ]);
    expect(stdout).toMatch(/OK +Route vault on arbitrum: wrapper through .*, domain 3, selector 0x/);
    expect(stdout).toMatch(/OK +Chain 137, wallet .* POL, about/);

    await arbitrum.admin.setHookWrapperOwner(WALLETS[1].address);
    const arrival = await expectDelivered(api, arbitrum, burn, 'executed');
    expect(await senderOf(arbitrum, arrival)).toBe(WALLETS[1].address.toLowerCase());
  });

  test('gives a hook the gas that its estimate would starve it of', async () => {
    const { api, arbitrum } = rig;
    const [tag, greedy] = [randomHash(), randomHash()];
    await relay(arbitrum, arbitrum.fabricate('hook-wrapper', { hookData: hookFor(tag, 1_200_000) }), 'executed');
    expect(await arbitrum.hookRuns(tag)).toBe(1);

    const tooCostly = arbitrum.fabricate('hook-wrapper', { hookData: hookFor(greedy, 2_500_000) });
    await api.post(tooCostly);
    await api.waitsFor(tooCostly, 'gas_limit');
    await expect.poll(async () => (await rig.admin.post(`jobs/${tooCostly.txHash}/release`)).status).toBe(200);
    await expectDelivered(api, arbitrum, tooCostly, 'executed');
    expect(await arbitrum.hookRuns(greedy)).toBe(1);
  });

  test("adds the gas that Arbitrum charges for its parent chain to a hook's own", async () => {
    const { arbitrum } = rig;
    const estimate = arbitrum.proxy.inject({ method: 'eth_estimateGas', answer: { result: toQuantity(1_000_000) } });
    const burn = arbitrum.fabricate('hook-wrapper', { hookData: hookFor(randomHash(), 500_000) });
    const { txHash } = await relay(arbitrum, burn, 'executed');
    estimate.clear();
    // Of that estimate, all but some 200,000 would go to the parent chain before the call began.
    const { gas } = await arbitrum.anvil.rpc('eth_getTransactionByHash', txHash);
    expect(Number(gas)).toBeGreaterThan(Number((await arbitrum.anvil.receipt(txHash)).gasUsed) + 800_000);
  });

  test('holds a hook that would fail until it can run, or until an operator gives it up in so many words', async () => {
    const { api, admin, arbitrum } = rig;
    await arbitrum.admin.closeHookTarget();
    const [patient, givenUp, before] = [
      arbitrum.fabricate('hook-wrapper'),
      arbitrum.fabricate('hook-wrapper'),
      offered(),
    ];
    for (const burn of [patient, givenUp]) await api.post(burn);
    for (const burn of [patient, givenUp])
      expect(await api.waitsFor(burn, 'hook_fails')).toMatchObject({ detail: 'Target: closed' });
    expect(await admin.post(`jobs/${givenUp.txHash}/release`)).toMatchObject({ status: 409 });
    expect(offered()).toBe(before);

    await admin.post(`jobs/${givenUp.txHash}/release?fallBack=true`);
    await expectDelivered(api, arbitrum, givenUp, 'minted');
    await arbitrum.admin.closeHookTarget(false);
    await expectDelivered(api, arbitrum, patient, 'executed');
    expect([await arbitrum.hookRuns(patient.tag), await arbitrum.hookRuns(givenUp.tag)]).toEqual([1, 0]);
    await relay(arbitrum, arbitrum.fabricate('hook-wrapper', { hookData: '0x' }), 'executed');
  });

  test('takes back a signed relay whose hook has begun to fail', async () => {
    const { api, arbitrum } = rig;
    await arbitrum.anvil.setAutomine(false);
    const burn = arbitrum.fabricate('hook-wrapper');
    await api.post(burn);
    await api.reaches(burn, 'submitted');
    await arbitrum.admin.closeHookTarget();
    await api.waitsFor(burn, 'hook_fails');
    const pooled = async () =>
      Object.values((await arbitrum.anvil.rpc('txpool_content')).pending).flatMap(Object.values);
    await expect.poll(pooled).toMatchObject([{ input: '0x' }]);
    await arbitrum.anvil.mine();
    await arbitrum.anvil.setAutomine(true);
    await arbitrum.admin.closeHookTarget(false);
    await expectDelivered(api, arbitrum, burn, 'executed');
    expect(await arbitrum.hookRuns(burn.tag)).toBe(1);
  });

  test('keeps a burn whose wrapper reverts, or hides a failure, at no cost in gas or retries', async () => {
    const { api, arbitrum } = rig;
    const [burn, before] = [arbitrum.fabricate('wrapper'), offered()];
    await arbitrum.admin.closeVault();
    await api.post(burn);
    expect(await api.waitsFor(burn, 'wrapper_reverts')).toMatchObject({ detail: 'Vault: closed' });
    await afterMore(6, () => arbitrum.proxy.count('eth_estimateGas'));
    await arbitrum.admin.pauseTransmitter();
    await arbitrum.admin.muffleVault();
    await arbitrum.admin.closeVault(false);
    await afterMore(3, () => arbitrum.proxy.count('eth_simulateV1'));
    await api.waitsFor(burn, 'transmitter_paused');
    expect(offered()).toBe(before);
    await arbitrum.admin.pauseTransmitter(false);
    await expectDelivered(api, arbitrum, burn, 'executed');
    await arbitrum.admin.muffleVault(false);
  });

  test("judges expiry by the chain's contract, which on Arbitrum counts in Ethereum's blocks", async () => {
    const { world, arbitrum } = rig;
    await arbitrum.admin.setParentBlock(3);
    await relay(arbitrum, arbitrum.fabricate('mint', fast(4)), 'minted');
    expect(world.iris.reattestations).toHaveLength(0);
    await arbitrum.admin.setParentBlock(20_000_000);
    await relay(arbitrum, arbitrum.fabricate('mint', fast(19_000_000)), 'minted');
    expect(world.iris.reattestations).toHaveLength(1);
  });

  test('leaves to Circle what it is forwarding, and delivers what it fails or never takes up', async () => {
    const { world, api, arbitrum } = rig;
    const [theirs, failed, before] = [0, 1]
      .map(() => arbitrum.fabricate('mint', { hookData: FORWARD_HOOK }))
      .concat(offered());
    for (const burn of [theirs, failed]) {
      burn.entry.json = { forwardState: 'PENDING' };
      await api.post(burn);
      const { since, expectedBy } = await api.waitsFor(burn, 'forwarding');
      expect(Math.ceil((Date.parse(expectedBy) - Date.parse(since)) / 60_000)).toBe(10);
    }
    await arbitrum.deliverAsOutsider(theirs, 'mint');
    await expectDelivered(api, arbitrum, theirs, 'minted');
    // Iris's word alone confirms nothing.
    failed.entry.json = { forwardState: 'COMPLETE', forwardTxHash: randomHash() };
    await afterMore(3, () => world.iris.requests.filter(({ txHash }) => txHash === failed.txHash).length);
    expect([(await api.job(failed)).status, offered()]).toEqual(['attested', before]);
    failed.entry.json = { forwardState: 'FAILED' };
    await expectDelivered(api, arbitrum, failed, 'minted');

    const ignored = arbitrum.fabricate('wrapper', { hookData: FORWARD_HOOK, destinationCaller: '0x00' });
    await relay(arbitrum, ignored, 'executed');
    const { attestedAt, submittedAt } = await api.job(ignored);
    expect(Date.parse(submittedAt) - Date.parse(attestedAt)).toBeGreaterThanOrEqual(300);
  });

  test('lists its routes, and quotes each for the destination that is asked and no other', async () => {
    const { api, world } = rig;
    expect((await api.request('/routes')).body.items).toMatchObject([
      { name: 'default', kind: 'xreserve', contract: ROUTERS.forwarded, chains: [{ chainId: 1, domain: 0 }] },
      { name: 'payouts', contract: null, open: true, chains: [{ name: 'arbitrum' }, { domain: 7, gasToken: 'POL' }] },
      { name: 'vault', kind: 'wrapper' },
      { name: 'hooks', selector: '0x564a5158' },
      { name: 'previous' },
    ]);
    const quote = (path, query) => api.request(`${path}?sourceDomain=6&amount=1000000&speed=fast&${query}`);
    expect((await quote('/routes/payouts/quote', 'destinationDomain=7')).body).toMatchObject({
      ...{ route: 'payouts', chainId: 137, destinationDomain: 7, sourceUsdc: CONTRACTS.sourceUsdc, router: null },
      ...{ fees: { cctp: '110', relay: '0' }, amountReceived: '999890', accepting: true },
    });
    expect(world.iris.requests.map(({ path }) => path)).toContain('/v2/burn/USDC/fees/6/7');
    expect((await quote('/routes/previous/quote', 'remoteDomain=10001')).body).toMatchObject({
      routerVariant: 'relay-fee',
      fees: { relay: '300' },
    });
    expect((await quote('/quote', 'remoteDomain=10001&destinationDomain=0')).body).toMatchObject({
      router: ROUTERS.forwarded,
    });
    await rig.polygon.admin.blacklist(ACCOUNTS.outsider);
    const toBlacklisted = await quote('/routes/payouts/quote', `destinationDomain=7&recipient=${ACCOUNTS.outsider}`);
    expect(toBlacklisted.body).toMatchObject({ reason: 'blacklisted' });
    const toWrapper = await quote('/routes/payouts/quote', `destinationDomain=3&recipient=${CONTRACTS.vault}`);
    expect(toWrapper.body).toMatchObject({ reason: 'other_route' });
    const toCircle = await quote('/routes/payouts/quote', `destinationDomain=3&recipient=${CONTRACTS.transmitter}`);
    expect(toCircle.body).toMatchObject({ reason: 'bad_recipient' });

    for (const [path, query, status, error] of [
      ['/quote', 'destinationDomain=3', 400, 'route default leads to 0'],
      ['/quote', 'remoteDomain=10001&destinationChain=arbitrum', 400, 'give destinationDomain'],
      ['/routes/payouts/quote', '', 400, 'route payouts leads to 3 (arbitrum), 7 (polygon)'],
      ['/routes/vault/quote', 'destinationDomain=7', 400, 'route vault leads to 3'],
      ['/routes/previous/quote', '', 400, 'Invalid remoteDomain'],
      ['/routes/nothing/quote', '', 404, 'There is no route'],
    ]) {
      expect(await quote(path, query)).toMatchObject({ status, body: { error: expect.stringContaining(error) } });
    }
  });

  test('relays to one chain while the node of another hangs', async () => {
    const { api, arbitrum, polygon } = rig;
    const hang = polygon.proxy.inject({ answer: 'hang' });
    const stuck = polygon.fabricate('mint');
    await api.post(stuck);
    await hang.hit;
    await relay(arbitrum, arbitrum.fabricate('mint'), 'minted');
    expect(await api.job(stuck)).toMatchObject({ status: 'attested' });
    hang.clear();
    await expectDelivered(api, polygon, stuck, 'minted');
  });
});
