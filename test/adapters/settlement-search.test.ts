import { expect, test } from 'vitest';
import { SettlementFinder, SettlementSearch } from '../../src/infrastructure/evm/cctp/settlement-search.js';
import { RpcRefusal } from '../../src/infrastructure/evm/rpc-error.js';
import { aTransfer, OTHER_ROUTER, word } from '../domain/cctp/builders.js';

test.for([
  { widest: 1000, windows: 32 },
  { widest: 10, windows: 16 },
])('a search on a node that takes $widest blocks ends after $windows windows', async ({ widest, windows }) => {
  const transmitter = OTHER_ROUTER.contract;
  let asked = 0;
  async function call(_method, [{ address, fromBlock, toBlock }]) {
    if (address === transmitter) asked++;
    if (toBlock - fromBlock >= widest)
      throw new RpcRefusal('eth_getLogs', 'too wide', { code: -32005, message: 'too wide' });
    return [];
  }
  // This node has no old state, so only its logs can show where the transfer was settled.
  const quarry = { filters: [{ address: transmitter, topics: [word(1)] }], isSettledAt: async () => null };
  const result = await new SettlementFinder({ call }).find(quarry, 20_000_000);
  expect(result).toMatchObject({ proof: null, exhausted: true });
  // The newest blocks are looked in once before the windows begin.
  expect(asked).toBe(1 + windows);
});

test.for([
  { finalNumber: 499, final: false },
  { finalNumber: 500, final: true },
])(
  'with no old state, a settlement seen at block 500 is final at $finalNumber: $final',
  async ({ finalNumber, final }) => {
    const head = 9000;
    async function isSettled(_rpc, block) {
      if (block === head) return true;
      throw new RpcRefusal('eth_call', 'missing trie node', { code: -32000, message: 'missing trie node' });
    }
    const search = new SettlementSearch({ call: async () => head }, { finalNumber: async () => finalNumber });
    const transfer = aTransfer({ status: 'confirmed', ethBlockNumber: 500 });
    expect((await search.run(transfer, { isSettled }, false)).settlement).toMatchObject({ blockNumber: 500, final });
  },
);

test.for([
  { name: 'the transaction that replaced it', isSearchable: true, expected: { txHash: word(2), blockNumber: 560 } },
  { name: 'no block as its own', isSearchable: false, expected: { txHash: null, blockNumber: 9000 } },
])(
  'with no old state, a settlement that a reorg took is not final, and has $name',
  async ({ isSearchable, expected }) => {
    const [head, topics] = [9000, [word(7)]];
    async function isSettled(_rpc, block) {
      if (block === head) return true;
      throw new RpcRefusal('eth_call', 'missing trie node', { code: -32000, message: 'missing trie node' });
    }
    const replacement = { address: OTHER_ROUTER.router, topics, blockNumber: 560, transactionHash: word(2) };
    const call = async (method) => (method === 'eth_blockNumber' ? head : isSearchable ? [replacement] : []);
    const mined = { success: true, logs: [], inclusion: { blockNumber: 560, blockHash: word(560) } };
    const chain = {
      finalNumber: async () => 520,
      receipt: async (txHash) => (txHash === word(2) ? mined : null),
      readHash: async (number) => word(number),
    };
    const settler = {
      filters: [{ address: OTHER_ROUTER.router, topics }],
      isSettled,
      read: () => ({ outcome: 'fallback' }),
    };
    const orphaned = aTransfer({ status: 'confirmed', ethTxHash: word(1), ethBlockNumber: 500, outcome: 'forwarded' });

    const { settlement } = await new SettlementSearch({ call }, chain).run(orphaned, settler, true);
    expect(settlement).toMatchObject({ ...expected, final: false });
  },
);
