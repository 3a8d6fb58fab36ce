import { concat, keccak256, parseEther, toQuantity, Wallet, ZeroAddress } from 'ethers';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { ACCOUNTS, sandboxKey } from '../../sandbox/addresses.js';
import { Unavailable } from '../../src/application/errors.js';
import { revertReason } from '../../src/infrastructure/evm/contracts.js';
import { EvmChain } from '../../src/infrastructure/evm/evm-chain.js';
import { systemClock } from '../../src/infrastructure/system-clock.js';
import { refusal, startPool } from './rpc-support.js';

const SEND = 'eth_sendRawTransaction';
const GWEI = 10n ** 9n;
const ADVICE = 'eth_maxPriorityFeePerGas';
const WILD = 150n * GWEI;
const wei = (amount) => ({ result: toQuantity(amount) });
const wallet = new Wallet(sandboxKey('chain').privateKey);
const ME = wallet.address.toLowerCase();
const CALL = { to: ACCOUNTS.operator, data: '0x', accessList: [] };

/** Runtime code. */
const REVERTS_WITH_DEADBEEF = '0x63deadbeef6000526004601cfd';
const LOGS = '0x60006000a000';
const ANSWERS_1000 = '0x6103e860005260206000f3';
const HALTS = {
  invalidOpcode: '0xfe',
  unknownOpcode: '0x0c',
  endlessLoop: '0x5b600056',
  emptyStack: '0x50',
  badJump: '0x600056',
  noReturnData: '0x6001600060003e',
};

const sign = (nonce, changes = {}) => {
  const fees = { maxFeePerGas: 100n * GWEI, maxPriorityFeePerGas: GWEI };
  return wallet.signTransaction({ chainId: 1, nonce, to: CALL.to, gasLimit: 100_000, ...fees, ...changes });
};

/** Mining is left to the test. */
async function startChain({ finality = 'finalized', ...options } = {}) {
  const { anvil, proxies, pool } = await startPool(options);
  await anvil.setBalance(ME, parseEther('1'));
  await anvil.setAutomine(false);
  await pool.verify();
  const setCode = (code, address = CALL.to) => anvil.rpc('anvil_setCode', address, code);

  async function include(nonce, changes?) {
    const txHash = await anvil.rpc(SEND, await sign(nonce, changes));
    await anvil.mine();
    const { blockNumber, blockHash } = await anvil.receipt(txHash);
    return { txHash, blockNumber: Number(blockNumber), blockHash };
  }
  return { anvil, proxies, proxy: proxies[0], chain: new EvmChain(pool, finality), include, setCode };
}

