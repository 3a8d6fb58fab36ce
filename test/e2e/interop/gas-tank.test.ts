import { concat, keccak256, parseEther, toBeHex, ZeroHash, zeroPadValue } from 'ethers';
import { describe, expect, test } from 'vitest';
import { StandIn } from '../../../sandbox/contracts.js';
import { getGasTank, listGasTanksOfMessage } from '../../../sdk/src/generated/index.js';
import { calls, deployDrippie, GAS_TANK, OUTSIDER, PROVIDER } from '../../support/interop-contracts.js';
import { forSuite } from '../../support/lifetime.js';
import { CLAIMER, RELAYERS, startPair, startRelayer } from './support.js';

let a, b, relayer, drippie, providers;
forSuite(async () => {
  // The base fee cannot fall below this, so that every relay costs the same.
  [a, b] = await startPair({ args: ['--base-fee', '7'] });
  drippie = await deployDrippie(b.anvil);
  providers = (await a.anvil.rpc('eth_accounts')).slice(4);
  await a.deposit(parseEther('1'));
  b.entry.interop.drippie = drippie.address;
  relayer = await startRelayer([a, b], { topUpIntervalMs: 300 });
});

const WITHDRAWALS_SLOT = new StandIn('GasTank', GAS_TANK).artifact.slots.withdrawals;
const CLAIMED = { status: 'relayed', refund: { status: 'claimed' } };
const account = async (provider) =>
  (await getGasTank({ baseUrl: relayer.baseUrl, path: { chainId: 901, provider } })).data;
const claimsOf = async ({ hash }) => (await a.tank.events('Claimed')).filter(({ args }) => args.messageHash === hash);
const pauseClaims = () => relayer.admin.post('pause?chainId=901');
const resume = () => relayer.admin.post('resume');

async function sendPaid(data = calls.ping(), provider = PROVIDER) {
  const sent = await a.send(902, data);
  await a.authorize([sent.hash], provider);
  return sent;
}

/** What a tank pays for one plain message, relay and claim together. */
async function priceOfOne() {
  const sent = await sendPaid();
  await relayer.reaches(sent, CLAIMED);
  const [{ args }] = await claimsOf(sent);
  return args.relayCost + args.claimCost;
}

