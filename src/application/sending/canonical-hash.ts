import type { Hex } from '../../domain/hex.js';
import type { Chain } from './chain.js';

/**
 * The chain's hash at a block's height. A remembered one may have come from a node on a lost fork,
 * so it is believed only when it agrees: otherwise it would disown a good block for as long as it is kept.
 */
export async function canonicalHashAt(chain: Chain, block: { number: number; hash: Hex }): Promise<Hex | null> {
  const remembered = await chain.blockHash(block.number);
  return remembered === null || remembered === block.hash ? remembered : chain.blockHash(block.number, { fresh: true });
}
