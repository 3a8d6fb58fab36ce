import { z } from 'zod';
import { Inconsistent } from '../../../application/chain/block-source.js';
import { type ChainTransaction, type Header, type LogFilter, matches } from '../../../domain/chain/blocks.js';
import type { Hex } from '../../../domain/hex.js';
import { type RpcCall, RpcRefusal } from '../rpc-error.js';
import type { RpcNode } from '../rpc-pool.js';
import { bytes, toQuantity } from '../rpc-schemas.js';
import { block, blockCall, type Receipt, receipt, receiptCall, take, transaction } from './block-schemas.js';

/** A candidate is a block that has wanted logs, or may have, so its receipts are read. */
export interface CandidateBlock {
  number: number;
  hash: Hex;
  transactions: Set<Hex>;
  /** This flag is set if every receipt of the block must be read, and not only those of `transactions`. */
  whole: boolean;
  /** The block holds this many transactions in all. The count is known only if its header has been read. */
  transactionCount?: number;
  /** This flag is set if the block's bloom, which is known only at the tip, shows that its receipts have logs. */
  hasLogs?: boolean;
}

/** A search collects its candidates by block number. */
export type Candidates = Map<number, CandidateBlock>;

/** Reads the transactions that have a wanted log in these blocks, each checked against its block's hash. */
export async function readTransactions(
  node: RpcNode,
  candidates: CandidateBlock[],
  filters: LogFilter[],
): Promise<ChainTransaction[]> {
  const receiptsOf = await readReceipts(node, candidates, filters);
  const plans = candidates.flatMap((candidate, at) => {
    const receipts = receiptsOf[at] ?? [];
    const whole = receipts.length >= WHOLE_BLOCK_FROM;
    const singly = whole ? [] : receipts.map(({ transactionHash }) => transactionCall(transactionHash));
    const calls = [blockCall(candidate.number, whole), ...singly];
    return receipts.length > 0 ? { candidate, receipts, whole, calls } : [];
  });
  const results = await node.batch(plans.flatMap(({ calls }) => calls));
  const found: ChainTransaction[][] = [];
  for (const { candidate, receipts, whole, calls } of plans) {
    const [first, ...singles] = results.splice(0, calls.length);
    // A node may no longer find an old transaction by its hash, so the whole block is read instead.
    const isUnindexed = singles.some(isMissing);
    const [answer] = isUnindexed ? await node.batch([blockCall(candidate.number, true)]) : [first];
    const { header, transactions } = take(block, answer, 'block');
    if (header.hash !== candidate.hash) throw new Inconsistent('a block came from another branch than its logs');
    const byHash = new Map((whole || isUnindexed ? transactions : singles).map((body) => [hashOf(body), body]));
    found.push(receipts.map((receipt) => joined(header, byHash.get(receipt.transactionHash), receipt)));
  }
  return found.flat();
}

const hashOf = (body: unknown): string =>
  typeof body === 'object' && body !== null && 'hash' in body ? String(body.hash).toLowerCase() : '';

/** The fields are listed one by one, because an object that is built by spreading is slower both to make and to read. */
function joined(header: Header, body: unknown, receipt: Receipt): ChainTransaction {
  const sent = take(transaction, body, 'transaction');
  return {
    block: header,
    hash: sent.hash,
    index: receipt.transactionIndex,
    from: sent.from,
    to: sent.to ?? null,
    nonce: sent.nonce,
    gasLimit: sent.gas,
    gasUsed: receipt.gasUsed,
    cumulativeGasUsed: receipt.cumulativeGasUsed,
    gasPrice: sent.gasPrice,
    effectiveGasPrice: receipt.effectiveGasPrice,
    maxFeePerGas: sent.maxFeePerGas,
    maxPriorityFeePerGas: sent.maxPriorityFeePerGas,
    logs: receipt.logs.map(({ address, topics, data, logIndex }) => ({ address, topics, data, index: logIndex })),
  };
}

/** With at least this many wanted transactions in a block, one call for the block is cheaper than one for each. */
export const WHOLE_BLOCK_FROM = 3;

const list = z.custom<unknown[]>(Array.isArray);

const METHOD_NOT_FOUND = -32601;
const lacksBlockReceipts = new WeakSet<RpcNode>();

const transactionCall = (txHash: Hex): RpcCall => ({ method: 'eth_getTransactionByHash', params: [txHash] });
const blockReceiptsCall = (block: string): RpcCall => ({ method: 'eth_getBlockReceipts', params: [block] });

function noteIfLacking(node: RpcNode, answer: unknown): void {
  if (answer instanceof RpcRefusal && answer.body.code === METHOD_NOT_FOUND) lacksBlockReceipts.add(node);
}

/** Asks for a block's receipts and gives the unchecked answer, or null if the node is known to lack the method. */
export async function askBlockReceipts(node: RpcNode, block: string): Promise<unknown> {
  const [answer = null] = lacksBlockReceipts.has(node) ? [] : await node.batch([blockReceiptsCall(block)]);
  noteIfLacking(node, answer);
  return answer;
}

/** This error means that a block's bloom shows logs, while none of the block's receipts has any. */
export class BloomUnexplained extends Inconsistent {
  constructor() {
    super("a block's receipts lack something that its header shows");
  }
}

