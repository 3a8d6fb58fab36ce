import type { Header } from '../../domain/chain/blocks.js';
import { commonAncestor, type Cursor, type Reorg } from '../../domain/chain/cursor.js';
import { Unavailable } from '../errors.js';
import { Inconsistent } from './block-source.js';
import { type FollowerContext, NEAR_BLOCKS } from './context.js';

/** `Fork` says how the node's chain relates to the chain that we have stored. */
export type Fork =
  /** The node has no block that we lack. */
  | { kind: 'none' }
  /** The node is ahead on our branch, and the headers in `next` follow our tip. */
  | { kind: 'ahead'; next: Header[] }
  | { kind: 'reorg'; ancestor: Header; reason: Reorg['reason'] }
  /** An operator's rewind is too deep for one transaction, so the tip first goes back only as far as `ancestor`. */
  | { kind: 'rewind-step'; ancestor: Header; reason: 'operator_rewind' }
  | { kind: 'halt'; cause: string };

const FIRST_LOOK_BACK = 16;

type ForkPorts = Pick<FollowerContext, 'source' | 'progress' | 'streams' | 'unitOfWork'>;

/** Compares the node's branch with the stored hashes. Where they differ, it walks back to the last shared block. */
export async function findFork(context: ForkPorts, cursor: Cursor, head: Header): Promise<Fork> {
  const { source, progress } = context;
  const { tip, rewindTo } = cursor;
  if (rewindTo !== null) return nextOfRewind(context, rewindTo, head);
  if (head.hash === tip.hash) return { kind: 'none' };
  if (head.number <= tip.number) {
    // A syncing node's head is one of our own blocks, or older than any that we could compare.
    const ours = (await progress.hashes({ from: head.number, to: head.number })).get(head.number);
    if ((ours ?? head.hash) === head.hash) return { kind: 'none' };
    return lookBack(context, cursor, head.number, 'hash_mismatch');
  }
  const range = { from: tip.number + 1, to: Math.min(head.number, tip.number + NEAR_BLOCKS) };
  const next = range.from === head.number ? [head] : await source.headers(range);
  if (next[0]?.parentHash === tip.hash) return { kind: 'ahead', next };
  return lookBack(context, cursor, tip.number, 'parent_mismatch');
}

/** Walks back from `top`, where the node's block is not ours, to the last shared block or to finality. */
async function lookBack(context: ForkPorts, cursor: Cursor, top: number, reason: Reorg['reason']): Promise<Fork> {
  const { source, progress } = context;
  for (let to = top, width = FIRST_LOOK_BACK; to >= cursor.finalNumber; to -= width, width = NEAR_BLOCKS) {
    const range = { from: Math.max(to - width + 1, cursor.finalNumber), to };
    const ancestor = commonAncestor(await source.headers(range), await progress.hashes(range));
    if (ancestor?.number === top) throw new Inconsistent('the node answers from two branches');
    if (ancestor) return { kind: 'reorg', ancestor, reason };
  }
  return { kind: 'halt', cause: `a reorg has replaced block ${cursor.finalNumber}, which was final` };
}

async function nextOfRewind(context: ForkPorts, toBlock: number, head: Header): Promise<Fork> {
  const { source, streams, unitOfWork } = context;
  const kept = Math.min((await unitOfWork.run((tx) => streams.rewindStep(tx))) - 1, head.number);
  const [step] = kept > toBlock ? await source.headers({ from: kept, to: kept }) : [];
  const reason = 'operator_rewind';
  return step
    ? { kind: 'rewind-step', ancestor: step, reason }
    : { kind: 'reorg', ancestor: await rewindPoint(context, toBlock), reason };
}

/** Finds where a rewind goes: the operator's block, or a lower one if stored hashes show an earlier fork. */
async function rewindPoint({ source, progress }: ForkPorts, toBlock: number): Promise<Header> {
  for (let to = toBlock; to >= 0; to -= NEAR_BLOCKS) {
    const range = { from: Math.max(0, to - NEAR_BLOCKS + 1), to };
    const ours = await progress.hashes(range);
    const point = (await source.headers(range)).findLast(({ number, hash }) => (ours.get(number) ?? hash) === hash);
    if (point) return point;
  }
  throw new Unavailable('the node has another genesis block, so it serves another chain');
}