describe('blocks', () => {
  test('gives the final height by the tag or by a depth, and none where there is none', async () => {
    const { anvil, proxy, chain } = await startChain({ node: { slotsInEpoch: 2 } });
    await anvil.mine(10);
    expect(await chain.finalNumber(10)).toBe(6);
    proxy.inject({ answer: refusal(-39001, 'finalized block not found') });
    expect(await chain.finalNumber(10)).toBeNull();

    const { chain: byDepth } = await startChain({ finality: 3 });
    expect([await byDepth.finalNumber(2), await byDepth.finalNumber(10)]).toEqual([null, 7]);
  });

  test.for([0, 1, 5])('forgets hashes after a reorg with %i more blocks on it, and not before', async (more) => {
    const { anvil, proxy, chain, include } = await startChain();
    const { blockNumber, blockHash } = await include(0);
    await anvil.mine(3);
    await chain.head();
    expect(await chain.blockHash(blockNumber)).toBe(blockHash);
    await anvil.mine();
    proxy.clearRecords();
    const { number } = await chain.head();
    expect(await chain.blockHash(blockNumber)).toBe(blockHash);
    expect(proxy.count()).toBe(1);
    expect(await chain.blockHash(number + 1)).toBeNull();

    await anvil.reorg(5);
    if (more > 0) await anvil.mine(more);
    const replaced = await chain.blockHash(blockNumber, { fresh: true });
    expect(replaced).not.toBe(blockHash);
    await chain.head();
    expect(await chain.blockHash(blockNumber)).toBe(replaced);
  });

  test.for(['finalized', 4])('takes no final hash from a node on a lost fork, with finality %s', async (finality) => {
    const { anvil, proxy, chain, include } = await startChain({ finality, node: { slotsInEpoch: 2 } });
    await include(0);
    const blockOne = () => anvil.rpc('eth_getBlockByNumber', '0x1', false);
    const orphan = await blockOne();
    await anvil.reorg();
    await anvil.mine(9);
    expect(await chain.finalNumber((await chain.head()).number)).toBe(6);

    const lostFork = [
      proxy.inject({ method: 'eth_getBlockByNumber', answer: { result: orphan } }),
      proxy.inject({ method: 'eth_getBlockByHash', answer: { result: null } }),
    ];
    expect(await chain.blockHash(1, { fresh: true })).toBeNull();
    for (const fault of lostFork) fault.clear();
    expect(await chain.blockHash(1, { fresh: true })).toBe((await blockOne()).hash);
    proxy.clearRecords();
    await chain.blockHash(2, { fresh: true });
    expect(proxy.count()).toBe(0);
  });

  test('reads a block far below the final one in a single call', async () => {
    const { anvil, proxy, chain, include } = await startChain({ node: { slotsInEpoch: 2 } });
    const { blockNumber, blockHash } = await include(0);
    await anvil.mine(270);
    await chain.finalNumber(271);
    proxy.clearRecords();
    expect(await chain.blockHash(blockNumber, { fresh: true })).toBe(blockHash);
    expect(proxy.count()).toBe(1);
  });
});

