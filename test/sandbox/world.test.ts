import { AbiCoder, keccak256, recoverAddress, Wallet, ZeroAddress, ZeroHash } from 'ethers';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { ACCOUNTS, CONTRACTS, ROUTER_VARIANTS, ROUTERS, UNREGISTERED_REMOTE_DOMAIN } from '../../sandbox/addresses.js';
import { attest, attesterPair, ATTESTERS } from '../../sandbox/attesters.js';
import { type Call, routerCall, routers, tokenMessenger, transmitter, xReserve } from '../../sandbox/contracts.js';
import { burnMessage, bytesAt, FAST, fast, genericMessage, readBurn, v1BurnMessage } from '../../sandbox/messages.js';
import { RpcError } from '../../sandbox/rpc.js';
import { type FabricateOptions, startWorld, type Transfer, type World } from '../../sandbox/world.js';

const AMOUNT = 100_000_000n;
const unregistered = { forward: { remoteDomain: UNREGISTERED_REMOTE_DOMAIN } };

let world: World;

function useWorld() {
  beforeEach(async () => {
    world = await startWorld();
  });
  afterEach(() => world.stop());
}

/** The revert string; empty if the revert has no data, and undefined if the call passes. */
async function revertOf(call: Call, from: string = ACCOUNTS.outsider): Promise<string | undefined> {
  try {
    await world.ethereum.rpc('eth_call', { from, ...call }, 'latest');
    return undefined;
  } catch (error) {
    if (!(error instanceof RpcError)) throw error;
    if (!error.data || error.data === '0x') return '';
    return AbiCoder.defaultAbiCoder().decode(['string'], bytesAt(error.data, 4))[0];
  }
}

const routerRevert = (transfer: Transfer, fee = 0n) => revertOf(routerCall(transfer.router, transfer, fee));
const transmitterRevert = ({ message, attestation, router }: Transfer) =>
  revertOf(transmitter.call('receiveMessage', message, attestation), ROUTERS[router]);

describe('the compiled stand-ins', () => {
  const marks = {
    forwarded: [
      '60297560',
      'baefb69e11baa550d7096b34e9a8dfe9d42cda51d181fcfd4c38cf9e5749902f',
      '88f0557776a847895e33e08fed583a81cbf92cfd35b7e6b2eceb494b15fe199b',
    ],
    spec: [
      '60297560',
      '25b0f19b73da95c81c9c39e4606b227a0be835ec6cba6fef79401f1957bce5b1',
      '88f0557776a847895e33e08fed583a81cbf92cfd35b7e6b2eceb494b15fe199b',
    ],
    'relay-fee': [
      '2acd85d7',
      'b1b3d3f595a1a6e6243a05d09e43f6ee675e330ae3c6377488e66485eebeb67b',
      'd3bcb21192b8555597fbf504e5e863600d119c6bea6f2b080ad7c9ccca5fe9dd',
    ],
  };

  it.each(ROUTER_VARIANTS)('the %s router holds its own selector and topics, and no other’s', (variant) => {
    for (const mark of Object.values(marks).flat()) {
      expect(routers[variant].artifact.code.includes(mark), mark).toBe(marks[variant].includes(mark));
    }
  });

  it.each([
    [routers.spec, 'settledTransfers', '0xd807567d'],
    [routers.spec, 'transmitter', '0xcec46f6c'],
    [routers.spec, 'xReserve', '0x99839d66'],
    [routers.spec, 'usdc', '0x3e413bee'],
    [routers.spec, 'operatorWallet', '0xf90ef4ac'],
    [routers.spec, 'decodeForwardParams', '0xc2e59714'],
    [routers.spec, 'OperatorRouted', '0x4d326915'],
    [routers.spec, 'RecoveredFromConsumedNonce', '0xd1e2bfef'],
    [xReserve, 'depositToRemote', '0xfaadb53b'],
    [xReserve, 'paused', '0x5c975abb'],
    [xReserve, 'isRemoteDomainRegistered', '0xf54a69c3'],
    [xReserve, 'domainDepositsPaused', '0x4a1b13ea'],
    [xReserve, 'DepositedToRemote', '0x2eef4ec6'],
    [transmitter, 'receiveMessage', '0x57ecfd28'],
    [transmitter, 'usedNonces', '0xfeb61724'],
    [transmitter, 'MessageSent', '0x8c526166'],
    [transmitter, 'MessageReceived', '0xff48c13e'],
    [tokenMessenger, 'depositForBurn', '0x8e0250ee'],
    [tokenMessenger, 'depositForBurnWithHook', '0x779b432d'],
    [tokenMessenger, 'DepositForBurn', '0x0c8c1cbd'],
    [tokenMessenger, 'MintAndWithdraw', '0x50c55e91'],
  ])('have the real signature (%#)', ({ abi }, name, start) => {
    expect((abi.getFunction(name)?.selector ?? abi.getEvent(name)?.topicHash)?.slice(0, 10)).toBe(start);
  });
});

