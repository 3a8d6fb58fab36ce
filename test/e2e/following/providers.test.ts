import { describe, expect, test } from 'vitest';
import { ACCOUNTS } from '../../../sandbox/addresses.js';
import { startFaultProxy } from '../../../sandbox/fault-proxy/fault-proxy.js';
import { randomHash } from '../../../sandbox/messages.js';
import { xrelay } from '../../cli/run.js';
import { ADMIN_TOKEN, adminOf, scrape } from '../../support/admin.js';
import { configFile, startFollowing } from '../../support/chains.js';
import { atEnd, forSuite } from '../../support/lifetime.js';
import { bury, expectIndexed, fileOf, indexedEvents, reachesHead, refusal, startChains, statusOf } from './support.js';

const ELSEWHERE = 77;

async function withMessages(chain, gaps = [0, 0, 0]) {
  for (const gap of gaps) {
    if (gap > 0) await chain.anvil.mine(gap);
    await chain.dispatch(ELSEWHERE);
  }
  const prunable = (await chain.anvil.blockNumber()) + 1;
  await bury(chain);
  return { prunable };
}

async function secondEndpoint(chain) {
  const second = await startFaultProxy(chain.anvil.url);
  atEnd(() => second.close());
  return { second, entry: { ...chain.entry, rpc: [chain.proxy.url, second.url] } };
}

const preparations = {
  async pruned(chain) {
    const { prunable } = await withMessages(chain);
    await chain.dispatch(ELSEWHERE);
    await bury(chain);
    chain.proxy.setView({ receiptsFrom: prunable });
    return { prunable };
  },
  async prunedFirst(chain) {
    chain.proxy.setView({ receiptsFrom: (await withMessages(chain)).prunable });
    return secondEndpoint(chain);
  },
  async fewLogs(chain) {
    await withMessages(chain, [0, 0, 1, 0, 2, 0, 3, 1, 1, 1, 0]);
    chain.proxy.setView({ mostLogs: 3 });
  },
  async fewBlocks(chain) {
    await withMessages(chain, [0, 150, 150, 150]);
    chain.proxy.setView({ mostLogBlocks: 100 });
  },
  async tenBlocks(chain) {
    await withMessages(chain, [0, 25, 25]);
    await chain.dispatch(ELSEWHERE);
    chain.proxy.setView({ mostLogBlocks: 10 });
  },
  lateBlooms: (chain) => chain.proxy.setView({ lateBlooms: true }),
  oddReceipt: () => ({}),
  async lowTier(chain) {
    await withMessages(chain);
    const when = ({ method }) => !['eth_chainId', 'eth_blockNumber'].includes(method);
    chain.proxy.inject({ when, answer: refusal('upgrade your tier', 30) });
    return secondEndpoint(chain);
  },
  async spread(chain) {
    await withMessages(chain, [0, 30, 30]);
    const { second, entry } = await secondEndpoint(chain);
    return { second, entry: { ...entry, batchSize: 10, concurrency: 2 } };
  },
  async metered(chain) {
    await withMessages(chain, Array(12).fill(0));
    chain.proxy.setPlan({ callsPerSecond: 60, refusal: refusal('credits exhausted for now', -32099) });
  },
  async forgetful(chain) {
    await withMessages(chain);
    return { fault: chain.proxy.inject({ method: 'eth_getLogs', answer: { result: [] } }) };
  },
};

