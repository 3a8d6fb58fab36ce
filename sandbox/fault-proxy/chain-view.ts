import { type Call, type Handler, quantity, refusal, type Reply, type Upstream } from './rpc.js';

/** How the chain looks through the proxy. Transactions still go to the real head. */
export interface ChainView {
  lagBlocks?: number;
  /** The highest block that is shown. */
  frozenAt?: number;
  hideReceipts?: boolean;
  chainId?: number | bigint;
  /** As a chain from before EIP-1559. */
  noBaseFee?: boolean;
  /** The lowest block whose state the node still has. */
  prunedBelow?: number;
  /** The lowest block whose receipts and logs the node still has. It says nothing of the others. */
  receiptsFrom?: number;
  /** `eth_getLogs` stops without a word after this many logs, or this many blocks. */
  mostLogs?: number;
  mostLogBlocks?: number;
  /** Each header carries the bloom of the block before it. */
  lateBlooms?: boolean;
}

interface Heads {
  real: number;
  shown: number;
}

/** Methods whose first parameter is a block, and which answer null for an unknown one. */
const BLOCK_READS = new Set([
  'eth_getBlockByNumber',
  'eth_getBlockByHash',
  'eth_getBlockReceipts',
  'eth_getBlockTransactionCountByNumber',
  'eth_getBlockTransactionCountByHash',
  'eth_getTransactionByBlockNumberAndIndex',
  'eth_getTransactionByBlockHashAndIndex',
]);

/** Methods that fail on an unknown block, with the position of that parameter. */
const STATE_READS = new Map([
  ['eth_call', 1],
  ['eth_estimateGas', 1],
  ['eth_createAccessList', 1],
  ['eth_getBalance', 1],
  ['eth_getCode', 1],
  ['eth_getTransactionCount', 1],
  ['eth_feeHistory', 1],
  ['eth_getStorageAt', 2],
  ['eth_getProof', 2],
]);

export async function throughView(view: ChainView, upstream: Upstream, node: Handler, call: Call): Promise<Reply> {
  const next = async (asked: Call) => withGaps(view, upstream, asked, await node(asked));
  const { chainId, hideReceipts, noBaseFee, prunedBelow = 0, lagBlocks = 0, frozenAt = Infinity } = view;
  if (noBaseFee) return withoutBaseFee(call, () => throughView({ ...view, noBaseFee: false }, upstream, node, call));
  if (readsStateBelow(prunedBelow, call)) return refusal('missing trie node');
  if (chainId !== undefined && call.method === 'eth_chainId') return { result: quantity(chainId) };
  if (chainId !== undefined && call.method === 'net_version') return { result: String(chainId) };
  if (hideReceipts && ['eth_getTransactionReceipt', 'eth_getBlockReceipts'].includes(call.method)) {
    return { result: null };
  }
  if (lagBlocks === 0 && frozenAt === Infinity) return next(call);

  const real = Number(await upstream.read('eth_blockNumber'));
  return fromBehind({ real, shown: Math.max(0, Math.min(real - lagBlocks, frozenAt)) }, upstream, next, call);
}

/** Leaves out of a reply what this view's node does not have, or would not say. */
async function withGaps(view: ChainView, upstream: Upstream, { method, params }: Call, reply: Reply): Promise<Reply> {
  const { receiptsFrom = 0, mostLogs = Infinity, mostLogBlocks = Infinity, lateBlooms } = view;
  if (!('result' in reply) || !reply.result) return reply;
  const items = [reply.result].flat() as { blockNumber?: string; parentHash?: string }[];
  const isPruned = ({ blockNumber }: { blockNumber?: string }) => Number(blockNumber) < receiptsFrom;
  if (method === 'eth_getLogs') {
    const end = (Number((params[0] as { fromBlock?: string }).fromBlock) || 0) + mostLogBlocks;
    return { result: items.filter((log) => !isPruned(log) && Number(log.blockNumber) < end).slice(0, mostLogs) };
  }
  if (method.includes('Receipt') && items.some(isPruned)) return { result: null };
  if (!lateBlooms || !method.startsWith('eth_getBlockBy')) return reply;
  const parent = await upstream.read<{ logsBloom: string } | null>('eth_getBlockByHash', items[0]?.parentHash, false);
  return { result: { ...items[0], ...(parent && { logsBloom: parent.logsBloom }) } };
}

