import { parseEther, toQuantity } from 'ethers';
import { describe, expect, test } from 'vitest';
import { CONTRACTS, REMOTE_DOMAIN, ROUTERS } from '../../../sandbox/addresses.js';
import { ADMIN_TOKEN, adminOf, scrape } from '../../support/admin.js';
import { forSuite } from '../../support/lifetime.js';
import { createRoutesRig } from '../routes/support.js';

const GWEI = 10n ** 9n;
/** Anvil advises this tip, so a base fee is set this much under the price that a test wants. */
const TIP = GWEI;
const [CHEAP, DEAR] = [10n * GWEI, 100n * GWEI];
const DOLLARS = 2000;
const AMOUNT = 1_000_000_000n;
const LEAST_FEE = 50_000n;
const ROUTE = { kind: 'xreserve', chains: ['ethereum'], contract: ROUTERS['relay-fee'], allow: 'anyone' };
const DAYS_AGO = new Date(Date.now() - 3 * 86_400_000);

const inUsdc = (wei, dollars) => (wei * BigInt(dollars)) / 10n ** 12n;

/** A chain that makes a block only when asked, and at the gas price that was last set. */
async function createMarket() {
  const rig = await createRoutesRig(['ethereum']);
  const { world } = rig;
  const { proxy, sent } = rig.chains.ethereum;
  let gasPrice = CHEAP;
  let running;

  const baseFee = () => toQuantity(gasPrice - TIP);
  async function mine() {
    await world.ethereum.rpc('anvil_setNextBlockBaseFeePerGas', baseFee());
    await world.ethereum.mine();
  }
  // Anvil forecasts a lower base fee after an empty block, so its forecast is corrected to what `mine` will set.
  proxy.inject({ method: 'eth_feeHistory', after: (_, { result }) => result?.baseFeePerGas.splice(-1, 1, baseFee()) });
  await world.ethereum.setAutomine(false);
  await mine();

  async function quote(path = '/quote') {
    const query = `sourceDomain=6&amount=${AMOUNT}&remoteDomain=${REMOTE_DOMAIN}`;
    const { body } = await running.api.request(`${path}?${query}`);
    return body.fees;
  }

  return {
    ...{ world, proxy, sent, mine, quote },
    api: () => running.api,
    lines: () => running.lines(),
    async restart(env = {}, routes = undefined) {
      await running?.service.kill('SIGTERM');
      const own = routes ? {} : { ...world.env('relay-fee'), CONFIG_FILE: undefined, ETHEREUM_RPC_URL: proxy.url };
      running = await rig.start(routes, { env: { ...own, ADMIN_TOKEN, FEE_BUMP_AFTER_MS: '300', ...env } });
    },
    async moveGas(price) {
      gasPrice = price;
      await mine();
    },
    /** Waits until a quote expects the fee of a typical relay at these prices, and gives the most that it may take. */
    async offerAt(price, dollars = DOLLARS) {
      const expected = (inUsdc(305_000n * price, dollars) * 120n) / 100n;
      await expect.poll(quote).toMatchObject({ relayExpected: String(expected), relay: String(2n * expected) });
      return 2n * expected;
    },
    async post(offer, { pending = false } = {}) {
      const burn = world.fabricate({ router: 'relay-fee', amount: AMOUNT, forward: { relayMaxFee: offer } });
      burn.entry.pending = pending;
      await running.api.post(burn);
      return { ...burn, offer };
    },
    /** Makes blocks until a burn is relayed, and gives its transaction and the fee that the router paid. */
    async relayed(burn) {
      await expect.poll(() => mine().then(() => running.api.job(burn))).toMatchObject({ status: 'confirmed' });
      const settlement = (await world.audit.settlements('relay-fee')).find(({ nonce }) => nonce === burn.nonce);
      expect(settlement.outcome).toBe('forwarded');
      const { transfers } = await running.api.progress(burn);
      expect(transfers).toMatchObject([{ amountReceived: String(settlement.amount) }]);
      return { ...(await sent()).find(({ hash }) => hash === settlement.txHash), fee: settlement.relayFee };
    },
  };
}

