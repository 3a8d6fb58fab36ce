import { keccak256, parseEther, parseUnits, toQuantity, type TransactionRequest, Wallet, ZeroAddress } from 'ethers';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, vi } from 'vitest';
import { type Anvil, startAnvil } from '../../sandbox/anvil.js';
import { type FaultProxy, type FaultProxyOptions, startFaultProxy } from '../../sandbox/fault-proxy/fault-proxy.js';

const CHAIN_ID = 31337;
const SEND = 'eth_sendRawTransaction';
const gwei = (amount: number) => parseUnits(String(amount), 'gwei');

let anvil: Anvil;
let proxy: FaultProxy;
let wallet: Wallet;

beforeAll(async () => {
  anvil = await startAnvil({ chainId: CHAIN_ID, slotsInEpoch: 1, args: ['--no-mining'] });
});
afterAll(() => anvil.stop());

function useProxy(options?: FaultProxyOptions) {
  beforeEach(async () => {
    proxy = await startFaultProxy(anvil.url, options);
    wallet = new Wallet(Wallet.createRandom().privateKey);
    await proxy.dropPooled();
    await anvil.setBalance(wallet.address, parseEther('10'));
  });
  afterEach(() => proxy.close());
}

const post = (body: unknown) => fetch(proxy.url, { method: 'POST', body: JSON.stringify(body) });
const request = (method: string, params: unknown[] = [], id: unknown = 1) => ({ jsonrpc: '2.0', id, method, params });

async function rpc<Result = string>(method: string, ...params: unknown[]): Promise<Result> {
  const reply = (await (await post(request(method, params))).json()) as { result: Result; error?: Error };
  if (reply.error) throw new Error(reply.error.message);
  return reply.result;
}

function sign(nonce: number, maxFee = 100, tip = 2, more: TransactionRequest = {}): Promise<string> {
  const fees = { maxFeePerGas: gwei(maxFee), maxPriorityFeePerGas: gwei(tip) };
  return wallet.signTransaction({ chainId: CHAIN_ID, to: ZeroAddress, gasLimit: 100_000, nonce, ...fees, ...more });
}

const send = async (...args: Parameters<typeof sign>) => rpc(SEND, await sign(...args));
const verdicts = () => proxy.transactions.map(({ verdict }) => verdict);
const nonceAt = async (tag: string) => Number(await rpc('eth_getTransactionCount', wallet.address, tag));

async function minedByNextBlock(...hashes: string[]): Promise<boolean[]> {
  await anvil.mine();
  return Promise.all(hashes.map(async (hash) => (await anvil.receipt(hash)) !== null));
}

describe('forwarding and recording', () => {
  useProxy();

  it('passes calls and batches through, and counts them', async () => {
    expect(Number(await rpc('eth_chainId'))).toBe(CHAIN_ID);
    const batch = await post([request('net_version', [], 'a'), request('nonsense', [], 7), request('eth_chainId')]);
    expect(await batch.json()).toMatchObject([{ id: 'a', result: '31337' }, { id: 7, error: {} }, { id: 1 }]);

    expect(proxy.counts).toEqual({ eth_chainId: 2, net_version: 1, nonsense: 1 });
    expect(proxy.calls[0]).toEqual({ method: 'eth_chainId', params: [], at: expect.any(Number) });
    proxy.clearRecords();
    expect(proxy.count()).toBe(0);
  });

  it('records each offered transaction, decoded, with its verdict', async () => {
    const raw = await sign(0, 100, 2, { data: '0x1234' });
    await post([request(SEND, [raw]), request('eth_chainId')]);
    await expect(rpc(SEND, raw)).rejects.toThrow();
    await expect(rpc(SEND, '0x00')).rejects.toThrow();

    const fees = { maxFeePerGas: gwei(100), maxPriorityFeePerGas: gwei(2) };
    const fields = { hash: keccak256(raw), from: wallet.address, to: ZeroAddress, nonce: 0, data: '0x1234', ...fees };
    expect(proxy.transactions).toMatchObject([
      { ...fields, verdict: 'accepted' },
      { ...fields, verdict: 'refused', error: 'transaction already imported' },
    ]);
  });

  it('answers a malformed request with an error', async () => {
    for (const body of [null, [], {}, [1]]) expect(await (await post(body)).json()).toHaveProperty('error');
  });
});