async function withoutBaseFee({ method, params }: Call, ask: () => Promise<Reply>): Promise<Reply> {
  if (method === 'eth_feeHistory' || method === 'eth_maxPriorityFeePerGas') {
    return { error: { code: -32601, message: `the method ${method} does not exist/is not available` } };
  }
  if (method === 'eth_sendRawTransaction' && String(params[0]).startsWith('0x02')) {
    return refusal('transaction type not supported');
  }
  const reply = await ask();
  const isBlock = method.startsWith('eth_getBlockBy') && 'result' in reply && reply.result;
  return isBlock ? { result: { ...(reply.result as object), baseFeePerGas: undefined } } : reply;
}

function readsStateBelow(height: number, { method, params }: Call): boolean {
  const position = STATE_READS.get(method);
  return position !== undefined && Number(params[position]) < height;
}

async function fromBehind(heads: Heads, upstream: Upstream, next: Handler, call: Call): Promise<Reply> {
  const { method, params } = call;
  if (method === 'eth_blockNumber') return { result: quantity(heads.shown) };
  if (method === 'eth_getLogs') return logsFromBehind(heads, upstream, next, call);
  if (method === 'eth_getTransactionReceipt' || method === 'eth_getTransactionByHash') {
    const reply = await next(call);
    const found = 'result' in reply ? (reply.result as { blockNumber: string | null } | null) : null;
    return Number(found?.blockNumber) > heads.shown ? { result: null } : reply;
  }

  const position = BLOCK_READS.has(method) ? 0 : STATE_READS.get(method);
  if (position === undefined) return next(call);
  const height = await heightOf(params[position], heads, upstream);
  if (height > heads.shown) return position === 0 ? { result: null } : refusal('header not found');
  if (isHash(params[position])) return next(call);
  return next({ method, params: [...params.slice(0, position), quantity(height), ...params.slice(position + 1)] });
}

/** A range past the head is cut without a word, the answer most likely to lose events. */
async function logsFromBehind(heads: Heads, upstream: Upstream, next: Handler, call: Call): Promise<Reply> {
  const filter = (call.params[0] ?? {}) as Record<string, unknown>;
  if (filter.blockHash) {
    return (await heightOf(filter.blockHash, heads, upstream)) > heads.shown ? refusal('unknown block') : next(call);
  }
  const from = await heightOf(filter.fromBlock, heads, upstream);
  const to = Math.min(await heightOf(filter.toBlock, heads, upstream), heads.shown);
  if (from > heads.shown) return { result: [] };
  return next({ ...call, params: [{ ...filter, fromBlock: quantity(from), toBlock: quantity(to) }] });
}

async function heightOf(block: unknown, heads: Heads, upstream: Upstream): Promise<number> {
  const numberOf = async (method: string) =>
    Number((await upstream.read<{ number: string } | null>(method, block, false))?.number ?? Infinity);

  if (block === undefined || block === null || block === 'latest' || block === 'pending') return heads.shown;
  if (block === 'earliest') return 0;
  if (block === 'safe' || block === 'finalized') {
    return Math.max(0, (await numberOf('eth_getBlockByNumber')) - (heads.real - heads.shown));
  }
  if (isHash(block)) return numberOf('eth_getBlockByHash');
  if (typeof block !== 'object') return Number(block);
  // EIP-1898
  const { blockHash, blockNumber } = block as Record<string, unknown>;
  return heightOf(blockHash ?? blockNumber, heads, upstream);
}

const isHash = (block: unknown) => typeof block === 'string' && block.length === 66;
