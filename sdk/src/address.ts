import { keccak_256 } from '@noble/hashes/sha3.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import { type Hex, isHex } from './abi.js';

/** Pasted text can hold characters that its owner cannot see, so an error about its shape would only puzzle them. */
export function refuseInvisible(text: unknown, refuse: (problem: string) => Error): void {
  if (typeof text === 'string' && /[\s\p{Cf}]/u.test(text))
    throw refuse('has whitespace or an invisible character in it');
}

/** Returns the address, or throws what `refuse` makes of the rest of a sentence such as "… is zero". */
export function readAddress(text: unknown, refuse: (problem: string) => Error): Hex {
  refuseInvisible(text, refuse);
  if (!isHex(text, 20)) throw refuse('is not an address: expected 0x and 40 hex digits');
  if (BigInt(text) === 0n) throw refuse('is the zero address');
  if (!passesChecksum(text.slice(2))) throw refuse('has a wrong checksum, so it is probably mistyped');
  return text;
}

export const isSameAddress = (one: Hex, other: Hex): boolean => BigInt(one) === BigInt(other);

/** Gives the checksummed address in a message's word, or null if the word is too large to be one. */
export function addressIn(word: bigint): Hex | null {
  const digits = word.toString(16).padStart(40, '0');
  return digits.length === 40 ? `0x${withChecksum(digits)}` : null;
}

/** An address in one case carries no checksum. */
function passesChecksum(digits: string): boolean {
  const lower = digits.toLowerCase();
  return digits === lower || digits === digits.toUpperCase() || digits === withChecksum(lower);
}

/** EIP-55 puts an address's checksum in the case of its letters. */
function withChecksum(lower: string): string {
  const hash = bytesToHex(keccak_256(utf8ToBytes(lower)));
  return lower.replace(/[a-f]/g, (letter, index: number) =>
    hash.charAt(index) >= '8' ? letter.toUpperCase() : letter,
  );
}
