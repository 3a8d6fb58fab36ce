import { base58 } from '@scure/base';

interface HashFormat {
  /** The hash's format in words, for an error message. */
  shape: string;
  /** Returns the hash as it is stored, or null if the text does not have this format. */
  read: (text: string) => string | null;
}

const hex = (shape: string, pattern: RegExp): HashFormat => ({
  shape,
  read: (text) => (pattern.test(text) ? text.toLowerCase() : null),
});

const base58Of = (shape: string, bytes: number): HashFormat => ({
  shape,
  // The pattern keeps out characters on which the base58 decoder throws, and long text, which takes quadratic time.
  read: (text) => (/^[1-9A-HJ-NP-Za-km-z]{32,88}$/.test(text) && base58.decode(text).length === bytes ? text : null),
});

const WORD = hex('0x and 64 hex digits', /^0x[0-9a-fA-F]{64}$/);

export const HASH_FORMATS = {
  evm: WORD,
  aptos: WORD,
  starknet: hex('0x and up to 64 hex digits', /^0x[0-9a-fA-F]{1,64}$/),
  stellar: hex('64 hex digits, with no 0x', /^[0-9a-fA-F]{64}$/),
  solana: base58Of('a 64-byte signature in base58', 64),
  sui: base58Of('a 32-byte digest in base58', 32),
};

/** Returns a hash of any chain as it is stored, or null if no chain has such hashes. Only base58 keeps its case. */
export function normalizeAnyTxHash(text: string): string | null {
  const prefixed = text.replace(/^0X/, '0x');
  return Object.values(HASH_FORMATS).reduce<string | null>((found, { read }) => found ?? read(prefixed), null);
}

/**
 * A Starknet hash is a number, so nodes drop its leading zeros and explorers keep them. This lists it with each count
 * of zeros, from none to the full 64 digits. The list is empty for text that is no such number.
 */
export function feltSpellings(txHash: string): string[] {
  if (HASH_FORMATS.starknet.read(txHash) === null) return [];
  const digits = BigInt(txHash).toString(16);
  return Array.from({ length: 65 - digits.length }, (_, zeros) => `0x${'0'.repeat(zeros)}${digits}`);
}
