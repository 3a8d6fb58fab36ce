import type { Hex } from '../hex.js';
import type { Header } from './blocks.js';

/** Hashes are kept this far below finality, so that a rewind can be checked. */
export const KEPT_FINAL_BLOCKS = 4096;

/** Where the follower stands on a chain. The hash of every block from `finalNumber` to the tip is kept. */
export interface Cursor {
  tip: Pick<Header, 'number' | 'hash' | 'time'>;
  finalNumber: number;
  /** The head at the first start. */
  firstBlock: number;
  /** As the node last reported it. */
  headNumber: number;
  seenAt: number;
  /** Why it cannot go on. */
  halted: string | null;
  /** An operator has asked for everything after this block to be read again. */
  rewindTo: number | null;
  rewinds: number;
  version: number;
}

export const REORG_REASONS = ['parent_mismatch', 'hash_mismatch', 'operator_rewind'] as const;

export interface Reorg {
  id: string;
  chainId: number;
  detectedAt: number;
  /** The first block that was orphaned. */
  fromBlock: number;
  /** The block of the new branch up to which the same transaction read. */
  resumeBlock: number;
  depth: number;
  oldTipHash: Hex;
  newTipHash: Hex;
  reason: (typeof REORG_REASONS)[number];
}

/** The highest of the node's blocks that is also ours. */
export function commonAncestor(theirs: Header[], ours: ReadonlyMap<number, Hex>): Header | undefined {
  return theirs.findLast(({ number, hash }) => ours.get(number) === hash);
}

/** A pass that has not succeeded for this long is taken for an outage. */
const UNSEEN_MS = 60_000;

/** Why a chain that is not halted stands still, if it does. */
export function stallOf({ seenAt, headNumber, tip }: Cursor, now: number): string | null {
  if (now - seenAt > UNSEEN_MS) return `no pass has succeeded for ${Math.round((now - seenAt) / 1000)} s`;
  return headNumber < tip.number ? `the node is at block ${headNumber}, behind our ${tip.number}` : null;
}
