import { byteLength, keccak, readUint, slice, wordToAddress, type Hex } from '../hex.js';

const HEADER_BYTES = 77;

/** Hyperlane's message: packed and big-endian. */
export interface Message {
  id: Hex;
  version: number;
  nonce: number;
  origin: number;
  sender: Hex;
  destination: number;
  recipient: Hex;
  body: Hex;
}

/** Null if it is too short to be one. The id is hashed here, because `DispatchId` could be lost by itself. */
export function parseMessage(bytes: Hex): Message | null {
  if (byteLength(bytes) < HEADER_BYTES) return null;
  return {
    id: keccak(bytes),
    version: Number(readUint(bytes, 0, 1)),
    nonce: Number(readUint(bytes, 1, 4)),
    origin: Number(readUint(bytes, 5, 4)),
    sender: slice(bytes, 9, 32),
    destination: Number(readUint(bytes, 41, 4)),
    recipient: slice(bytes, 45, 32),
    body: slice(bytes, HEADER_BYTES),
  };
}

/** As Hyperlane stores it: 20 bytes if it fits in them, whatever the chain, and otherwise all 32. */
export const shortAddress = (word: Hex): Hex => wordToAddress(word) ?? word;
