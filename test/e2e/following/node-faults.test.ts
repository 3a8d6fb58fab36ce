import { describe, expect, test } from 'vitest';
import { startFaultProxy } from '../../../sandbox/fault-proxy/fault-proxy.js';
import { startFollowing } from '../../support/chains.js';
import { atEnd, forSuite } from '../../support/lifetime.js';
import { afterMore } from '../../support/rig.js';
import {
  bury,
  covers,
  expectIndexed,
  fileOf,
  indexedEvents,
  messageRows,
  refusal,
  reorgsOf,
  startChains,
  statusOf,
  unseen,
} from './support.js';

const ELSEWHERE = 77;
const NO_LOGS = { result: [] };

/** One block with three dispatches, which is enough for its receipts to be asked for together. */
async function busyBlock({ anvil, contracts }) {
  await anvil.setAutomine(false);
  for (const body of ['0x01', '0x02', '0x03'])
    await anvil.send({ ...contracts.dispatch(ELSEWHERE, body), gas: 500_000 });
  await anvil.mine();
  await anvil.setAutomine(true);
}

async function withHistory(chain) {
  await chain.dispatch(ELSEWHERE);
  await busyBlock(chain);
  await bury(chain);
}

/** One transaction that makes the same call 10,000 times. */
async function payTenThousandTimes({ anvil, contracts }, { id }) {
  const call = contracts.payForGas(id, ELSEWHERE, 0);
  const repeater = `0x${'42'.repeat(20)}`;
  await anvil.rpc(
    'anvil_setCode',
    repeater,
    `0x365f5f376127105b5f5f365f5f73${call.to.slice(2)}5af150600190038060075700`,
  );
  await anvil.transact({ ...call, to: repeater, gas: 400_000_000 });
}

const preparations = {
  async laggingLogs(chain) {
    await withHistory(chain);
    await chain.dispatch(ELSEWHERE);
    const behind = await startFaultProxy(chain.anvil.url);
    atEnd(() => behind.close());
    behind.setView({ lagBlocks: 20 });
    const body = (call) => JSON.stringify({ jsonrpc: '2.0', id: 1, ...call });
    const after = async (call, reply) =>
      Object.assign(
        reply,
        await (await fetch(behind.url, { method: 'POST', body: body(call) })).json().then(({ result }) => ({ result })),
      );
    return { fault: chain.proxy.inject({ method: 'eth_getLogs', after }) };
  },
  async laggingNode(chain) {
    await withHistory(chain);
    // It shows the true head, and for all else has only the blocks before the events.
    const head = await chain.anvil.rpc('eth_getBlockByNumber', 'latest', false);
    const when = ({ params }) => params[0] === 'latest';
    const fault = chain.proxy.inject({ method: 'eth_getBlockByNumber', when, answer: { result: head } });
    const cut = chain.proxy.inject({
      method: 'eth_getBlockByNumber',
      when: ({ params }) => Number(params[0]) >= 7 && Number(params[0]) <= Number(head.number) - 128,
      answer: { result: null },
    });
    const empty = chain.proxy.inject({ method: 'eth_getLogs', when: (call) => covers(call, 7), answer: NO_LOGS });
    return { faults: [fault, cut, empty], cut };
  },
  async emptyOnce(chain) {
    // A payment has no nonce to give it away.
    const { blockNumber } = await chain.anvil.transact(chain.contracts.payForGas(`0x${'11'.repeat(32)}`, ELSEWHERE, 5));
    await bury(chain);
    const when = (call) => covers(call, blockNumber);
    return { fault: chain.proxy.inject({ method: 'eth_getLogs', when, times: 1, answer: NO_LOGS }) };
  },
  async nonceGap(chain) {
    await chain.dispatch(ELSEWHERE);
    const { blockNumber } = (await chain.dispatch(ELSEWHERE)).receipt;
    await chain.dispatch(ELSEWHERE);
    await bury(chain);
    const after = (_call, reply) => (reply.result = reply.result.filter((log) => log.blockNumber !== blockNumber));
    chain.proxy.inject({ method: 'eth_getLogs', when: (call) => covers(call, blockNumber), times: 2, after });
  },
  async oddNumbers(chain) {
    const old = await chain.dispatch(2 ** 32 - 1);
    await bury(chain);
    const after = (_call, { result }) => {
      for (const item of [result ?? []].flat()) for (const log of item.logs ?? [item]) log.logIndex = '0xffffffff';
    };
    chain.proxy.inject({ method: ['eth_getLogs', 'eth_getBlockReceipts', 'eth_getTransactionReceipt'], after });
    return { old };
  },
  async narrowRanges(chain) {
    await withHistory(chain);
    const when = ({ params: [{ fromBlock, toBlock }] }) => toBlock - fromBlock >= 4;
    return {
      fault: chain.proxy.inject({ method: 'eth_getLogs', when, answer: refusal('Block range limit exceeded') }),
    };
  },
  async smallReplies(chain) {
    await withHistory(chain);
    const busy = [7, 8];
    const when = (call) => busy.some((block) => covers(call, block));
    return { busy, fault: chain.proxy.inject({ method: 'eth_getLogs', when, answer: { http: { status: 413 } } }) };
  },
  async noBatches(chain) {
    await withHistory(chain);
    chain.proxy.limitBatches(1);
  },
  async throttledBatches(chain) {
    await withHistory(chain);
    chain.proxy.limitBatches(10, { status: 429 });
  },
  async noBlockReceipts(chain) {
    await withHistory(chain);
    return { fault: chain.proxy.inject({ method: 'eth_getBlockReceipts', answer: refusal('no such method', -32601) }) };
  },
  async hugeBlock(chain) {
    const message = await chain.dispatch(ELSEWHERE);
    await payTenThousandTimes(chain, message);
    await bury(chain);
    return { message };
  },
  async sparse(chain) {
    await chain.dispatch(ELSEWHERE);
    await chain.anvil.mine(2500);
    await chain.dispatch(ELSEWHERE);
  },
};