describe('on the providers that people have, the follower', () => {
  const shared = forSuite(async () => {
    const chains = await startChains(preparations);
    const env = { CONFIG_FILE: await configFile(fileOf(chains)), ADMIN_TOKEN };
    return { ...chains, env, running: await startFollowing(fileOf(chains), env) };
  });

  test('calls no pruned block read, says why, and goes on when the node has it', async () => {
    const { running, pruned: chain, env } = shared;
    const problem = `no endpoint has the receipts of block ${chain.prunable - 1}, so its logs may have been pruned`;
    await expect
      .poll(() => statusOf(running.api, chain))
      .toMatchObject({ status: 'backfilling', history: { problem, secondsLeft: null } });
    expect((await statusOf(running.api, chain)).history.blocksLeft).toBeGreaterThanOrEqual(3);
    expect(await indexedEvents(running.query, chain)).not.toEqual([]);
    const { stdout } = await xrelay(['doctor'], { ...env, DATABASE_URL: running.databaseUrl });
    expect(stdout).toContain(`FAIL  History of pruned: ${problem}`);
    expect(await scrape(running.service.url)).toMatchObject({
      [`xrelay_chain_history_blocked{chain_id="${chain.chainId}",chain="pruned"}`]: 1,
    });

    chain.proxy.setView({});
    await expectIndexed(running, chain);
    expect((await statusOf(running.api, chain)).history.problem).toBeNull();
  });

  test.each([
    ['takes pruned blocks from the endpoint that has them', 'prunedFirst'],
    ['misses nothing on a node that stops after three logs', 'fewLogs'],
    ['misses nothing on a node that stops after a hundred blocks', 'fewBlocks'],
    ['misses nothing on a node that stops after ten blocks', 'tenBlocks'],
    ['reads its history under a rate limit in words that we do not know', 'metered'],
  ])('%s', (_name, chain) => expectIndexed(shared.running, shared[chain]));

  test("keeps moving when each header carries its parent's bloom", async () => {
    const { running, lateBlooms: chain } = shared;
    for (let round = 0; round < 2; round++) {
      await chain.dispatch(ELSEWHERE);
      await chain.anvil.transact({ from: ACCOUNTS.user, to: ACCOUNTS.user });
      await expectIndexed(running, chain);
    }
  });

  test("indexes a dispatch beside a stranger's receipt that names another block", async () => {
    const { running, oddReceipt: chain } = shared;
    const after = (_call, { result }) => {
      for (const receipt of [result].flat()) if (receipt?.logs.length === 0) receipt.blockHash = randomHash();
    };
    const fault = chain.proxy.inject({ method: ['eth_getBlockReceipts', 'eth_getTransactionReceipt'], after });
    await chain.anvil.setAutomine(false);
    await chain.anvil.send({ from: ACCOUNTS.outsider, to: ACCOUNTS.outsider });
    await chain.dispatch(ELSEWHERE);
    await expectIndexed(running, chain);
    expect(fault.hits).toBeGreaterThan(0);
  });

  test('takes all from the second endpoint, the final block too, when the first refuses all but its id and height', async () => {
    const { running, lowTier: chain } = shared;
    await expectIndexed(running, chain);
    const { number } = await chain.anvil.rpc('eth_getBlockByNumber', 'finalized', false);
    expect(await statusOf(running.api, chain)).toMatchObject({ finalHeight: Number(number) });
  });

  test('spreads history over its endpoints, in ranges of at most batchSize', async () => {
    const { running, spread: chain } = shared;
    await expectIndexed(running, chain);
    const history = (await chain.anvil.blockNumber()) - 128;
    for (const { calls } of [chain.proxy, chain.second]) {
      const ranges = calls.filter(
        ({ method, params }) => method === 'eth_getLogs' && Number(params[0].toBlock) <= history,
      );
      expect(Math.max(...ranges.map(({ params: [{ fromBlock, toBlock }] }) => toBlock - fromBlock + 1))).toBe(10);
      expect(calls.some(({ method }) => method.includes('Receipt'))).toBe(true);
    }
  });

  test('reads blocks again for an operator, and adds what a node left out', async () => {
    const { running, forgetful: chain } = shared;
    await reachesHead(running, chain);
    expect(await indexedEvents(running.query, chain)).toEqual([]);
    chain.fault.clear();
    const reread = (body) => adminOf(running.api).post(`chains/${chain.chainId}/reread`, body);
    for (const body of [{ fromBlock: 9, toBlock: 8 }, { fromBlock: -1 }, { from: 1 }, { toBlock: '9' }]) {
      expect((await reread(body)).status).toBe(400);
    }
    expect((await reread({ fromBlock: 10 ** 9 })).status).toBe(409);
    expect(await reread({ toBlock: 50 })).toMatchObject({ status: 202, body: { fromBlock: 0, toBlock: 50 } });
    await expectIndexed(running, chain);
  });
});