describe('the relay fee', () => {
  const market = forSuite(createMarket);
  const FEED = { RELAY_FEE_PRICE_FEED: CONTRACTS.priceFeed, RELAY_FEE: String(LEAST_FEE) };

  /** Holds a relay to its offer, to the most that its signature could have cost, and to what was due at `price`. */
  async function expectFairFee(burn, price, { dollars = DOLLARS, markup = 20n } = {}) {
    const { fee, gasUsed, maxFeePerGas } = await market.relayed(burn);
    const due = (inUsdc(gasUsed * price, dollars) * (100n + markup)) / 100n;
    expect(fee).toBeLessThanOrEqual(burn.offer);
    expect(fee).toBeGreaterThanOrEqual(inUsdc(gasUsed * maxFeePerGas, dollars));
    expect(fee).toBeGreaterThanOrEqual(due);
    // The fee rests on an estimate of the gas, which is a little more than the call then uses.
    expect(fee).toBeLessThanOrEqual((due * 110n) / 100n);
  }

  async function quoteAt(price) {
    await market.world.admin.setEthPrice(DOLLARS);
    await market.moveGas(price);
    return market.offerAt(price);
  }

  /** Posts a burn that is priced, but that the wallet cannot pay for until gas has moved. */
  async function postAndMoveBeforeSigning(offer, price) {
    const { ethereum, relayer } = market.world;
    await ethereum.setBalance(relayer.address, 0n);
    await market.mine();
    const burn = await market.post(offer);
    await market.api().waitsFor(burn, 'funds');
    await market.moveGas(price);
    await ethereum.setBalance(relayer.address, parseEther('100'));
    await market.mine();
    return burn;
  }

  async function postAndMoveBeforeMining(offer, price) {
    const burn = await market.post(offer);
    await expect.poll(() => market.world.ethereum.pendingCount()).toBe(1);
    await market.moveGas(price);
    return burn;
  }

  const staleness = async () =>
    (await scrape(market.api().url))['xrelay_price_feed_stale{route="default",chain_id="1"}'];

  test('is the least one while the feed has never given a price, and no old answer holds a burn', async () => {
    await market.world.admin.breakPriceFeed();
    await market.restart(FEED);
    expect(await staleness()).toBe(1);
    expect(await market.relayed(await market.post(AMOUNT / 2n))).toMatchObject({ fee: LEAST_FEE });

    await market.world.admin.setEthPrice(500, DAYS_AGO);
    await market.world.admin.breakPriceFeed(false);
    await expectFairFee(await market.post(await market.offerAt(CHEAP, 500)), CHEAP, { dollars: 500 });
    expect(await market.relayed(await market.post(7n))).toMatchObject({ fee: 7n });

    await market.world.admin.setEthPrice(DOLLARS);
    await expect.poll(staleness).toBe(0);
  });

  test('is a tenth of what was quoted when gas falls tenfold while Circle attests', async () => {
    const burn = await market.post(await quoteAt(DEAR), { pending: true });
    await quoteAt(CHEAP);
    burn.entry.pending = false;
    await expectFairFee(burn, CHEAP);
  });

  test('holds burns when gas rises tenfold while Circle attests, until it falls or they are released', async () => {
    const offer = await quoteAt(CHEAP);
    const burns = [await market.post(offer, { pending: true }), await market.post(offer, { pending: true })];
    await quoteAt(DEAR);
    const signed = market.proxy.transactions.length;
    for (const burn of burns) burn.entry.pending = false;
    for (const burn of burns) await market.api().waitsFor(burn, 'fee_too_low');
    expect(market.proxy.transactions).toHaveLength(signed);

    const [released, patient] = burns;
    expect((await adminOf(market.api()).post(`jobs/${released.txHash}/release`)).status).toBe(200);
    expect(await market.relayed(released)).toMatchObject({ fee: offer });
    await market.api().waitsFor(patient, 'fee_too_low');
    await market.moveGas(CHEAP);
    await expectFairFee(patient, CHEAP);
  });

  test('is the whole offer when gas doubles, which covers the cost but not the markup', async () => {
    const offer = await quoteAt(CHEAP);
    await quoteAt(2n * CHEAP);
    const { fee, gasUsed, maxFeePerGas } = await market.relayed(await market.post(offer));
    expect(fee).toBe(offer);
    expect(fee).toBeGreaterThanOrEqual(inUsdc(gasUsed * maxFeePerGas, DOLLARS));
  });

  test('is only what is due from a burn that sets no limit', async () => {
    await quoteAt(CHEAP);
    await expectFairFee(await market.post(2n ** 256n - 1n), CHEAP);
  });

  test('is set anew when gas moves tenfold before the relay is signed', async () => {
    const offer = await quoteAt(DEAR);
    await expectFairFee(await postAndMoveBeforeSigning(offer, CHEAP), CHEAP);
    await expectFairFee(await postAndMoveBeforeSigning(offer, DEAR), DEAR);
  });

  test('stands when gas falls tenfold after signing, and is set anew when it rises tenfold', async () => {
    const offer = await quoteAt(DEAR);
    await expectFairFee(await postAndMoveBeforeMining(offer, CHEAP), DEAR);
    await expectFairFee(await postAndMoveBeforeMining(offer, DEAR), DEAR);
  });

  test('takes a signed relay back when gas rises past its offer, so that later ones are not held up', async () => {
    const burn = await postAndMoveBeforeMining(await quoteAt(CHEAP), DEAR);
    await expectFairFee(await market.post(await market.offerAt(DEAR)), DEAR);
    await market.api().waitsFor(burn, 'fee_too_low');
    await market.moveGas(CHEAP);
    await expectFairFee(burn, CHEAP);
  });

  test('rests on the last good price while the feed is stale, zero, negative or reverts, even after a restart', async () => {
    const { admin } = market.world;
    await market.moveGas(CHEAP);
    const faults = [
      () => admin.setEthPrice(1, DAYS_AGO),
      () => admin.setEthPrice(0),
      () => admin.setEthPrice(-2000),
      () => admin.breakPriceFeed(),
    ];
    let dollars = DOLLARS;
    for (const breakFeed of faults) {
      await admin.setEthPrice((dollars += 100));
      const offer = await market.offerAt(CHEAP, dollars);
      expect(await staleness()).toBe(0);
      await breakFeed();
      await expect.poll(staleness).toBe(1);
      await expectFairFee(await market.post(offer), CHEAP, { dollars });
    }

    await market.restart(FEED);
    await expectFairFee(await market.post(await market.offerAt(CHEAP, dollars)), CHEAP, { dollars });
    await market.api().waitsFor(await market.post(LEAST_FEE - 1n), 'fee_too_low');
    expect(await staleness()).toBe(1);
    expect(market.lines().filter((line) => line.includes('priced by the last good one'))).toHaveLength(1);
  });

  test('is required in full with RELAY_FEE_REQUIRED and no feed', async () => {
    await market.restart({ RELAY_FEE: String(LEAST_FEE), RELAY_FEE_REQUIRED: 'true' });
    expect(await market.quote()).toMatchObject({ relay: String(LEAST_FEE) });
    const [short, none] = [await market.post(LEAST_FEE - 1n), await market.post(0n)];
    for (const offer of [LEAST_FEE, 10n * LEAST_FEE])
      expect(await market.relayed(await market.post(offer))).toMatchObject({ fee: LEAST_FEE });
    for (const burn of [short, none]) await market.api().waitsFor(burn, 'fee_too_low');
    await adminOf(market.api()).post(`jobs/${short.txHash}/release`);
    expect(await market.relayed(short)).toMatchObject({ fee: LEAST_FEE - 1n });
  });

  test("follows a route's own feed and markup", async () => {
    await market.world.admin.breakPriceFeed(false);
    await market.world.admin.setEthPrice(DOLLARS);
    await market.moveGas(CHEAP);
    const fee = { priceFeed: CONTRACTS.priceFeed, markupPercent: 50, typicalGas: 400_000 };
    await market.restart({}, { priced: { ...ROUTE, fee } });
    const fees = await market.quote('/routes/priced/quote');
    expect(fees).toMatchObject({ relayExpected: '12000000', relay: '24000000' });
    await expectFairFee(await market.post(BigInt(fees.relay)), CHEAP, { markup: 50n });
    await market.api().waitsFor(await market.post(1_000_000n), 'fee_too_low');
  });
});
