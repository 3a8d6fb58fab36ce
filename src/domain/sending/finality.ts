import type { Hex } from '../hex.js';
import { lacksReceipt, reopened, type Slot } from './slot.js';

/** A block that holds slots which are not final yet. */
export interface WatchedBlock {
  number: number;
  hash: Hex;
  /** Whether all of those slots already have their confirmations. */
  confirmed: boolean;
}

export type BlockVerdict = 'reorged' | 'confirmed' | 'final';

/** The block that holds a transaction is its first confirmation. */
export function isConfirmed(blockNumber: number, headNumber: number, confirmations: number): boolean {
  return Math.max(headNumber - blockNumber, 0) + 1 >= confirmations;
}

/** `canonicalHash` is null when the node has no block at that height, which proves nothing: it may lag. */
export function judgeBlock(
  block: WatchedBlock,
  chain: { canonicalHash: Hex | null; headNumber: number; finalNumber: number | null },
  confirmations: number,
): BlockVerdict | null {
  if (chain.canonicalHash === null) return null;
  if (chain.canonicalHash !== block.hash) return 'reorged';
  if (!isConfirmed(block.number, chain.headNumber, confirmations)) return null;
  if (chain.finalNumber !== null && block.number <= chain.finalNumber) return 'final';
  return block.confirmed ? null : 'confirmed';
}

/** Null if the verdict changes nothing for this slot. */
export function applyVerdict(slot: Slot, verdict: BlockVerdict): Slot | null {
  if (verdict === 'reorged') return reopened(slot);
  const stage = lacksReceipt(slot) ? 'confirmed' : verdict;
  return stage === slot.stage ? null : { ...slot, stage };
}
