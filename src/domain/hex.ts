import { keccak_256 } from '@noble/hashes/sha3.js';
import { bytesToHex, hexToBytes, utf8ToBytes } from '@noble/hashes/utils.js';

/** Whole bytes, with 0x. Always lower case inside xrelay, so that `===` compares values. */
export type Hex = `0x${string}`;
export type Address = Hex;

export const ZERO_ADDRESS: Address = `0x${'0'.repeat(40)}`;
export const ZERO_WORD: Hex = `0x${'0'.repeat(64)}`;

export function isHex(text: string): text is Hex {
  return text.length % 2 === 0 && /^0x[0-9a-f]*$/i.test(text);
}

export const toHex = (text: string): Hex => text.toLowerCase() as Hex;

export const byteLength = (hex: Hex): number => hex.length / 2 - 1;

export function slice(hex: Hex, offset: number, length = byteLength(hex)): Hex {
  return `0x${hex.slice(2 + offset * 2, 2 + (offset + length) * 2)}`;
}

export const readUint = (hex: Hex, offset: number, length = 32): bigint => BigInt(slice(hex, offset, length));

export const addressToWord = (address: Address): Hex => `0x${address.slice(2).padStart(64, '0')}`;

/** Null when the twelve leading bytes are not zero. */
export function wordToAddress(word: Hex): Address | null {
  return readUint(word, 0, 12) === 0n ? slice(word, 12) : null;
}

export const keccak = (hex: Hex): Hex => `0x${bytesToHex(keccak_256(hexToBytes(hex.slice(2))))}`;

export const eventTopic = (signature: string): Hex => `0x${bytesToHex(keccak_256(utf8ToBytes(signature)))}`;

/** The EIP-55 spelling, for people to read. */
export function checksummed(address: Address): string {
  const digits = address.slice(2);
  const hash = bytesToHex(keccak_256(utf8ToBytes(digits)));
  return `0x${digits.replace(/[a-f]/g, (digit, at: number) => (hash.charAt(at) >= '8' ? digit.toUpperCase() : digit))}`;
}

/** A padded address as an address; any other word as it is. */
export function readableWord(word: Hex): string {
  const address = wordToAddress(word);
  return address ? checksummed(address) : word;
}