it('attestations recover to the attesters', () => {
  for (let round = 0; round < 20; round++) {
    const message = burnMessage();
    const signers = [0, 65].map((offset) => recoverAddress(keccak256(message), bytesAt(attest(message), offset, 65)));
    expect(signers).toEqual(ATTESTERS.map(({ address }) => address));
  }
});

describe.each(ROUTER_VARIANTS)('the %s router', (router) => {
  useWorld();

  it('forwards, falls back, routes to the operator and recovers', async () => {
    const cases = [{}, unregistered, { hookData: '0x' }, { hookData: '0xdead' }, { destinationCaller: ZeroHash }];
    const transfers = cases.map((options) => world.fabricate({ router, ...options }));
    await world.outsider.callTransmitter(transfers[4]!);
    const first = await world.outsider.callRouter(transfers[0]!);
    await world.outsider.callRouterForAll(transfers.slice(1));

    const outcomes = ['forwarded', 'fallback', 'operator_routed', 'operator_routed', 'forwarded'];
    const settlements = await world.audit.settlements(router);
    expect(settlements).toMatchObject(
      transfers.map(({ nonce }, i) => ({ nonce, outcome: outcomes[i], amount: AMOUNT, recovered: i === 4 })),
    );
    expect(settlements[0]).toMatchObject({ txHash: first.transactionHash, caller: ACCOUNTS.outsider });
    const holders = [CONTRACTS.xReserve, ACCOUNTS.fallbackRecipient, ACCOUNTS.operator, ROUTERS[router]];
    const balances = await Promise.all(holders.map((holder) => world.audit.usdcBalance(holder)));
    expect(balances).toEqual([2n * AMOUNT, AMOUNT, 2n * AMOUNT, 0n]);
    expect(await routerRevert(transfers[0]!)).toBe('transfer settled');
  });

  it('reverts with the real strings', async () => {
    const cases: [FabricateOptions, string][] = [
      [{ message: v1BurnMessage() }, 'message too short'],
      [{ message: genericMessage() }, 'message too short'],
      [{ destinationDomain: 3 }, 'invalid destinationDomain'],
      [{ destinationCaller: ACCOUNTS.user }, 'invalid destinationCaller'],
      [{ mintRecipient: ACCOUNTS.user }, 'invalid mintRecipient'],
      [{ feeExecuted: AMOUNT }, 'invalid fee'],
      [fast(1), 'receive reverted'],
      [{ nonce: ZeroHash }, 'insufficient recovered'],
      [{ forward: { fallbackRecipient: ZeroAddress } }, 'zero fallback'],
    ];
    for (const [options, reason] of cases) {
      expect(await routerRevert(world.fabricate({ router, ...options }))).toBe(reason);
    }
    const otherForm = routerCall(router === 'relay-fee' ? 'spec' : 'relay-fee', { message: '0x', attestation: '0x' });
    expect(await revertOf({ ...otherForm, to: ROUTERS[router] })).toBe('');
  });
});

