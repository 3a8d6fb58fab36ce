// OP replaces a block that executes a log which its source chain does not have. Plain anvils need that done for them.
import { concat, Interface, keccak256, toQuantity } from 'ethers';
import { INBOX } from '../../../test/support/interop-contracts.js';

const inbox = new Interface([
  'event ExecutingMessage(bytes32 indexed msgHash, (address origin, uint256 blockNumber, uint256 logIndex, uint256 timestamp, uint256 chainId) id)',
]);

/** Looks at the last `depth` blocks of each chain, until all that they execute exists. */
export async function dropInvalidBlocks(chains, depth) {
  for (const { anvil } of chains) {
    const head = await anvil.blockNumber();
    const invalid = await firstInvalidBlock(chains, anvil, head - depth + 1);
    if (invalid === null) continue;
    await anvil.reorg(head - invalid + 1);
    return dropInvalidBlocks(chains, depth);
  }
}

async function firstInvalidBlock(chains, anvil, from) {
  const sources = new Map();
  for (const log of await anvil.rpc('eth_getLogs', { address: INBOX, fromBlock: toQuantity(from) })) {
    const { msgHash, id } = inbox.parseLog(log).args;
    const key = `${id.chainId} ${id.blockNumber}`;
    const source = chains.find(({ chainId }) => chainId === Number(id.chainId));
    if (!sources.has(key)) sources.set(key, await logsOf(source.anvil, toQuantity(id.blockNumber)));
    if (!sources.get(key).has(nameOf(id.origin, id.logIndex, id.timestamp, msgHash))) return Number(log.blockNumber);
  }
  return null;
}

const nameOf = (origin, index, time, hash) => [origin.toLowerCase(), Number(index), Number(time), hash].join();

async function logsOf(anvil, number) {
  const { timestamp } = await anvil.rpc('eth_getBlockByNumber', number, false);
  const logs = await anvil.rpc('eth_getLogs', { fromBlock: number, toBlock: number });
  const hashOf = ({ topics, data }) => keccak256(concat([...topics, data]));
  return new Set(logs.map((log) => nameOf(log.address, log.logIndex, timestamp, hashOf(log))));
}
