import { keccak_256 } from '@noble/hashes/sha3.js';
import { bytesToHex, hexToBytes, utf8ToBytes } from '@noble/hashes/utils.js';

/** Hex is 0x and whole bytes. It is always lower case inside xrelay, so that `===` compares values. */
export type Hex = `0x${string}`;
export type Address = Hex;

export const ZERO_ADDRESS: Address = `0x${'0'.repeat(40)}`;
export const ZERO_WORD: Hex = `0x${'0'.repeat(64)}`;

const ADDRESS_PADDING = `0x${'0'.repeat(24)}`;

export function isHex(text: string): text is Hex {
  return text.length % 2 === 0 && /^0[xX][0-9a-fA-F]*$/.test(text);
}

export const toHex = (text: string): Hex => text.toLowerCase() as Hex;

export const byteLength = (hex: Hex): number => hex.length / 2 - 1;

export function slice(hex: Hex, offset: number, length = byteLength(hex)): Hex {
  return `0x${hex.slice(2 + offset * 2, 2 + (offset + length) * 2)}`;
}

export const readUint = (hex: Hex, offset: number, length = 32): bigint => BigInt(slice(hex, offset, length));

export const addressToWord = (address: Address): Hex => `0x${address.slice(2).padStart(64, '0')}`;

/** Returns null when the word's twelve leading bytes are not zero. */
export function wordToAddress(word: Hex): Address | null {
  return word.startsWith(ADDRESS_PADDING) ? slice(word, 12) : null;
}

export const keccak = (hex: Hex): Hex => `0x${bytesToHex(keccak_256(hexToBytes(hex.slice(2))))}`;

export const eventTopic = (signature: string): Hex => `0x${bytesToHex(keccak_256(utf8ToBytes(signature)))}`;

/** Gives an address's EIP-55 spelling, for people to read. */
export function checksummed(address: Address): string {
  const digits = address.slice(2);
  const hash = bytesToHex(keccak_256(utf8ToBytes(digits)));
  return `0x${digits.replace(/[a-f]/g, (digit, at: number) => (hash.charAt(at) >= '8' ? digit.toUpperCase() : digit))}`;
}

/** Reads a non-zero address that a person gave. One in mixed case must have the right checksum. */
export function readAddress(typed: string): Address | undefined {
  const hex = typed.replace(/^0X/, '0x');
  if (!/^0x[0-9a-fA-F]{40}$/.test(hex) || hex === ZERO_ADDRESS) return undefined;
  const mixed = /[a-f]/.test(hex) && /[A-F]/.test(hex);
  return mixed && checksummed(toHex(hex)) !== hex ? undefined : toHex(hex);
}

export const PARTY_FORM =
  'an address, with a right checksum if in mixed case, or for a chain that is not EVM, 0x and 64 hex digits';

/** Reads a sender or a recipient into the 32 bytes that a message holds. */
export function readParty(typed: string): Hex | undefined {
  const address = readAddress(typed);
  return address ? addressToWord(address) : /^0x[0-9a-f]{64}$/i.test(typed) ? toHex(typed) : undefined;
}

/** Shows a padded address as an address, and any other word as it is. */
export function readableWord(word: Hex): string {
  const address = wordToAddress(word);
  return address ? checksummed(address) : word;
}

// Logs are decoded by hand, which is hundreds of times faster than through an ABI library.

export const wordCount = (data: Hex): number => Math.floor(byteLength(data) / 32);
export const wordAt = (data: Hex, index: number): Hex => slice(data, index * 32, 32);

/** Gives the dynamic value to which a head word points, or null if it does not fit in the data. */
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

/** Encodes a number as big-endian, in this many bytes. */
export const uint = (value: number | bigint, bytes = 32): Hex =>
  bytes === 0 ? '0x' : `0x${value.toString(16).padStart(bytes * 2, '0')}`;