describe('faults', () => {
  useProxy();

  it('apply n times, or until cleared, to the calls that match', async () => {
    const error = { code: -32005, message: 'slow down' };
    const twice = proxy.inject({ method: 'eth_chainId', times: 2, answer: { error } });
    const lasting = proxy.inject({ when: ({ params }) => params[0] === ZeroAddress, answer: { result: '0xbad' } });

    const batch = await post([request('eth_chainId'), request('net_version')]);
    expect(await batch.json()).toMatchObject([{ error }, { result: '31337' }]);
    await expect(rpc('eth_chainId')).rejects.toThrow('slow down');
    expect(Number(await rpc('eth_chainId'))).toBe(CHAIN_ID);
    expect(twice.hits).toBe(2);

    expect(await rpc('eth_getCode', ZeroAddress, 'latest')).toBe('0xbad');
    lasting.clear();
    expect(await rpc('eth_getCode', ZeroAddress, 'latest')).toBe('0x');
  });

  it('answer with any HTTP response, for a whole batch too', async () => {
    const http = { status: 429, body: '<html>busy</html>', headers: { 'retry-after': '2' } };
    proxy.inject({ method: 'eth_chainId', answer: { http } });
    const reply = await post([request('net_version'), request('eth_chainId')]);
    expect([reply.status, reply.headers.get('retry-after'), await reply.text()]).toEqual([429, '2', http.body]);
  });

  it('hang one call until cleared, while others are served', async () => {
    const fault = proxy.inject({ times: 1, answer: 'hang' });
    const settled = vi.fn();
    const hanging = rpc('eth_chainId').finally(settled);
    await fault.hit;
    await rpc('eth_chainId');
    expect(settled).not.toHaveBeenCalled();
    proxy.clearFaults();
    await expect(hanging).rejects.toThrow('fetch failed');
  });

  it('reset before the node sees a transaction, or lose the reply after', async () => {
    proxy.inject({ method: SEND, times: 1, answer: 'reset' });
    proxy.inject({ method: SEND, times: 1, answer: 'lose-reply' });
    await expect(send(0)).rejects.toThrow('fetch failed');
    expect(await anvil.pendingCount()).toBe(0);
    await expect(send(0)).rejects.toThrow('fetch failed');
    expect(await anvil.pendingCount()).toBe(1);
    expect(verdicts()).toEqual(['not-forwarded', 'accepted']);
  });

  it('swallow a transaction and nothing else', async () => {
    proxy.inject({ answer: 'swallow' });
    expect(await send(0)).toBe(keccak256(await sign(0)));
    expect(await nonceAt('pending')).toBe(0);
    expect(verdicts()).toEqual(['swallowed']);
  });

  it('run callbacks on either side of the node, before the caller hears', async () => {
    const pooled: number[] = [];
    const look = async () => pooled.push(await anvil.pendingCount());
    proxy.inject({ method: SEND, before: look, after: look });
    await send(0);
    expect(pooled).toEqual([0, 1]);
  });

  it('report a callback that threw when the proxy closes', async () => {
    const other = await startFaultProxy(anvil.url);
    other.inject({ before: () => Promise.reject(new Error('oops')) });
    await fetch(other.url, { method: 'POST', body: JSON.stringify(request('eth_chainId')) });
    await expect(other.close()).rejects.toThrow('callback threw');
  });

  it('include going down and coming back on the same port', async () => {
    const { url } = proxy;
    await rpc('eth_chainId');
    await proxy.down();
    await expect(rpc('eth_chainId')).rejects.toThrow('fetch failed');
    await proxy.up();
    expect([proxy.url, Number(await rpc('eth_chainId'))]).toEqual([url, CHAIN_ID]);
  });
});

describe('the view of the chain', () => {
  useProxy();
  const heightOf = async (tag: string) =>
    Number((await rpc<{ number: string }>('eth_getBlockByNumber', tag, false)).number);

  it.each(['lagBlocks', 'frozenAt'] as const)('with %s, hides the newest blocks from every method', async (kind) => {
    await anvil.mine(5);
    const shown = await anvil.blockNumber();
    // Creation code that emits one log.
    const hash = await send(0, 100, 2, { to: null, data: '0x60006000a0' });
    await anvil.mine(3);
    const { blockHash } = await rpc<{ blockHash: string }>('eth_getTransactionReceipt', hash);
    const range = { fromBlock: toQuantity(shown), toBlock: toQuantity(shown + 3) };
    const hidden = toQuantity(shown + 1);

    proxy.setView({ [kind]: kind === 'lagBlocks' ? 3 : shown });
    expect(Number(await rpc('eth_blockNumber'))).toBe(shown);
    expect([await heightOf('latest'), await heightOf('finalized')]).toEqual([shown, shown - 2]);
    expect(await rpc('eth_getBlockByNumber', hidden, false)).toBeNull();
    expect(await rpc('eth_getBlockByHash', blockHash, false)).toBeNull();
    expect(await rpc('eth_getBlockReceipts', hidden)).toBeNull();
    expect(await rpc('eth_getTransactionReceipt', hash)).toBeNull();
    expect(await rpc('eth_getTransactionByHash', hash)).toBeNull();
    expect([await nonceAt('latest'), await nonceAt('pending')]).toEqual([0, 0]);
    expect(BigInt(await rpc('eth_getBalance', wallet.address))).toBe(parseEther('10'));
    await expect(nonceAt(hidden)).rejects.toThrow('header not found');
    // Creation code that returns the block number.
    expect(Number(await rpc('eth_call', { data: '0x4360005260206000f3' }, 'latest'))).toBe(shown);
    expect(await rpc('eth_feeHistory', '0x1', 'latest', [])).toMatchObject({ oldestBlock: toQuantity(shown) });
    expect(await rpc('eth_getLogs', range)).toEqual([]);
    await expect(rpc('eth_getLogs', { blockHash })).rejects.toThrow('unknown block');

    await anvil.mine();
    expect(await heightOf('latest')).toBe(kind === 'lagBlocks' ? shown + 1 : shown);
    proxy.setView({});
    expect(await rpc('eth_getLogs', range)).toHaveLength(1);
  });

  it('hides receipts while the nonce advances', async () => {
    const hash = await send(0);
    await anvil.mine();
    proxy.setView({ hideReceipts: true });
    expect([await rpc('eth_getTransactionReceipt', hash), await nonceAt('latest')]).toEqual([null, 1]);
  });

  it('claims another chain id', async () => {
    proxy.setView({ chainId: 10 });
    expect([await rpc('eth_chainId'), await rpc('net_version')]).toEqual(['0xa', '10']);
  });
});

