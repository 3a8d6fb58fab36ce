import type { Header } from '../../domain/chain/blocks.js';
import { commonAncestor, type Cursor, type Reorg } from '../../domain/chain/cursor.js';
import { Unavailable } from '../errors.js';
import { Inconsistent } from './block-source.js';
import { NEAR_BLOCKS, type FollowerContext } from './context.js';

/** How the node's chain relates to ours. */
export type Fork =
  /** It has nothing that we lack. */
  | { kind: 'none' }
  /** `next` follows our tip. */
  | { kind: 'ahead'; next: Header[] }
  | { kind: 'reorg'; ancestor: Header; reason: Reorg['reason'] }
  | { kind: 'halt'; cause: string };

const FIRST_LOOK_BACK = 16;

export async function findFork(context: FollowerContext, cursor: Cursor, head: Header): Promise<Fork> {
  const { source, progress } = context;
  const { tip, rewindTo } = cursor;
  if (rewindTo !== null)
    return { kind: 'reorg', ancestor: await rewindPoint(context, rewindTo), reason: 'operator_rewind' };
  if (head.hash === tip.hash) return { kind: 'none' };
  if (head.number <= tip.number) {
    // A syncing node's head is one of our own blocks, or older than any that we could compare.
    const ours = (await progress.hashes({ from: head.number, to: head.number })).get(head.number);
    return (ours ?? head.hash) === head.hash
      ? { kind: 'none' }
      : lookBack(context, cursor, head.number, 'hash_mismatch');
  }
  const range = { from: tip.number + 1, to: Math.min(head.number, tip.number + NEAR_BLOCKS) };
  const next = range.from === head.number ? [head] : await source.headers(range);
  return next[0]?.parentHash === tip.hash
    ? { kind: 'ahead', next }
    : lookBack(context, cursor, tip.number, 'parent_mismatch');
}

/** `top` is a height at which the node's block is not ours. */
async function lookBack(context: FollowerContext, cursor: Cursor, top: number, reason: Reorg['reason']): Promise<Fork> {
  const { source, progress } = context;
  for (let to = top, width = FIRST_LOOK_BACK; to >= cursor.finalNumber; to -= width, width = NEAR_BLOCKS) {
    const range = { from: Math.max(to - width + 1, cursor.finalNumber), to };
    const ancestor = commonAncestor(await source.headers(range), await progress.hashes(range));
    if (ancestor?.number === top) throw new Inconsistent('the node answers from two branches');
    if (ancestor) return { kind: 'reorg', ancestor, reason };
  }
  return { kind: 'halt', cause: `a reorg has replaced block ${cursor.finalNumber}, which was final` };
}

/** The operator's block, or a lower one if the hashes that we still hold show that the branches parted earlier. */
async function rewindPoint({ source, progress }: FollowerContext, toBlock: number): Promise<Header> {
  for (let to = toBlock; to >= 0; to -= NEAR_BLOCKS) {
    const range = { from: Math.max(0, to - NEAR_BLOCKS + 1), to };
    const ours = await progress.hashes(range);
    const point = (await source.headers(range)).findLast(({ number, hash }) => (ours.get(number) ?? hash) === hash);
    if (point) return point;
  }
  throw new Unavailable('the node has another genesis block, so it serves another chain');
}
