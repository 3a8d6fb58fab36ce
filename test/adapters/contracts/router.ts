import { solidityPackedKeccak256 } from 'ethers';
import { afterAll, beforeAll, beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import {
  ACCOUNTS,
  CONTRACTS,
  REMOTE_DOMAIN,
  ROUTER_VARIANTS,
  ROUTERS,
  UNREGISTERED_REMOTE_DOMAIN,
} from '../../../sandbox/addresses.js';
import { startFaultProxy } from '../../../sandbox/fault-proxy/fault-proxy.js';
import { fast } from '../../../sandbox/messages.js';
import { startWorld } from '../../../sandbox/world.js';
import { Misconfigured, Unavailable } from '../../../src/application/errors.js';
import { aTransfer, word } from '../../domain/cctp/builders.js';
import { routerEvents } from '../../../src/infrastructure/evm/cctp/router-abi.js';

const OPEN = { destinationCaller: word(0) };
const BURNS = {
  forwarded: {},
  fallback: { forward: { remoteDomain: UNREGISTERED_REMOTE_DOMAIN } },
  operator_routed: { hookData: '0x' },
};

/** `connect(url, { router, transmitter, callers })` gives a Router, with a CircleState as its `circle`. */
export function routerContract(connect) {
  let world, proxy;

  beforeAll(async () => {
    world = await startWorld({ ethereum: { slotsInEpoch: 2 } });
  });
  afterAll(() => world?.stop());
  beforeEach(async () => {
    proxy = await startFaultProxy(world.ethereum.url);
    onTestFinished(() => proxy.close());
  });

  const routerAt = (router, transmitter = CONTRACTS.transmitter) =>
    connect(proxy.url, {
      router: router.toLowerCase(),
      transmitter: transmitter.toLowerCase(),
      callers: [world.relayer.address.toLowerCase()],
    });

  function fabricate(router, options = {}) {
    const burn = world.fabricate({ router, ...options });
    const id = solidityPackedKeccak256(['uint32', 'bytes32'], [burn.sourceDomain, burn.nonce]);
    return { ...aTransfer(), ...burn, id };
  }

  /** Turns one of Circle's switches on for the rest of the test. */
  async function turnOn(name) {
    await world.admin[name](true);
    onTestFinished(() => world.admin[name](false));
  }

  describe.each(ROUTER_VARIANTS)('on the %s router', (variant) => {
    let router;
    beforeEach(() => void (router = routerAt(ROUTERS[variant])));
    const simulate = (transfer, fee = 0n) => router.simulate(router.relayCall(variant, transfer, fee));

    it('detects the variant', async () => {
      expect(await router.variant()).toBe(variant);
    });

    it.each(Object.keys(BURNS))('makes a call that ends as %s, and reads that from its logs', async (outcome) => {
      const transfer = fabricate(variant, BURNS[outcome]);
      const { to, data } = router.relayCall(variant, transfer, 0n);
      const simulation = await simulate(transfer);
      expect(simulation.ok).toBe(true);
      expect(await router.isSettled(transfer)).toBe(false);

      expect(await router.wouldFallBack({ to, data, accessList: [] })).toBe(outcome !== 'forwarded');

      const { logs } = await world.ethereum.transact({ from: ACCOUNTS.user, to, data, gas: Number(simulation.gas) });
      expect(routerEvents(logs, to, router.transmitter)).toMatchObject([
        { kind: 'received', nonce: transfer.nonce },
        { kind: 'outcome', outcome },
      ]);
      expect(await router.isSettled(transfer)).toBe(true);
      expect(await simulate(transfer)).toEqual({ ok: false, reason: 'transfer settled' });
      expect(
        routerEvents(
          logs.map((log) => ({ ...log, address: ACCOUNTS.operator })),
          to,
          router.transmitter,
        ),
      ).toEqual([]);
    });

    it('passes a relay fee only if the router takes one', async () => {
      const transfer = fabricate(variant, { forward: { relayMaxFee: 5n } });
      const refused = { ok: false, reason: 'relay fee exceeds max' };
      expect(await simulate(transfer, 5n)).toMatchObject({ ok: true });
      expect(await simulate(transfer, 6n)).toMatchObject(variant === 'relay-fee' ? refused : { ok: true });
    });

    it('learns from the transmitter what the router hides', async () => {
      const [good, expired] = [fabricate(variant), fabricate(variant, fast(1))];
      expect(await router.askTransmitter(good)).toBeNull();
      expect(await simulate(expired)).toEqual({ ok: false, reason: 'receive reverted' });
      expect(await router.askTransmitter(expired)).toEqual({ reason: 'Message expired and must be re-signed' });
      await turnOn('pauseTransmitter');
      expect(await router.askTransmitter(good)).toEqual({ reason: 'Pausable: paused' });
    });

    it("sees a pause of one of xReserve's domains, or of all", async () => {
      const paused = () => Promise.all([REMOTE_DOMAIN, 10_002].map((domain) => router.circle.depositObstacle(domain)));
      await world.admin.registerDomain(10_002);
      expect(await paused()).toEqual([null, null]);
      await turnOn('pauseDomain');
      expect(await paused()).toEqual(['domain_paused', null]);
      await turnOn('pauseXReserve');
      expect(await paused()).toEqual(['paused', 'paused']);
    });

    it('finds each of several settlements in one transaction, and not the bare mint of one of them', async () => {
      const minted = fabricate(variant, { ...OPEN, ...BURNS.fallback });
      await world.outsider.callTransmitter(minted);
      expect((await router.findSettlement(minted)).settlement).toBeNull();

      const transfers = [fabricate(variant), minted, fabricate(variant, BURNS.operator_routed), fabricate(variant)];
      const { transactionHash, blockNumber } = await world.outsider.callRouterForAll(transfers);
      const outcomes = [];
      for (const transfer of transfers) {
        const { settlement: found } = await router.findSettlement(transfer);
        expect(found).toMatchObject({ txHash: transactionHash, blockNumber: Number(blockNumber), final: false });
        outcomes.push(found);
      }
      expect(outcomes.map(({ outcome }) => outcome)).toEqual(['forwarded', 'fallback', 'operator_routed', 'forwarded']);
      expect(outcomes.map(({ recovered }) => recovered)).toEqual([false, true, false, false]);
    });
  });

  describe('searching for a settlement', () => {
    async function settle() {
      const transfer = fabricate('forwarded');
      const { transactionHash: txHash } = await world.outsider.callRouter(transfer);
      return { transfer, txHash };
    }
    const search = async (transfer) => (await routerAt(ROUTERS.forwarded).findSettlement(transfer)).settlement;
    let old;

    beforeAll(async () => {
      old = await settle();
      await world.ethereum.mine(140);
    });

    it('finds an old one, and knows that it is final', async () => {
      expect(await search(old.transfer)).toMatchObject({ txHash: old.txHash, final: true });
    });

    it.each([
      [100, -32602, 'query exceeds max block range 100'],
      [50, -32005, 'block range limit exceeded'],
      [10, -32600, 'Under the Free tier plan, you can make eth_getLogs requests with up to a 10 block range.'],
    ])('finds it through a provider that allows %i blocks at a time', async (limit, code, message) => {
      const when = ({ params: [{ fromBlock, toBlock }] }) => Number(toBlock) - Number(fromBlock) >= limit;
      const fault = proxy.inject({ method: 'eth_getLogs', when, answer: { error: { code, message } } });
      expect(await search(old.transfer)).toMatchObject({ txHash: old.txHash });
      expect(fault.hits).toBeGreaterThan(0);
    });

    it('still says settled, with no hash, through a provider that serves no logs', async () => {
      proxy.inject({ method: 'eth_getLogs', answer: { error: { code: -32601, message: 'method not found' } } });
      expect(await search(old.transfer)).toMatchObject({ txHash: null, outcome: null, final: true });
      expect(await search((await settle()).transfer)).toMatchObject({ txHash: null, final: false });
    });

    it('says that a transfer is settled even when the search for its logs is down', async () => {
      proxy.inject({ method: 'eth_getLogs', answer: 'reset' });
      expect(await search(old.transfer)).toMatchObject({ txHash: null, outcome: null });
    });

    it('finds none after a reorg has removed it', async () => {
      const { transfer } = await settle();
      await world.ethereum.reorg();
      expect(await search(transfer)).toBeNull();
    });
  });

  it.each([
    ['has no code', ACCOUNTS.operator],
    ['is not an XReserveRouter', CONTRACTS.usdc],
  ])('names an address that %s', async (problem, address) => {
    const detection = routerAt(address).variant();
    await expect(detection).rejects.toThrow(Misconfigured);
    await expect(detection).rejects.toThrow(problem);
  });

  it("prefers the router's own transmitter to the configured one", async () => {
    const answer = await routerAt(ROUTERS.forwarded, ACCOUNTS.operator).askTransmitter(fabricate('forwarded', fast(1)));
    expect(answer).toEqual({ reason: 'Message expired and must be re-signed' });
  });

  it('never takes an outage for an answer, and recovers from it', async () => {
    const [router, transfer] = [routerAt(ROUTERS.spec), fabricate('spec')];
    const outage = proxy.inject({ answer: { http: { status: 503 } } });
    const questions = await Promise.allSettled([
      router.variant(),
      router.simulate(router.relayCall('spec', transfer, 0n)),
      router.askTransmitter(transfer),
      router.isSettled(transfer),
      router.findSettlement(transfer),
      router.circle.depositObstacle(REMOTE_DOMAIN),
    ]);
    expect(questions.map(({ reason }) => reason)).toEqual(Array(6).fill(expect.any(Unavailable)));
    outage.clear();
    await expect.poll(() => router.variant()).toBe('spec');
  });
}
