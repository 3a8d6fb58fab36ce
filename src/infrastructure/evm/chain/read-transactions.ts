import { Inconsistent } from '../../../application/chain/block-source.js';
import type { ChainTransaction, Header, LogFilter } from '../../../domain/chain/blocks.js';
import type { RpcNode } from '../rpc-pool.js';
import { block, blockCall, take, transaction, type Receipt } from './block-schemas.js';
import type { Lead } from './log-search.js';
import { isMissing, readReceipts, WHOLE_BLOCK_FROM, type Expected } from './read-receipts.js';

/** The transactions that have a wanted log in these blocks, each checked against its block's hash. */
export async function readTransactions(
  node: RpcNode,
  leads: (Lead & Expected)[],
  filters: LogFilter[],
): Promise<ChainTransaction[]> {
  const receiptsOf = await readReceipts(node, leads, filters);
  const plans = leads.flatMap((lead, at) => {
    const receipts = receiptsOf[at] ?? [];
    const whole = receipts.length >= WHOLE_BLOCK_FROM;
    const singly = whole
      ? []
      : receipts.map(({ transactionHash }) => ({ method: 'eth_getTransactionByHash', params: [transactionHash] }));
    const calls = [blockCall(lead.number, whole), ...singly];
    return receipts.length > 0 ? { lead, receipts, whole, calls } : [];
  });
  const results = await node.batch(plans.flatMap(({ calls }) => calls));
  const found: ChainTransaction[][] = [];
  for (const { lead, receipts, whole, calls } of plans) {
    const [first, ...singles] = results.splice(0, calls.length);
    // An old transaction may be known only by its block.
    const isUnindexed = singles.some(isMissing);
    const [answer] = isUnindexed ? await node.batch([blockCall(lead.number, true)]) : [first];
    const { header, transactions } = take(block, answer, 'block');
    if (header.hash !== lead.hash) throw new Inconsistent('a block came from another branch than its logs');
    const byHash = new Map((whole || isUnindexed ? transactions : singles).map((body) => [hashOf(body), body]));
    found.push(receipts.map((receipt) => joined(header, byHash.get(receipt.transactionHash), receipt)));
  }
  return found.flat();
}

const hashOf = (body: unknown): string =>
  typeof body === 'object' && body !== null && 'hash' in body ? String(body.hash).toLowerCase() : '';

function joined(header: Header, body: unknown, receipt: Receipt): ChainTransaction {
  const { hash, from, to, nonce, gas, gasPrice, maxFeePerGas, maxPriorityFeePerGas } = take(
    transaction,
    body,
    'transaction',
  );
  const { transactionIndex, gasUsed, cumulativeGasUsed, effectiveGasPrice } = receipt;
  return {
    block: header,
    hash,
    index: transactionIndex,
    from,
    to: to ?? null,
    nonce,
    gasLimit: gas,
    gasUsed,
    cumulativeGasUsed,
    gasPrice,
    effectiveGasPrice,
    maxFeePerGas,
    maxPriorityFeePerGas,
    logs: receipt.logs.map(({ address, topics, data, logIndex }) => ({ address, topics, data, index: logIndex })),
  };
}