describe('the market and accounts', () => {
  test("gives the next block's base fee and the tip that recent blocks paid, if the advice is higher", async () => {
    const { anvil, proxy, chain, include } = await startChain();
    proxy.inject({ method: ADVICE, answer: wei(WILD) });
    for (const nonce of [0, 1, 2]) await include(nonce, { maxPriorityFeePerGas: BigInt(nonce + 2) * GWEI });
    const market = await chain.market();
    await anvil.mine();
    const { baseFeePerGas } = await anvil.rpc('eth_getBlockByNumber', 'latest', false);
    expect(market).toEqual({ baseFee: BigInt(baseFeePerGas), tip: 3n * GWEI });
  });

  test.for([1, 3])("follows no stranger's wild tip in %i of the recent blocks", async (blocks) => {
    const { proxy, chain, include } = await startChain();
    proxy.inject({ method: ADVICE, answer: wei(GWEI) });
    for (let nonce = 0; nonce < blocks; nonce++)
      await include(nonce, { maxFeePerGas: 2n * WILD, maxPriorityFeePerGas: WILD });
    expect((await chain.market()).tip).toBe(GWEI);
  });

  test('does not take the tips of its own transactions for the going one', async () => {
    const { chain, include } = await startChain();
    const mined = [];
    for (const nonce of [0, 1, 2, 3]) mined.push(await include(nonce, { maxPriorityFeePerGas: 4n * GWEI }));
    for (const { txHash } of mined) await chain.receipt(txHash);
    expect((await chain.market()).tip).toBe(GWEI);
  });

  test.for([
    ['leaves a tip', 3n * GWEI, 2n * GWEI],
    ['leaves none', GWEI / 2n, GWEI / 2n],
  ])("checks wild advice on a quiet chain against another endpoint's gas price, which %s", async ([, price, tip]) => {
    const { proxies, chain } = await startChain({ endpoints: 2 });
    proxies[0].inject({ method: 'eth_feeHistory', answer: { result: { baseFeePerGas: [toQuantity(GWEI)] } } });
    for (const method of [ADVICE, 'eth_gasPrice']) proxies[0].inject({ method, answer: wei(WILD) });
    proxies[1].inject({ method: 'eth_gasPrice', answer: wei(price) });
    expect((await chain.market()).tip).toBe(tip);
  });

  test('lets advice double once unchecked, but not again and again', async () => {
    const { proxy, chain } = await startChain();
    proxy.inject({ method: 'eth_feeHistory', answer: { result: { baseFeePerGas: [toQuantity(GWEI)] } } });
    proxy.inject({ method: 'eth_gasPrice', answer: wei(2n * GWEI) });
    const tips = [];
    for (const advice of [1n, 2n, 4n]) {
      proxy.inject({ method: ADVICE, answer: wei(advice * GWEI), times: 1 });
      tips.push((await chain.market()).tip / GWEI);
    }
    expect(tips).toEqual([1n, 2n, 1n]);
  });

  test('recounts at the given block, on another endpoint', async () => {
    const { proxy, chain, include } = await startChain({ endpoints: 2 });
    const { blockNumber } = await include(0);
    await include(1);
    proxy.inject({ method: 'eth_getTransactionCount', answer: wei(1_000_000_001) });
    expect([(await chain.account(ME)).nonce, await chain.recount(ME, blockNumber)]).toEqual([1_000_000_001, 1]);
  });

  test('falls back on the head and the suggested tip where there is no fee history', async () => {
    const { proxy, chain } = await startChain();
    proxy.inject({ method: 'eth_feeHistory', answer: refusal(-32601, 'method not found') });
    expect(await chain.market()).toEqual({ baseFee: GWEI, tip: GWEI });
  });

  test('gives the gas price on a chain with no base fee', async () => {
    const { anvil, chain } = await startChain({ node: { args: ['--hardfork', 'berlin'] } });
    expect(await chain.market()).toEqual({ baseFee: null, tip: BigInt(await anvil.rpc('eth_gasPrice')) });
  });

  test('tells mined nonces from pooled ones, and a delegated account from a plain one', async () => {
    const { chain, setCode } = await startChain();
    await chain.broadcast(await sign(0), 'call');
    expect(await chain.account(ME)).toEqual({ nonce: 0, balance: parseEther('1'), delegated: false });
    expect(await chain.pendingNonce(ME)).toBe(1);
    await setCode(concat(['0xef0100', CALL.to]), ACCOUNTS.feeRecipient);
    expect(await chain.account(ACCOUNTS.feeRecipient)).toMatchObject({ delegated: true });
  });
});

describe('estimates', () => {
  test("gives gas, a revert's raw data, or a failure with none", async () => {
    const { chain, setCode } = await startChain();
    expect(await chain.estimate(ME, CALL)).toEqual({ ok: true, gas: 21_000n });
    await setCode(REVERTS_WITH_DEADBEEF);
    expect(await chain.estimate(ME, CALL)).toEqual({ ok: false, revertData: '0xdeadbeef' });
    for (const code of Object.values(HALTS)) {
      await setCode(code);
      expect(await chain.estimate(ME, CALL)).toEqual({ ok: false, revertData: null });
    }
  });

  test("reads a revert in each client's form, whatever its text says", async () => {
    const { proxy, chain } = await startChain();
    for (const [answer, reason] of [
      [refusal(-32000, 'execution reverted: rate limit exceeded'), 'rate limit exceeded'],
      [refusal(-32015, 'VM execution error.', 'Reverted 0xdeadbeef'), 'revert data 0xdeadbeef'],
      [refusal(-32603, 'execution reverted', { data: '0xdeadbeef' }), 'revert data 0xdeadbeef'],
      [refusal(-32000, 'gas required exceeds allowance (30000000)'), null],
    ]) {
      proxy.inject({ method: 'eth_estimateGas', answer, times: 1 });
      const { ok, revertData } = await chain.estimate(ME, CALL);
      expect([ok, revertReason(revertData)]).toEqual([false, reason]);
    }
  });

  test('never reads a rate limit, or any other trouble of the node, as a revert', async () => {
    const { proxy, chain } = await startChain();
    for (const answer of [
      { http: { status: 429, body: JSON.stringify(refusal(3, 'execution reverted')) } },
      refusal(429, 'Your app has exceeded its compute units per second capacity'),
      refusal(-32005, 'daily request count exceeded, request rate limited'),
      refusal(-32016, 'over rate limit'),
      refusal(-32000, 'header not found'),
      refusal(-32000, 'execution aborted (timeout = 5s)'),
      refusal(-32000, 'insufficient funds for gas * price + value'),
      { http: { status: 502, body: 'execution reverted' } },
      { result: null },
      'reset',
    ]) {
      const fault = proxy.inject({ method: 'eth_estimateGas', answer });
      await expect(chain.estimate(ME, CALL), JSON.stringify(answer)).rejects.toBeInstanceOf(Unavailable);
      fault.clear();
    }
  });
});

