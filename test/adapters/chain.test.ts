import { concat, parseEther, toQuantity, Wallet, ZeroAddress } from 'ethers';
import { describe, expect, test } from 'vitest';
import { ACCOUNTS, sandboxKey } from '../../sandbox/addresses.js';
import { Unavailable } from '../../src/application/errors.js';
import { revertReason } from '../../src/infrastructure/evm/abi.js';
import { EvmChain } from '../../src/infrastructure/evm/evm-chain.js';
import { refusal, startPool } from './rpc-support.js';

const SEND = 'eth_sendRawTransaction';
const GWEI = 10n ** 9n;
const wallet = new Wallet(sandboxKey('chain').privateKey);
const ME = wallet.address.toLowerCase();
const CALL = { to: ACCOUNTS.operator, data: '0x', accessList: [] };

/** Runtime code. */
const REVERTS_WITH_DEADBEEF = '0x63deadbeef6000526004601cfd';
const LOGS = '0x60006000a000';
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
  test("gives the next block's base fee and the tip that recent blocks paid", async () => {
    const { anvil, chain, include } = await startChain();
    for (const nonce of [0, 1, 2]) await include(nonce, { maxPriorityFeePerGas: BigInt(nonce + 2) * GWEI });
    const market = await chain.market();
    await anvil.mine();
    const { baseFeePerGas } = await anvil.rpc('eth_getBlockByNumber', 'latest', false);
    expect(market).toEqual({ baseFee: BigInt(baseFeePerGas), tip: 3n * GWEI });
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
    await chain.broadcast(await sign(0));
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
      proxy.inject({ method: 'eth_estimateGas', answer, times: 1 });
      await expect(chain.estimate(ME, CALL), JSON.stringify(answer)).rejects.toBeInstanceOf(Unavailable);
    }
  });
});

describe('receipts', () => {
  test('gives the block, logs and cost of a mined transaction, and null while the node is indexing', async () => {
    const { proxy, chain, include, setCode } = await startChain();
    await setCode(LOGS);
    const inclusion = await include(0);
    const cost = parseEther('1') - (await chain.account(ME)).balance;
    const logs = [{ address: CALL.to, topics: [], data: '0x' }];
    expect(await chain.receipt(inclusion.txHash)).toEqual({ inclusion, success: true, cost, logs });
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
    const send = async (nonce, changes?) => chain.broadcast(await sign(nonce, changes));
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

  test('goes to every endpoint, and one that takes it is enough', async () => {
    const { proxies, chain } = await startChain({ endpoints: 3, timeoutMs: 600_000 });
    const faults = ['hang', refusal(-32000, 'txpool is full')].map((answer, index) =>
      proxies[index].inject({ method: SEND, answer }),
    );
    expect(await chain.broadcast(await sign(0))).toBe('accepted');
    await Promise.all(faults.map(({ hit }) => hit));
  });
});
