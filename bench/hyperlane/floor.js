import { toQuantity } from 'ethers';
import { stopwatch } from './cpu.js';

const BLOCKS_PER_BATCH = 25;
const READERS = 3;

/** Fetches and parses each busy block with its transactions and receipts, and keeps only what the checks need. */
export async function floor(chain, node) {
  const left = chain.busyBlocks.map(toQuantity);
  const truth = { ids: [], logs: 0 };
  const { topicHash } = chain.contracts.mailbox.abi.getEvent('DispatchId');
  const reader = async () => {
    while (left.length > 0) {
      const calls = left.splice(0, BLOCKS_PER_BATCH).flatMap((number) => [
        ['eth_getBlockByNumber', number, true],
        ['eth_getBlockReceipts', number],
      ]);
      for (const { logs } of (await chain.batch(calls, node)).filter(Array.isArray).flat()) {
        truth.logs += logs.length;
        for (const { topics } of logs) if (topics[0] === topicHash) truth.ids.push(topics[1]);
      }
    }
  };
  const stop = stopwatch({ reader: process.pid, node: node.pid });
  await Promise.all(Array.from({ length: READERS }, reader));
  const timing = stop();
  if (truth.ids.length !== chain.dispatches) {
    throw new Error(`The chain holds ${truth.ids.length} of ${chain.dispatches} dispatches`);
  }
  return { ...timing, truth };
}
