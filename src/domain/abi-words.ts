import { byteLength, readUint, slice, type Hex } from './hex.js';

// Logs are decoded by hand, which is hundreds of times faster than through an ABI library.

export const wordCount = (data: Hex): number => Math.floor(byteLength(data) / 32);
export const wordAt = (data: Hex, index: number): Hex => slice(data, index * 32, 32);

/** The dynamic value to which a head word points. Null if it does not fit in the data. */
function tailAt(data: Hex, index: number, itemBytes: bigint): Hex | null {
  if (index >= wordCount(data)) return null;
  const size = BigInt(byteLength(data));
  const offset = readUint(data, index * 32);
  if (offset + 32n > size) return null;
  const length = readUint(data, Number(offset)) * itemBytes;
  return offset + 32n + length > size ? null : slice(data, Number(offset) + 32, Number(length));
}

export const bytesAt = (data: Hex, index: number): Hex | null => tailAt(data, index, 1n);

export function wordsAt(data: Hex, index: number): Hex[] | null {
  const tail = tailAt(data, index, 32n);
  return tail && Array.from({ length: wordCount(tail) }, (_, at) => wordAt(tail, at));
}

export const joined = (...parts: Hex[]): Hex => `0x${parts.map((part) => part.slice(2)).join('')}`;

/** Big-endian, in this many bytes. */
export const uint = (value: number | bigint, bytes = 32): Hex =>
  bytes === 0 ? '0x' : `0x${value.toString(16).padStart(bytes * 2, '0')}`;
