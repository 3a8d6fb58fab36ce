import { z } from 'zod';
import { Inconsistent } from '../../../application/chain/block-source.js';
import { matches, type LogFilter } from '../../../domain/chain/blocks.js';
import { RpcRefusal, type RpcCall } from '../rpc-error.js';
import type { RpcNode } from '../rpc-pool.js';
import { bytes, toQuantity } from '../rpc-schemas.js';
import { block, blockCall, receipt, take, type Receipt } from './block-schemas.js';
import type { Lead } from './log-search.js';

/** From this many transactions on, one call for the block is cheaper than one for each. */
export const WHOLE_BLOCK_FROM = 3;

/** A lead at the tip, whose header is known, says what its receipts must show. */
export interface Expected {
  transactionCount?: number;
  hasLogs?: boolean;
}

const list = z.custom<unknown[]>(Array.isArray);

const METHOD_NOT_FOUND = -32601;
const lacksBlockReceipts = new WeakSet<RpcNode>();

const receiptCall = (hash: string): RpcCall => ({ method: 'eth_getTransactionReceipt', params: [hash] });

const blockReceiptsCall = ({ number }: Lead): RpcCall => ({
  method: 'eth_getBlockReceipts',
  params: [toQuantity(number)],
});

export const isMissing = (answer: unknown): boolean => answer === null || answer instanceof RpcRefusal;

/** For each lead, the receipts that have a wanted log. Events come from these, which are whole and in order. */
export async function readReceipts(
  node: RpcNode,
  leads: (Lead & Expected)[],
  filters: LogFilter[],
): Promise<Receipt[][]> {
  const plans = leads.map((lead) => {
    const whole = lead.whole || (lead.transactions.size >= WHOLE_BLOCK_FROM && !lacksBlockReceipts.has(node));
    const ofBlock = lacksBlockReceipts.has(node) ? [] : [blockReceiptsCall(lead)];
    return { lead, whole, calls: whole ? ofBlock : [...lead.transactions].map(receiptCall) };
  });
  const results = await node.batch(plans.flatMap(({ calls }) => calls));
  const found: Receipt[][] = [];
  for (const { lead, whole, calls } of plans) {
    const own = results.splice(0, calls.length);
    // Nodes index only recent transactions by hash, and still serve old ones by block.
    const isUnindexed = !whole && !lacksBlockReceipts.has(node) && own.some(isMissing);
    const ofBlock = isUnindexed ? await node.batch([blockReceiptsCall(lead)]) : own;
    found.push(wantedOf(whole || isUnindexed ? await ofWholeBlock(node, lead, ofBlock) : own, lead, filters));
  }
  return found;
}

async function ofWholeBlock(node: RpcNode, lead: Lead, answers: unknown[]): Promise<unknown[]> {
  const [answer] = answers;
  const given = answers.length > 0 && !(answer instanceof RpcRefusal) ? take(list, answer, 'receipt') : null;
  if (given && given.length >= (lead.transactionCount ?? 0)) return given;
  if (answer instanceof RpcRefusal && answer.body.code === METHOD_NOT_FOUND) lacksBlockReceipts.add(node);
  if (!lead.whole) return node.batch([...lead.transactions].map(receiptCall));

  const [listed] = await node.batch([blockCall(lead.number)]);
  const { header, transactions } = take(block, listed, 'block');
  if (header.hash !== lead.hash) throw new Inconsistent('a block came from another branch');
  const singly = await node.batch(take(z.array(bytes), transactions, 'block').map(receiptCall));
  // Some chains list a system transaction that has no receipt. Both ways of asking must agree on that.
  const present = singly.filter((receipt) => receipt !== null);
  return present.length > 0 && present.length === given?.length ? present : singly;
}

/** Just enough to pass over the receipts that are plainly someone else's, which on a busy chain are nearly all. */
const glance = z.compile(z.object({ blockHash: z.string(), logs: z.array(z.object({ address: z.string() })) }));

function wantedOf(answers: unknown[], lead: Lead & Expected, filters: LogFilter[]): Receipt[] {
  const addresses = new Set<string>(filters.map(({ address }) => address));
  let logCount = 0;
  const wanted = answers.flatMap((answer) => {
    const { blockHash, logs } = take(glance, answer, 'receipt');
    if (blockHash.toLowerCase() !== lead.hash) throw new Inconsistent('a receipt came from another branch');
    logCount += logs.length;
    if (!logs.some(({ address }) => addresses.has(address.toLowerCase()))) return [];
    const whole = take(receipt, answer, 'receipt');
    return whole.logs.some((log) => filters.some((filter) => matches(filter, log))) ? whole : [];
  });
  const hashes = new Set(wanted.map(({ transactionHash }) => transactionHash));
  if ((lead.hasLogs && logCount === 0) || [...lead.transactions].some((hash) => !hashes.has(hash))) {
    throw new Inconsistent("a block's receipts lack something that its header or logs show");
  }
  return wanted.sort((a, b) => a.transactionIndex - b.transactionIndex);
}
