import type { Hex } from '../hex.js';
import type { Header } from './blocks.js';

/** Finality is either the node's `finalized` tag, or a number of blocks below the head. */
export type Finality = 'finalized' | number;

/** Block hashes are kept for this many blocks below finality, so that an operator's rewind can be checked. */
export const KEPT_FINAL_BLOCKS = 4096;

/** A cursor says where the follower stands. The hash of every block from `finalNumber` to the tip is kept. */
export interface Cursor {
  tip: Pick<Header, 'number' | 'hash' | 'time'>;
  finalNumber: number;
  /** The chain's head when the follower first started. */
  firstBlock: number;
  /** The chain's head, as the node last reported it. */
  headNumber: number;
  seenAt: number;
  /** Why the follower has halted on this chain, or null if it has not. */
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
  /** The last block of the new branch that was read in the transaction that mended the reorg. */
  resumeBlock: number;
  depth: number;
  oldTipHash: Hex;
  newTipHash: Hex;
  reason: (typeof REORG_REASONS)[number];
}

/** Finds the highest of the node's blocks whose hash we have stored too. */
export function commonAncestor(theirs: Header[], ours: ReadonlyMap<number, Hex>): Header | undefined {
  return theirs.findLast(({ number, hash }) => ours.get(number) === hash);
}

/** A chain on which no pass has succeeded for this long counts as stalled. */
const UNSEEN_MS = 60_000;

/** Says why a chain that is not halted stands still, if it does. */
export function stallOf({ seenAt, headNumber, tip }: Cursor, now: number): string | null {
  if (now - seenAt > UNSEEN_MS) return `no pass has succeeded for ${Math.round((now - seenAt) / 1000)} s`;
  return headNumber < tip.number ? `the node is at block ${headNumber}, behind our ${tip.number}` : null;
}
