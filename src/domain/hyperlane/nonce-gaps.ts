import type { Range } from '../chain/ranges.js';

export interface Dispatched {
  nonce: number;
  blockNumber: number;
}

/** A mailbox's nonce rises by one with each dispatch, so a jump shows between which blocks one was missed. */
export function nonceGaps(dispatches: Dispatched[]): Range[] {
  const inOrder = dispatches.toSorted((a, b) => a.nonce - b.nonce);
  return inOrder.flatMap((next, at) => {
    const last = inOrder[at - 1];
    const isGap = last && next.nonce > last.nonce + 1 && last.blockNumber <= next.blockNumber;
    return isGap ? { from: last.blockNumber, to: next.blockNumber } : [];
  });
}