describe('rehearsals', () => {
  const SIMULATE = 'eth_simulateV1';
  const rehearse = (chain, gas = 100_000n) => chain.rehearse(ME, CALL, gas);
  function skipAhead(ms) {
    const now = vi.spyOn(systemClock, 'now').mockReturnValue(systemClock.now() + ms);
    onTestFinished(() => now.mockRestore());
  }

  test("shows a call's logs at a gas limit, or its revert data", async () => {
    const { chain, setCode } = await startChain();
    await setCode(LOGS);
    const logs = [{ address: CALL.to, topics: [], data: '0x' }];
    expect(await rehearse(chain)).toEqual({ ok: true, gasUsed: 21_381n, logs });
    expect(await rehearse(chain, 21_100n)).toEqual({ ok: false, revertData: null });
    await setCode(REVERTS_WITH_DEADBEEF);
    expect(await rehearse(chain)).toEqual({ ok: false, revertData: '0xdeadbeef' });
  });

  test('believes a node that lacks the method, and asks again a minute later', async () => {
    const { proxy, chain } = await startChain();
    proxy.inject({ method: SIMULATE, answer: refusal(-32601, 'no'), times: 1 });
    expect([await rehearse(chain), await rehearse(chain), chain.rehearsals.works === false]).toEqual([
      null,
      null,
      true,
    ]);
    skipAhead(60_001);
    expect(await rehearse(chain)).toMatchObject({ ok: true });
  });

  test('takes any other error for an outage, until it has lasted', async () => {
    const { proxy, chain } = await startChain({ intervalMs: 60_000 });
    proxy.inject({ method: SIMULATE, answer: refusal(-32603, 'internal error') });
    for (let tries = 0; tries < 4; tries++) await expect(rehearse(chain)).rejects.toBeInstanceOf(Unavailable);
    skipAhead(300_000);
    expect(await rehearse(chain)).toBeNull();
  });

  test('does not take a rate limit for a missing method', async () => {
    const { proxy, chain } = await startChain();
    for (let tries = 0; tries < 4; tries++) {
      proxy.inject({ method: SIMULATE, answer: { http: { status: 429 } } });
      await expect(rehearse(chain)).rejects.toBeInstanceOf(Unavailable);
      skipAhead(60_000);
    }
    expect(chain.rehearsals.works === false).toBe(false);
  });
});

describe('rollup fees', () => {
  test('reserves the L1 fee with a margin and the operator fee, where there is an oracle', async () => {
    expect(await (await startChain()).chain.rollupFee(CALL, 100_000n)).toBe(0n);
    const { chain, setCode } = await startChain();
    await setCode(ANSWERS_1000, '0x420000000000000000000000000000000000000f');
    expect(await chain.rollupFee(CALL, 100_000n)).toBe(1250n + 1000n);
  });

  const operatorTerms = { l1Fee: '0x3e8', operatorFeeScalar: toQuantity(2_000_000), operatorFeeConstant: '0x7' };
  test.for([
    ['before Isthmus', { l1Fee: '0x3e8' }, 1000n],
    ['since Isthmus', operatorTerms, 1007n + 21_000n * 2n],
    ['since Jovian', { ...operatorTerms, daFootprintGasScalar: '0x0' }, 1007n + 21_000n * 200_000_000n],
  ])('adds what a receipt shows %s to the cost', async ([, fields, rollupFee]) => {
    const { anvil, proxy, chain, include } = await startChain();
    const { txHash } = await include(0);
    const { cost } = await chain.receipt(txHash);
    const result = { ...(await anvil.rpc('eth_getTransactionReceipt', txHash)), ...fields };
    proxy.inject({ method: 'eth_getTransactionReceipt', answer: { result } });
    expect(await chain.receipt(txHash)).toMatchObject({ rollupFee, cost: cost + rollupFee });
  });
});

