import { bytesToHex, hexToBytes } from '@noble/hashes/utils.js';

export type Hex = `0x${string}`;

/** What a wallet needs to send it. It carries no ether. */
export interface Transaction {
  to: Hex;
  data: Hex;
}

/** A word, given as a number or as hex to pad on the left, or dynamic bytes. */
type Value = bigint | number | Hex | { bytes: Hex };

export const MAX_UINT256 = 2n ** 256n - 1n;

export const isHex = (text: unknown, bytes?: number): text is Hex =>
  typeof text === 'string' &&
  /^0x[0-9a-fA-F]*$/.test(text) &&
  (bytes === undefined ? text.length % 2 === 0 : text.length === 2 + 2 * bytes);

export const toBytes = (hex: Hex): Uint8Array => hexToBytes(hex.slice(2));
export const toHex = (bytes: Uint8Array): Hex => `0x${bytesToHex(bytes)}`;

const word = (value: bigint | number | Hex): string => BigInt(value).toString(16).padStart(64, '0');

/** Solidity's encoding of a list of values, as hex digits. */
function encode(values: Value[]): string {
  let head = '';
  let tail = '';
  for (const value of values) {
    if (typeof value !== 'object') {
      head += word(value);
      continue;
    }
    const digits = value.bytes.slice(2).toLowerCase();
    head += word(32 * values.length + tail.length / 2);
    tail += word(digits.length / 2) + digits.padEnd(64 * Math.ceil(digits.length / 64), '0');
  }
  return head + tail;
}

export const encodeCall = (selector: Hex, values: Value[]): Hex => `${selector}${encode(values)}`;

/** `abi.encode(struct)` for a struct with dynamic bytes in it, which starts with its own offset. */
export const encodeStruct = (fields: Value[]): Hex => `0x${word(32)}${encode(fields)}`;