describe('the follower, in history and then at the tip', () => {
  const rig = forSuite(async () => {
    const chains = await startChains(preparations, {
      oddNumbers: { chainId: 2 ** 40, domain: 2 ** 32 - 1 },
      hugeBlock: { gasLimit: 500_000_000 },
      sparse: { args: ['--prune-history'] },
    });
    for (const { entry } of Object.values(chains)) entry.pollIntervalMs = 250;
    return { ...chains, ...(await startFollowing(fileOf(chains))) };
  });

  async function expectHistoryThenTip(chain) {
    await expectIndexed(rig, chain);
    await unseen(chain, async () => {
      await chain.dispatch(ELSEWHERE);
      await chain.anvil.mine(12);
      await busyBlock(chain);
    });
    await expectIndexed(rig, chain);
  }

  test('misses nothing when logs come from a node 20 blocks behind the head', async () => {
    await expectHistoryThenTip(rig.laggingLogs);
    expect(rig.laggingLogs.fault.hits).toBeGreaterThan(0);
  });

  test('does not pass blocks that the node which gave their logs has not seen', async () => {
    const chain = rig.laggingNode;
    await afterMore(2, () => chain.cut.hits);
    expect(await statusOf(rig.api, chain)).toMatchObject({ status: 'backfilling' });
    for (const fault of chain.faults) fault.clear();
    await expectIndexed(rig, chain);
  });

  test('finds the logs of a block that is once answered with none', async () => {
    const chain = rig.emptyOnce;
    await expectIndexed(rig, chain);
    const faults = ['eth_getLogs', 'eth_getBlockReceipts'].map((method) =>
      chain.proxy.inject({ method, times: 1, answer: NO_LOGS }),
    );
    await chain.anvil.transact(chain.contracts.payForGas(`0x${'22'.repeat(32)}`, ELSEWHERE, 5));
    await expectIndexed(rig, chain);
    expect([chain.fault, ...faults].map(({ hits }) => hits)).toEqual([1, 1, 1]);
  });

  test("reads blocks again when the mailbox's nonce shows a dispatch missing", async () => {
    await expectIndexed(rig, rig.nonceGap);
    expect(rig.lines()).toContain('nonceGap: hyperlane lacks an event in blocks 7 to 9; reading them again');
  });

  test('stores repeated and largest log indexes, the largest domain and a chain id beyond 32 bits', async () => {
    const chain = rig.oddNumbers;
    await expectHistoryThenTip(chain);
    const sql = 'SELECT DISTINCT chain_id, log_index, origin_domain FROM hyperlane_raw.dispatch WHERE chain_id = $1';
    expect(await rig.query(sql, [chain.chainId])).toEqual([
      { chain_id: String(2 ** 40), log_index: '4294967295', origin_domain: '4294967295' },
    ]);
    expect(await messageRows(rig.query, chain.old)).toMatchObject([
      { origin_domain_id: -1, destination_domain_id: -1, origin_chain_id: String(2 ** 40) },
    ]);
  });

  test('splits a range that is refused as too wide', async () => {
    await expectHistoryThenTip(rig.narrowRanges);
    expect(rig.narrowRanges.fault.hits).toBeGreaterThan(0);
  });

  test('splits a range whose reply is too large, and reads receipts where one block is', async () => {
    const chain = rig.smallReplies;
    await expectIndexed(rig, chain);
    const { hits } = chain.fault;
    chain.busy.push((await chain.anvil.blockNumber()) + 14);
    await expectHistoryThenTip(chain);
    expect(hits).toBeGreaterThan(0);
    expect(chain.fault.hits).toBeGreaterThan(hits);
  });

  test('works with a provider that takes no batches', () => expectHistoryThenTip(rig.noBatches));

  test('works with a provider that answers a long batch with a rate limit', () =>
    expectHistoryThenTip(rig.throttledBatches));

  test('works with a provider that lacks eth_getBlockReceipts, and stops asking', async () => {
    const chain = rig.noBlockReceipts;
    await expectHistoryThenTip(chain);
    const { hits } = chain.fault;
    await expectHistoryThenTip(chain);
    expect(hits).toBeGreaterThan(0);
    expect(chain.fault.hits).toBe(hits);
  });

  test('indexes a block with 10,000 logs', async () => {
    const chain = rig.hugeBlock;
    const payments = () => messageRows(rig.query, chain.message);
    await expect.poll(payments).toMatchObject([{ num_payments: '10001' }]);
    await payTenThousandTimes(chain, chain.message);
    await expect.poll(payments).toMatchObject([{ num_payments: '20001' }]);
  });

  test('reads a sparse chain in far fewer calls than it has blocks', async () => {
    await expectIndexed(rig, rig.sparse);
    const reads = rig.sparse.proxy.calls.filter(({ params }) => params[0] !== 'latest');
    // About 280 are usual. Ranges grow with the speed of their answers, so a busy machine needs more.
    expect(reads.length).toBeLessThan(2500 / 4);
  });

  test('shows the lag while the node gives its head and no blocks', async () => {
    const chain = rig.sparse;
    await expectIndexed(rig, chain);
    const fault = chain.proxy.inject({
      method: ['eth_getLogs', 'eth_getBlockReceipts', 'eth_getTransactionReceipt'],
      answer: refusal('not today'),
    });
    await chain.dispatch(ELSEWHERE);
    await chain.anvil.mine(4);
    await expect.poll(() => statusOf(rig.api, chain)).toMatchObject({ lagBlocks: 5 });
    fault.clear();
    await expectIndexed(rig, chain);
  });

  test('deletes nothing when the head falls by 1,000 blocks, and goes on when it is back', async () => {
    const chain = rig.sparse;
    await expectIndexed(rig, chain);
    const head = await chain.anvil.blockNumber();
    const events = await indexedEvents(rig.query, chain);
    for (const lagBlocks of [1000, 3]) {
      chain.proxy.setView({ lagBlocks });
      await expect
        .poll(() => statusOf(rig.api, chain))
        .toMatchObject({ status: 'stalled', rpcTipHeight: head - lagBlocks, indexedTipHeight: head });
      expect(await indexedEvents(rig.query, chain)).toEqual(events);
    }
    chain.proxy.setView({});
    await chain.dispatch(ELSEWHERE);
    await expectIndexed(rig, chain);
    expect(await reorgsOf(rig.api, chain)).toEqual([]);
  });
});