describe('Ethereum', () => {
  useWorld();

  it('pays a relay fee within the user’s maximum', async () => {
    const transfer = world.fabricate({ router: 'relay-fee', amount: 50n, forward: { relayMaxFee: 60n } });
    expect(await routerRevert(transfer, 61n)).toBe('relay fee exceeds max');
    expect(await routerRevert(transfer, 50n)).toBe('relay fee too high');
    await world.outsider.callRouter(transfer, 10n);
    expect(await world.audit.settlements('relay-fee')).toMatchObject([{ amount: 40n, relayFee: 10n }]);
    expect(await world.audit.usdcBalance(ACCOUNTS.outsider)).toBe(10n);
  });

  it('gives the true reason when the transmitter is asked', async () => {
    const cases: [FabricateOptions, string][] = [
      [{ message: '0x00000001' }, 'Invalid message: too short'],
      [{ destinationDomain: 3 }, 'Invalid destination domain'],
      [{ destinationCaller: ACCOUNTS.user }, 'Invalid caller for message'],
      [{ version: 2 }, 'Invalid message version'],
      [{ nonce: ZeroHash }, 'Nonce already used'],
      [{ sender: ACCOUNTS.user }, 'Remote TokenMessenger unsupported'],
      [{ finalityThresholdExecuted: 499 }, 'Unsupported finality threshold'],
      [{ message: genericMessage() }, 'Invalid burn message: too short'],
      [{ bodyVersion: 2 }, 'Invalid message body version'],
      [fast(1), 'Message expired and must be re-signed'],
      [{ feeExecuted: AMOUNT }, 'Fee equals or exceeds amount'],
      [{ feeExecuted: 2n, maxFee: 1n }, 'Fee exceeds max fee'],
      [{ burnToken: ACCOUNTS.user }, 'Mint token not supported'],
    ];
    for (const [options, reason] of cases) expect(await transmitterRevert(world.fabricate(options))).toBe(reason);
  });

  it('checks signatures against attesters that can change', async () => {
    const transfer = world.fabricate();
    const signedBy = (attesters: typeof ATTESTERS) =>
      transmitterRevert({ ...transfer, attestation: attest(transfer.message, attesters) });
    const others = attesterPair('others');
    expect(await signedBy(ATTESTERS.slice(1))).toBe('Invalid attestation length');
    expect(await signedBy(ATTESTERS.toReversed())).toBe('Invalid signature order or dupe');
    expect(await signedBy(others)).toBe('Invalid signature: not attester');
    for (const { address } of others) await world.admin.enableAttester(address);
    expect(await signedBy(others)).toBeUndefined();
  });

  it('obeys each switch, on and off', async () => {
    const transfer = world.fabricate(unregistered);
    const cases = [
      ['pauseTransmitter', 'receive reverted', 'Pausable: paused'],
      ['pauseUsdc', 'receive reverted', 'Pausable: paused'],
      ['spendMinterAllowance', 'receive reverted', 'FiatToken: mint amount exceeds minterAllowance'],
      ['breakMinting', 'receive reverted', 'Sandbox: unexplained failure'],
      ['breakRouters', 'Sandbox: unexplained failure', undefined],
    ] as const;
    for (const [name, ...reasons] of cases) {
      await world.admin[name](true);
      expect([await routerRevert(transfer), await transmitterRevert(transfer)]).toEqual(reasons);
      await world.admin[name](false);
      expect(await routerRevert(transfer)).toBeUndefined();
    }
    await world.admin.blacklist(ACCOUNTS.fallbackRecipient);
    expect(await routerRevert(transfer)).toBe('Blacklistable: account is blacklisted');
  });

  it('falls back while a remote domain is paused', async () => {
    await world.admin.pauseDomain();
    await world.outsider.callRouter(world.fabricate());
    expect(await world.audit.settlements()).toMatchObject([{ outcome: 'fallback' }]);
  });

  it('takes about 300k gas to forward, which an estimate made during a pause does not cover', async () => {
    await world.outsider.callRouter(world.fabricate());
    expect(Number((await world.outsider.callRouter(world.fabricate())).gasUsed) / 300_000).toBeCloseTo(1, 1);

    await world.ethereum.setAutomine(false);
    await world.admin.pauseXReserve();
    const call = routerCall('forwarded', world.fabricate());
    const gasLimit = (BigInt(await world.ethereum.rpc<string>('eth_estimateGas', call)) * 12n) / 10n;
    const unsigned = { ...call, chainId: 1, gasLimit, maxFeePerGas: 10n ** 10n, maxPriorityFeePerGas: 1n };
    const signed = await new Wallet(world.relayer.privateKey).signTransaction(unsigned);
    const hash = await world.ethereum.rpc('eth_sendRawTransaction', signed);
    await world.admin.pauseXReserve(false);
    await world.ethereum.mine();

    expect(await world.audit.transactionsFrom(world.relayer.address)).toMatchObject([
      { hash, nonce: 0, to: ROUTERS.forwarded, status: 'reverted', gasLimit },
    ]);
  });

  it('forgets a settlement in a reorg, and keeps its contracts', async () => {
    const transfer = world.fabricate();
    await world.outsider.callRouter(transfer);
    expect(await world.audit.isSettled(transfer)).toBe(true);
    await world.ethereum.reorg();
    expect(await world.audit.isSettled(transfer)).toBe(false);
    expect(await world.audit.settlements()).toEqual([]);
    await world.outsider.callRouter(transfer);
    expect(await world.audit.settlements()).toHaveLength(1);
  });
});