describe('a message that a tank pays for', () => {
  test('waits for its authorization, is relayed through the tank, and is refunded', async () => {
    const sent = await a.send(902);
    await relayer.reaches(sent, { waitingFor: { code: 'sponsorship' } });
    await a.authorize([sent.hash]);
    const { refund, authorizations } = await relayer.reaches(sent, CLAIMED);

    const [{ to, from }] = b.offersOf(sent);
    const [claim] = await claimsOf(sent);
    expect(to).toBe(GAS_TANK);
    expect(claim.args.toObject()).toMatchObject({ relayer: from, claimer: CLAIMER.address, gasProvider: PROVIDER });
    expect(refund).toMatchObject({ txHash: claim.transactionHash, amountWei: String(claim.args.relayCost) });
    expect(authorizations).toEqual([{ chainId: 901, provider: PROVIDER }]);
    const { data } = await listGasTanksOfMessage({ baseUrl: relayer.baseUrl, path: { hash: sent.hash } });
    const left = parseEther('1') - claim.args.relayCost - claim.args.claimCost;
    expect(data.items).toMatchObject([{ chainId: 901, provider: PROVIDER, balanceWei: String(left) }]);
  });

  test('is paid by its 32nd provider but not its 33rd, and shows eight', async () => {
    const penniless = Array.from({ length: 32 }, (_, at) => toBeHex(0xe000 + at, 20));
    for (const address of penniless) {
      await a.anvil.rpc('anvil_impersonateAccount', address);
      await a.anvil.setBalance(address, parseEther('1'));
    }
    const [within, beyond] = [await a.send(902), await a.send(902)];
    for (const address of penniless.slice(0, 31)) await a.authorize([within.hash, beyond.hash], address);
    await a.authorize([beyond.hash], penniless[31]);
    await a.authorize([beyond.hash, within.hash]);

    await relayer.reaches(within, CLAIMED);
    const { authorizations } = await relayer.reaches(beyond, { waitingFor: { code: 'tank_funds' } });
    expect([authorizations.length, await b.timesRelayed(beyond)]).toEqual([33, 0]);
    const { data } = await listGasTanksOfMessage({ baseUrl: relayer.baseUrl, path: { hash: within.hash } });
    expect(data.items.map(({ provider }) => provider.toLowerCase())).toEqual([
      PROVIDER.toLowerCase(),
      ...penniless.slice(0, 7),
    ]);
    await relayer.admin.post(`interop/messages/${beyond.hash}/cancel`);
  });

  test('earns no refund when someone else gets in just before our transaction', async () => {
    const sent = await a.send(902);
    const before = () => b.relay(sent, { provider: PROVIDER, chainId: 901 });
    b.proxy.inject({ method: 'eth_sendRawTransaction', times: 1, before });
    await a.authorize([sent.hash]);

    const attempts = [{ result: expect.stringMatching(/reverted|dropped/) }];
    await relayer.reaches(sent, { relay: { by: 'other', relayer: OUTSIDER }, refund: null, attempts });
    // Their receipt is theirs to claim, and the tank's money is set aside for it.
    expect(await account(PROVIDER)).toMatchObject({ unclaimedReceipts: 1, inFlightWei: '0' });
    expect(await claimsOf(sent)).toEqual([]);
  });

  test('is relayed only as far as the balance less a pending withdrawal goes', async () => {
    const [price, provider] = [await priceOfOne(), providers.pop()];
    const withdrawal = 40n * price;
    await a.deposit(withdrawal + (price * 21n) / 2n, provider);
    await a.anvil.transact({ ...a.tank.call('initiateWithdrawal', withdrawal), from: provider });
    const spent = await b.spent();
    const messages = await a.sendMany(Array.from({ length: 50 }, () => [902, calls.ping()]));
    const count = async (query) => (await relayer.list({ txHash: messages[0].txHash, ...query })).items.length;
    await a.authorize(
      messages.map(({ hash }) => hash),
      provider,
    );

    const progress = async () => [await count({ refund: 'claimed' }), await count({ waitingFor: 'tank_funds' })];
    await expect.poll(progress, { interval: 300 }).toEqual([10, 40]);
    const balance = await a.tank.read('balanceOf', provider);
    expect(balance).toBeGreaterThanOrEqual(withdrawal);
    await expect
      .poll(() => account(provider))
      .toMatchObject({
        ...{
          balanceWei: String(balance),
          pendingWithdrawalWei: String(withdrawal),
          unclaimedWei: '0',
          inFlightWei: '0',
        },
        ...{ spendableWei: String(balance - withdrawal), indexed: { authorizations: 50 } },
      });
    expect(await b.spent()).toBe(spent + 10);

    await a.deposit(60n * price, provider);
    await expect.poll(progress, { interval: 300 }).toEqual([50, 0]);
    expect(await b.spent()).toBe(spent + 50);
  });

  test("passes its root on to the messages that it sends, each refunded after its parent's", async () => {
    await pauseClaims();
    const root = await sendPaid(calls.send([901, calls.send([902, calls.ping()])]));
    const childOf = async (parent, chain) => {
      const { relay } = await relayer.reaches(parent, { relay: { costWei: expect.any(String) } });
      return (await chain.messagesIn(await chain.anvil.receipt(relay.txHash)))[0];
    };
    const child = await childOf(root, b);
    await relayer.reaches(child, { waitingFor: { code: 'authorization' } });
    const owing = await account(PROVIDER);
    const forClaims = BigInt(owing.balanceWei) - BigInt(owing.unclaimedWei) - BigInt(owing.spendableWei);
    const overhead = (nested) => a.tank.read('simulateClaimOverhead', nested, 7);
    expect(forClaims).toBe((await overhead(1)) + BigInt(owing.unclaimedReceipts - 1) * (await overhead(0)));
    await resume();

    const grandchild = await childOf(child, a);
    await relayer.reaches(grandchild, {
      ...CLAIMED,
      rootMessageHash: root.hash,
      parentMessageHash: child.hash,
      depth: 2,
    });
    expect(await relayer.message(child)).toMatchObject({ rootMessageHash: root.hash, depth: 1 });
    expect((await a.claimedHashes()).slice(-3)).toEqual([root.hash, child.hash, grandchild.hash]);
  });
});

