import { type Hex, isHex } from './abi.js';
import { keccak256 } from './keccak.js';

/** Returns the address, or throws what `refuse` makes of the rest of a sentence such as "… is zero". */
export function readAddress(text: unknown, refuse: (problem: string) => Error): Hex {
  if (!isHex(text, 20)) throw refuse('is not an address: expected 0x and 40 hex digits');
  if (BigInt(text) === 0n) throw refuse('is the zero address');
  if (!passesChecksum(text.slice(2))) throw refuse('has a wrong checksum, so it is probably mistyped');
  return text;
}

/** EIP-55. An address in one case carries no checksum. */
function passesChecksum(digits: string): boolean {
  const lower = digits.toLowerCase();
  if (digits === lower || digits === digits.toUpperCase()) return true;
  const hash = keccak256(new TextEncoder().encode(lower));
  const cased = (letter: string, index: number) => (hash.charAt(index) >= '8' ? letter.toUpperCase() : letter);
  return digits === lower.replace(/[a-f]/g, cased);
}