describe('receipts', () => {
  test('gives the block, logs and cost of a mined transaction, and null while the node is indexing', async () => {
    const { proxy, chain, include, setCode } = await startChain();
    await setCode(LOGS);
    const inclusion = await include(0);
    const cost = parseEther('1') - (await chain.account(ME)).balance;
    const logs = [{ address: CALL.to, topics: [], data: '0x' }];
    expect(await chain.receipt(inclusion.txHash)).toEqual({ inclusion, success: true, cost, rollupFee: 0n, logs });
    proxy.inject({ answer: refusal(-32000, 'transaction indexing is in progress') });
    expect(await chain.receipt(inclusion.txHash)).toBeNull();
  });

  test("finds a mined revert's data, unless that block's state is gone", async () => {
    const { proxy, chain, include, setCode } = await startChain();
    await setCode(REVERTS_WITH_DEADBEEF);
    const { txHash, blockNumber } = await include(0);
    expect(await chain.receipt(txHash)).toMatchObject({ success: false });
    expect(await chain.revertDataAt(blockNumber, ME, CALL, 100_000n)).toBe('0xdeadbeef');
    proxy.setView({ prunedBelow: blockNumber + 1 });
    expect(await chain.revertDataAt(blockNumber, ME, CALL, 100_000n)).toBeNull();
  });
});

describe('finding what used a nonce', () => {
  test('finds each transaction with no receipt, and nothing for an unused nonce or an unseen head', async () => {
    const { anvil, proxy, chain, include } = await startChain();
    proxy.setView({ hideReceipts: true });
    const inclusions = [await include(0), await include(1)];
    await anvil.mine(37);
    inclusions.push(await include(2), null);
    const head = await anvil.blockNumber();
    for (const [nonce, inclusion] of inclusions.entries()) {
      expect(await chain.findNonceUse(ME, nonce, head)).toEqual(inclusion);
    }
    proxy.setView({ lagBlocks: 1 });
    expect(await chain.findNonceUse(ME, 2, head)).toBeNull();
  });

  test('finds one under pruned state by reading blocks, a bounded number in each call', async () => {
    const { anvil, proxy, chain, include } = await startChain();
    const inclusion = await include(0);
    await anvil.mine(80);
    proxy.setView({ prunedBelow: 75 });
    const answers = [];
    for (let call = 0; call < 3; call++) answers.push(await chain.findNonceUse(ME, 0, 81));
    expect(answers).toEqual([null, null, inclusion]);
  });

  test('blames no block on the word of one refused count', async () => {
    const { anvil, proxy, chain, include } = await startChain();
    const inclusion = await include(0);
    await anvil.mine(10);
    const when = ({ params }) => params[1] === toQuantity(10);
    proxy.inject({ method: 'eth_getTransactionCount', when, times: 1, answer: refusal(-32603, 'internal error') });
    expect(await chain.findNonceUse(ME, 0, 11)).toBeNull();
    expect(await chain.findNonceUse(ME, 0, 11)).toEqual(inclusion);
  });

  test('gives a block with no hash when an EIP-7702 authorization used it', async () => {
    const { anvil, chain } = await startChain();
    const sponsor = new Wallet(sandboxKey('sponsor').privateKey);
    await anvil.setBalance(sponsor.address, parseEther('1'));
    const authorizationList = [await wallet.authorize({ address: CALL.to, nonce: 0, chainId: 1 })];
    const fees = { gasLimit: 100_000, maxFeePerGas: 100n * GWEI, maxPriorityFeePerGas: GWEI };
    await anvil.mine(2);
    await anvil.rpc(SEND, await sponsor.signTransaction({ chainId: 1, to: ZeroAddress, authorizationList, ...fees }));
    await anvil.mine(4);
    expect(await chain.findNonceUse(ME, 0, 6)).toMatchObject({ txHash: null, blockNumber: 3 });
  });
});

