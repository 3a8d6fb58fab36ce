import { byteLength, keccak, readUint, type Hex } from '../hex.js';
import type { LogFilter } from './blocks.js';

const BLOOM_BYTES = 256;

/** The three bits that an address or a topic sets in a block's `logsBloom`. */
function maskOf(item: Hex): bigint {
  const hash = keccak(item);
  return [0, 2, 4].reduce((mask, offset) => mask | (1n << (readUint(hash, offset, 2) & 2047n)), 0n);
}

/** A test of whether a block may hold a log that one of the filters wants. */
export function bloomTest(filters: LogFilter[]): (bloom: Hex) => boolean {
  const masks = filters.flatMap(({ address, topics }) => topics.map((topic) => maskOf(address) | maskOf(topic)));
  return (bloom) => {
    const bits = byteLength(bloom) === BLOOM_BYTES ? BigInt(bloom) : 0n;
    return masks.some((mask) => (bits & mask) === mask);
  };
}