describe('Iris', () => {
  useWorld();

  const get = (path: string) => fetch(`${world.iris.url}/v2/${path}`);
  const poll = async ({ sourceDomain, txHash }: Transfer) =>
    (await (await get(`messages/${sourceDomain}?transactionHash=${txHash}`)).json()).messages;
  const reattest = ({ nonce }: Transfer) => fetch(`${world.iris.url}/v2/reattest/${nonce}`, { method: 'POST' });

  it('attests a real burn after its delay, and the router accepts the result', async () => {
    Object.assign(world.iris, { attestationDelayMs: 60_000, delayReason: 'amount_above_max' });
    const burn = await world.burn({ minFinalityThreshold: FAST, maxFee: 50_000n });
    expect(await poll(burn)).toMatchObject([{ status: 'pending_confirmations', delayReason: 'amount_above_max' }]);

    world.iris.attestationDelayMs = 0;
    const [entry] = await poll(burn);
    expect(entry).toMatchObject({ status: 'complete', eventNonce: burn.nonce, cctpVersion: 2 });
    expect(entry.decodedMessage.decodedMessageBody).toMatchObject({ feeExecuted: '10000', expirationBlock: '7201' });
    await world.outsider.callRouter({ ...entry, router: 'forwarded' });
    expect(await world.audit.usdcBalance(CONTRACTS.xReserve)).toBe(AMOUNT - 10_000n);

    expect((await get(`messages/6?nonce=${burn.nonce}`)).status).toBe(200);
    expect((await get(`messages/3?transactionHash=${burn.txHash}`)).status).toBe(404);
  });

  it('lists every burn of a transaction, in changing order', async () => {
    const burns = await world.burnMany([{ mintRecipient: ACCOUNTS.outsider }, {}, { hookData: '0x' }]);
    const [a, b, c] = burns.map(({ nonce }) => ({ eventNonce: nonce, status: 'complete' }));
    const pending = { ...c, status: 'pending_confirmations' };
    burns[2]!.entry.pending = true;
    world.iris.rotateOrder = true;
    expect(await poll(burns[0]!)).toMatchObject([a, b, pending]);
    expect(await poll(burns[0]!)).toMatchObject([b, pending, a]);
  });

  it('re-attests after serving the stale bytes a few more times', async () => {
    const transfer = world.fabricate(fast(1));
    world.iris.staleReplies = 2;
    expect((await reattest(transfer)).status).toBe(200);
    for (let i = 0; i < 2; i++) expect(await poll(transfer)).toMatchObject([{ message: transfer.message }]);

    const [entry] = await poll(transfer);
    expect(readBurn(entry.message)).toMatchObject({ nonce: transfer.nonce, expirationBlock: 0n });
    expect(await routerRevert({ ...transfer, ...entry })).toBeUndefined();
    expect((await reattest(transfer)).status).toBe(400);
    expect(world.iris.reattestations).toHaveLength(2);
  });

  it('misbehaves on request', async () => {
    world.iris.override = ({ domain }) => (domain === 1 ? { status: 429, headers: { 'retry-after': '7' } } : undefined);
    expect((await get('messages/1?nonce=1')).headers.get('retry-after')).toBe('7');
    expect(await (await get('burn/USDC/fees/6/0')).json()).toHaveLength(2);
    world.iris.override = () => 'hang';
    await expect(fetch(world.iris.url, { signal: AbortSignal.timeout(200) })).rejects.toThrow(/timeout/);
  });
});