describe('broadcasts', () => {
  test("gives the meaning of the node's answer, and never throws", async () => {
    const { anvil, proxy, chain } = await startChain();
    const send = async (nonce, changes?) => (await chain.broadcast(await sign(nonce, changes), 'call')).result;
    expect([await send(0), await send(0)]).toEqual(['accepted', 'accepted']);
    expect(await send(0, { maxFeePerGas: 50n * GWEI })).toBe('replacement_underpriced');
    await anvil.mine();
    expect(await send(0)).toBe('nonce_used');
    expect(await send(1, { maxFeePerGas: 1n, maxPriorityFeePerGas: 1n })).toBe('underpriced');
    expect(await send(1, { value: parseEther('2') })).toBe('no_funds');
    expect(await send(1, { gasLimit: 20_000 })).toBe('invalid');
    expect(await send(1, { chainId: 5 })).toBe('misconfigured');
    proxy.inject({ method: SEND, answer: { http: { status: 429 } }, times: 1 });
    expect(await send(1)).toBe('throttled');
    await proxy.down();
    expect([await send(1), await send(1)]).toEqual(['unknown', 'unknown']);
  });

  test("passes on the node's words, without the URL's key or the signed bytes", async () => {
    const key = 'k3y0fTheProv1derAccount9876';
    const { proxy, chain } = await startChain({ urlOf: ({ url }) => `${url}/v2/${key}` });
    const raw = await sign(0);
    proxy.inject({ method: SEND, answer: refusal(-32000, `policy of ${key} denies ${raw}`) });
    const { result, words } = await chain.broadcast(raw, 'call');
    expect(result).toBe('refused');
    expect(words).toBe('policy of [redacted] denies [redacted]');
  });

  test('knows that a transaction is held if any endpoint has it', async () => {
    const { proxies, chain } = await startChain({ endpoints: 3 });
    const raw = await sign(0);
    expect(await chain.holds(keccak256(raw))).toBe(false);
    await chain.broadcast(raw, 'call');
    proxies[0].inject({ method: 'eth_getTransactionByHash', answer: { result: null } });
    proxies[1].inject({ method: 'eth_getTransactionByHash', answer: refusal(-32603, 'internal error') });
    expect(await chain.holds(keccak256(raw))).toBe(true);
  });

  test('sends a call only to the private endpoint, and a no-op only to the public one', async () => {
    const {
      proxies: [hidden],
    } = await startPool();
    const { proxy, chain } = await startChain({ privateUrls: [hidden.url] });
    hidden.inject({ method: SEND, answer: refusal(-32000, 'private') });
    proxy.inject({ method: SEND, answer: refusal(-32000, 'public') });
    proxy.clearRecords();
    expect((await chain.broadcast(await sign(0), 'call')).words).toBe('private');
    expect((await chain.broadcast(await sign(0), 'noop')).words).toBe('public');
    expect([hidden.counts[SEND], proxy.counts[SEND]]).toEqual([1, 1]);
  });

  test('goes to every endpoint, and one that takes it is enough', async () => {
    const { proxies, chain } = await startChain({ endpoints: 3, timeoutMs: 600_000 });
    const faults = ['hang', refusal(-32000, 'txpool is full')].map((answer, index) =>
      proxies[index].inject({ method: SEND, answer }),
    );
    expect(await chain.broadcast(await sign(0), 'call')).toEqual({ result: 'accepted', words: null });
    await Promise.all(faults.map(({ hit }) => hit));
  });
});