describe("geth's pool", () => {
  useProxy({ gethPool: true });

  it('knows a transaction until it is dropped or mined', async () => {
    await send(0);
    await expect(send(0)).rejects.toThrow('already known');
    await anvil.rpc('anvil_dropAllTransactions');
    await send(0);
    await anvil.mine();
    await expect(send(0)).rejects.toThrow('nonce too low: next nonce 1, tx nonce 0');
  });

  it.each([0, 1])('demands a tenth more on both fees to replace nonce %i', async (nonce) => {
    await send(nonce, 100, 10);
    await expect(send(nonce, 200, 10.9)).rejects.toThrow('replacement transaction underpriced');
    await expect(send(nonce, 109, 20)).rejects.toThrow('replacement transaction underpriced');
    const replacement = await send(nonce, 110, 11);
    await expect(send(nonce, 120, 12)).rejects.toThrow('replacement transaction underpriced');
    if (nonce > 0) await send(0);
    expect(await minedByNextBlock(replacement)).toEqual([true]);
  });

  it("needs the balance to cover all of a sender's transactions, even when offered at once", async () => {
    await anvil.setBalance(wallet.address, parseEther('0.025'));
    await expect(send(0, 300)).rejects.toThrow(/^insufficient funds for gas \* price \+ value: balance \d+, tx cost/);
    await Promise.allSettled([send(0), send(1), send(2)]);
    expect(verdicts().sort()).toEqual(['accepted', 'accepted', 'refused', 'refused']);

    const { nonce } = proxy.transactions.find(({ verdict }) => verdict === 'accepted')!;
    await expect(send(nonce, 151, 3)).rejects.toThrow('tx bumped');
    await send(nonce, 150, 3);
  });

  it('has a minimum tip and a fee ceiling', async () => {
    await proxy.setPool({ minimumTip: gwei(2) });
    await expect(send(0, 100, 1)).rejects.toThrow('transaction gas price below minimum: gas tip cap 1000000000');
    await expect(send(0, 15_000)).rejects.toThrow('tx fee (1.50 ether) exceeds the configured cap (1.00 ether)');
    await send(0, 10_000);
  });

  it('gives a delegated account one transaction in flight', async () => {
    await anvil.rpc('anvil_setCode', wallet.address, `0xef0100${'11'.repeat(20)}`);
    await expect(send(1)).rejects.toThrow('gapped-nonce tx from delegated accounts');
    await send(0);
    await expect(send(1)).rejects.toThrow('in-flight transaction limit reached for delegated accounts');
    expect(await minedByNextBlock(await send(0, 110, 3))).toEqual([true]);
    await send(1);
  });

  it('lets blocks pass a cheap transaction over, and those behind it, until it is replaced', async () => {
    await proxy.setPool({ minerMinimumTip: gwei(5) });
    const [cheap, behind] = [await send(0, 100, 2), await send(1, 100, 5)];
    expect(await minedByNextBlock(cheap, behind)).toEqual([false, false]);
    expect([await nonceAt('latest'), await nonceAt('pending')]).toEqual([0, 2]);
    expect(await rpc('eth_getTransactionByHash', cheap)).toMatchObject({ hash: cheap, blockNumber: null });
    await expect(send(0, 100, 2)).rejects.toThrow('already known');
    await expect(send(0, 100, 5)).rejects.toThrow('replacement transaction underpriced');

    const [better, enough] = [await send(0, 110, 3), await send(0, 121, 5)];
    expect(await minedByNextBlock(cheap, better, enough, behind)).toEqual([false, false, true, true]);
    expect(verdicts()).toEqual(['held', 'accepted', 'refused', 'refused', 'held', 'accepted']);
  });

  it("mines a held transaction once the miner's minimum falls, unless it was dropped", async () => {
    await proxy.setPool({ minerMinimumTip: gwei(5) });
    const dropped = await send(0, 100, 3);
    await proxy.dropPooled();
    const kept = await send(0, 100, 2);
    await proxy.setPool({ minerMinimumTip: 0n });
    expect(await minedByNextBlock(dropped, kept)).toEqual([false, true]);
  });
});
