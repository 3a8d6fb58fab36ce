import { describe, expect, test } from 'vitest';
import { afterSearch, maySearch } from '../../src/domain/cctp/settling.js';
import { SettlementFinder, SettlementSearch } from '../../src/infrastructure/evm/cctp/settlement-search.js';
import { RpcRefusal } from '../../src/infrastructure/evm/rpc-error.js';
import { toRow } from '../../src/infrastructure/postgres/cctp/transfer-row.js';
import { aTransfer, HOUR, OTHER_ROUTER, T0, word } from '../domain/cctp/builders.js';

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

describe('with no old state, when the settling transaction in block 500 has no receipt', () => {
  const POLICY = { intervalMs: 2000, confirmations: 1 };
  const [KNOWN, REPLACEMENT, HEAD] = [word(1), word(2), 9000];

  /** Gives a function that checks the transfer once more, an hour later, with this block final and this transaction mined. */
  function startChecking({ isSearchable }) {
    const filter = { address: OTHER_ROUTER.router, topics: [word(7)] };
    const logs = isSearchable ? [{ ...filter, blockNumber: 560, transactionHash: REPLACEMENT }] : [];
    const mined = { success: true, logs: [], inclusion: { blockNumber: 560, blockHash: word(560) } };
    const rpc = { call: async (method) => (method === 'eth_blockNumber' ? HEAD : logs) };
    async function isSettled(_rpc, block) {
      if (block === HEAD) return true;
      throw new RpcRefusal('eth_call', 'missing trie node', { code: -32000, message: 'missing trie node' });
    }
    const settler = { filters: [filter], isSettled, read: () => ({ outcome: 'fallback' }) };
    let transfer = aTransfer({ status: 'confirmed', ethTxHash: KNOWN, ethBlockNumber: 500, outcome: 'forwarded' });
    let now = T0;
    return async (finalNumber, minedHash = REPLACEMENT) => {
      now += HOUR;
      const chain = {
        finalNumber: async () => finalNumber,
        receipt: async (txHash) => (txHash === minedHash ? mined : null),
        readHash: async (number) => word(number),
      };
      const found = await new SettlementSearch(rpc, chain).run(transfer, settler, maySearch(transfer, now, POLICY));
      transfer = afterSearch(transfer, found, now, POLICY);
      return toRow(transfer);
    };
  }

  test('it stands until that block is final, and then gives way to the one that replaced it', async () => {
    const check = startChecking({ isSearchable: true });
    expect(await check(499)).toMatchObject({ ethTxHash: KNOWN, outcome: 'forwarded', finalized: false });
    expect(await check(520)).toMatchObject({ ethTxHash: REPLACEMENT, outcome: 'fallback', finalized: false });
    expect(await check(560)).toMatchObject({ ethTxHash: REPLACEMENT, finalized: true, dueAt: null });
  });

  test('it is kept if the receipt is back at the next check', async () => {
    const check = startChecking({ isSearchable: false });
    expect(await check(520)).toMatchObject({ ethTxHash: KNOWN, finalized: false });
    // The transaction turns up in block 560, and is then missed once more.
    expect(await check(520, KNOWN)).toMatchObject({ ethTxHash: KNOWN, finalized: false });
    expect(await check(560)).toMatchObject({ ethTxHash: KNOWN, finalized: false });
    expect(await check(560, KNOWN)).toMatchObject({ ethTxHash: KNOWN, finalized: true, dueAt: null });
  });

  test('it is forgotten if none can be found, and the transfer is final with the block that showed it settled', async () => {
    const check = startChecking({ isSearchable: false });
    expect(await check(520)).toMatchObject({ ethTxHash: KNOWN, finalized: false });
    expect(await check(520)).toMatchObject({ status: 'confirmed', ethTxHash: null, outcome: null, finalized: false });
    for (let hour = 0; hour < 6; hour++) expect(await check(HEAD - 1)).toMatchObject({ finalized: false });
    expect(await check(HEAD)).toMatchObject({ ethTxHash: null, finalized: true, dueAt: null });
  });
});