const isMissing = (answer: unknown): boolean => answer === null || answer instanceof RpcRefusal;

/** Reads each candidate block's receipts that have a wanted log. Unlike search results, they are whole and in order. */
async function readReceipts(node: RpcNode, candidates: CandidateBlock[], filters: LogFilter[]): Promise<Receipt[][]> {
  const plans = candidates.map((candidate) => {
    const whole = candidate.whole || (candidate.transactions.size >= WHOLE_BLOCK_FROM && !lacksBlockReceipts.has(node));
    const ofBlock = lacksBlockReceipts.has(node) ? [] : [blockReceiptsCall(toQuantity(candidate.number))];
    return { candidate, whole, calls: whole ? ofBlock : [...candidate.transactions].map(receiptCall) };
  });
  const results = await node.batch(plans.flatMap(({ calls }) => calls));
  const found: Receipt[][] = [];
  for (const { candidate, whole, calls } of plans) {
    const own = results.splice(0, calls.length);
    // Nodes index only recent transactions by hash, and still serve old ones by block.
    const isUnindexed = !whole && !lacksBlockReceipts.has(node) && own.some(isMissing);
    const ofBlock = isUnindexed ? await node.batch([blockReceiptsCall(toQuantity(candidate.number))]) : own;
    const answers = whole || isUnindexed ? await ofWholeBlock(node, candidate, ofBlock) : own;
    const outlines = answers.map((answer) => take(receiptOutline, answer, 'receipt'));
    found.push(wantedOf(answers, outlines, candidate, filters));
    await checkUnrelatedReceipts(node, candidate, outlines);
  }
  return found;
}

/**
 * Some chains' receipts always name a wrong block. Such a receipt passes if its transaction is in this block and has
 * no event that we want. A receipt with a wanted event must name this block, as its logs could differ on a fork.
 */
async function checkUnrelatedReceipts(node: RpcNode, candidate: CandidateBlock, outlines: Outline[]): Promise<void> {
  const odd = outlines.filter(({ blockHash }) => blockHash?.toLowerCase() !== candidate.hash);
  if (odd.length === 0) return;
  const [listed] = await node.batch([blockCall(candidate.number)]);
  const { header, transactions } = take(block, listed, 'block');
  if (header.hash !== candidate.hash || !odd.every(({ transactionHash }) => transactions.includes(transactionHash))) {
    throw new Inconsistent('a receipt came from another branch');
  }
}

async function ofWholeBlock(node: RpcNode, candidate: CandidateBlock, answers: unknown[]): Promise<unknown[]> {
  const [answer] = answers;
  const given = answers.length > 0 && !(answer instanceof RpcRefusal) ? take(list, answer, 'receipt') : null;
  if (given && given.length >= (candidate.transactionCount ?? 0)) return given;
  noteIfLacking(node, answer);
  if (!candidate.whole) return node.batch([...candidate.transactions].map(receiptCall));

  const [listed] = await node.batch([blockCall(candidate.number)]);
  const { header, transactions } = take(block, listed, 'block');
  if (header.hash !== candidate.hash) throw new Inconsistent('a block came from another branch');
  const singly = await node.batch(take(z.array(bytes), transactions, 'block').map(receiptCall));
  // Some chains list a system transaction with no receipt. It is skipped only if the block's receipts omit it too.
  const present = singly.filter((receipt) => receipt !== null);
  return present.length > 0 && present.length === given?.length ? present : singly;
}

/** This schema reads just enough of a receipt to skip the unrelated ones, which on a busy chain are nearly all. */
const receiptOutline = z.compile(
  z.object({
    transactionHash: z.string().nullish(),
    blockHash: z.string().nullish(),
    logsBloom: z.string().nullish(),
    logs: z.array(z.object({ address: z.string().nullish() })).nullish(),
  }),
);

type Outline = z.infer<typeof receiptOutline>;

function wantedOf(answers: unknown[], outlines: Outline[], candidate: CandidateBlock, filters: LogFilter[]): Receipt[] {
  const addresses = new Set<string | undefined>(filters.map(({ address }) => address));
  const wanted = answers.flatMap((answer, at) => {
    if (!outlines[at]?.logs?.some(({ address }) => addresses.has(address?.toLowerCase()))) return [];
    const whole = take(receipt, answer, 'receipt');
    return whole.logs.some((log) => filters.some((filter) => matches(filter, log))) ? whole : [];
  });
  if (wanted.some(({ blockHash }) => blockHash !== candidate.hash))
    throw new Inconsistent('a receipt came from another branch');
  const hashes = new Set(wanted.map(({ transactionHash }) => transactionHash));
  if ([...candidate.transactions].some((hash) => !hashes.has(hash))) {
    throw new Inconsistent("a block's receipts lack something that its logs show");
  }
  if (candidate.hasLogs && !outlines.some(({ logs }) => logs?.length)) {
    const isStripped = outlines.some(({ logsBloom }) => /[1-9a-e]/i.test(logsBloom ?? ''));
    throw isStripped ? new Inconsistent('a receipt lacks the logs that its bloom shows') : new BloomUnexplained();
  }
  return wanted.sort((a, b) => a.transactionIndex - b.transactionIndex);
}