describe('a refund', () => {
  test('that someone else claims for us is recorded with their transaction', async () => {
    await pauseClaims();
    const sent = await sendPaid();
    await relayer.reaches(sent, { refund: { waitingFor: { code: 'paused' } } });
    const { transactionHash } = await a.claim(await b.receiptOf(sent));
    await resume();
    await relayer.reaches(sent, { refund: { status: 'claimed', txHash: transactionHash } });
  });

  test('is claimed again when a reorg drops the claim', async () => {
    const sent = await sendPaid();
    await relayer.reaches(sent, CLAIMED);
    const held = a.swallow();
    await a.anvil.reorg();
    await relayer.reaches(sent, { refund: { status: 'pending' } });
    held.clear();

    await relayer.reaches(sent, CLAIMED);
    expect(await claimsOf(sent)).toHaveLength(1);
  });

  test('is claimed with the new receipt when a reorg moves the relay', async () => {
    await pauseClaims();
    const sent = await sendPaid();
    await relayer.reaches(sent, { refund: { waitingFor: { code: 'paused' } } });
    const held = b.swallow();
    await b.anvil.reorg();
    await resume();
    await relayer.reaches(sent, { status: 'submitted', refund: null });
    expect(await claimsOf(sent)).toEqual([]);
    held.clear();

    const { refund } = await relayer.reaches(sent, CLAIMED);
    const { input } = await a.anvil.rpc('eth_getTransactionByHash', refund.txHash);
    const { id, payload } = await b.receiptOf(sent);
    expect(input).toBe(a.tank.call('claim', id, payload).data);
  });

  test('fails aloud when the tank has run short, and an operator claims it after a deposit', async () => {
    const provider = providers.pop();
    await a.deposit(parseEther('1'), provider);
    await pauseClaims();
    const sent = await sendPaid(calls.ping(), provider);
    await relayer.reaches(sent, { refund: { waitingFor: { code: 'paused' } } });
    const retry = () => relayer.admin.post(`interop/messages/${sent.hash}/retry-refund`);
    expect(await retry()).toMatchObject({ status: 409, body: { error: 'Cannot retry the refund: it is pending' } });
    const asProvider = (...call) => a.anvil.transact({ ...a.tank.call(...call), from: provider });
    await asProvider('initiateWithdrawal', parseEther('1'));
    // The request is backdated, as moving the clock by a week would expire the receipt too.
    const requestedAt = keccak256(concat([zeroPadValue(provider, 32), toBeHex(WITHDRAWALS_SLOT, 32)]));
    await a.anvil.rpc('anvil_setStorageAt', GAS_TANK, requestedAt, ZeroHash);
    await asProvider('finalizeWithdrawal', provider);
    await resume();

    const failed = (problem) => ({ refund: { status: 'failed', error: `the gas tank is short (${problem})` } });
    const { refund } = await relayer.reaches(sent, { status: 'relayed', ...failed('InsufficientBalance') });
    await expect
      .poll(() => relayer.service.logs)
      .toContainEqual(
        expect.objectContaining({
          level: 'error',
          msg: expect.stringContaining(`${sent.hash} failed: the gas tank is short`),
        }),
      );
    expect(await relayer.metric('xrelay_interop_refunds_total{result="tank_short"}')).toBe(1);

    // Enough for the relay, and not for the claim.
    await a.deposit(BigInt(refund.amountWei), provider);
    expect((await retry()).status).toBe(200);
    await relayer.reaches(sent, failed('Panic(17)'));
    await a.deposit(parseEther('1'), provider);
    await retry();
    await relayer.reaches(sent, CLAIMED);
    expect(await claimsOf(sent)).toHaveLength(1);
  });
});

test('an empty Drippie is logged and counted, and a funded one tops up our wallets and no others', async () => {
  const terms = { threshold: parseEther('11'), value: parseEther('5') };
  const [named, found] = RELAYERS.map(({ address }) => address);
  await drippie.createDrip(providers[0], { ...terms, threshold: parseEther('1000000'), name: 'not ours' });
  await drippie.createDrip(CLAIMER.address, { ...terms, threshold: 1n });
  await drippie.createDrip(named, terms);
  await drippie.createDrip(found, { ...terms, name: 'any name' });
  const drips = (result) => relayer.metric(`xrelay_interop_drips_total{chain_id="902",result="${result}"}`);
  await expect
    .poll(relayer.lines)
    .toContainEqual(expect.stringMatching(/^Drip any name on chain 902 failed: .*unsuccessful/));
  expect(await drips('failed')).toBeGreaterThan(0);

  await drippie.fund(parseEther('100'));
  await expect.poll(() => drips('ok'), { interval: 300 }).toBe(2);
  const executed = (await drippie.events('DripExecuted')).map(({ args }) => [args.name, args.executor]);
  expect(executed.sort()).toEqual(['any name', `xrelay:${named}`].map((name) => [name, CLAIMER.address]));
  for (const wallet of [named, found])
    expect(BigInt(await b.anvil.rpc('eth_getBalance', wallet, 'latest'))).toBeGreaterThan(parseEther('14'));
  expect(await relayer.metric('xrelay_interop_drippie_balance_eth{chain_id="902"}')).toBe(90);
});

test('an empty claim wallet is topped up by a relay wallet', async () => {
  await b.anvil.setBalance(CLAIMER.address, 0n);
  await expect
    .poll(async () => BigInt(await b.anvil.rpc('eth_getBalance', CLAIMER.address, 'latest')))
    .toBe(parseEther('5'));
});
