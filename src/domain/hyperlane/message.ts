import type { Range } from '../chain/coverage.js';
import { byteLength, type Hex, keccak, readUint, slice, wordToAddress } from '../hex.js';

const HEADER_BYTES = 77;

/** On chain, a Hyperlane message packs every field below except the id, in this order and big-endian. */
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

/** Parses a message, or gives null if it is too short. The id is computed, as a node could omit `DispatchId`. */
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

/** Hyperlane's scraper stores an address as 20 bytes if it fits in them, whatever the chain, and otherwise as all 32. */
export const shortAddress = (word: Hex): Hex => wordToAddress(word) ?? word;

export interface Dispatched {
  nonce: number;
  blockNumber: number;
}

/** `message_view` holds domains and nonces as signed 32-bit integers, as Hyperlane's scraper does. */
export const signed = (uint32: number): number => uint32 | 0;

/** A gap is a range of blocks that must hold a dispatch between the two with these nonces. */
export type NonceGap = Range & { fromNonce: number; toNonce: number };

/** A mailbox's nonce rises by one with each dispatch, so a jump shows between which blocks one was missed. */
export function nonceGaps(dispatches: Dispatched[]): NonceGap[] {
  const inOrder = dispatches.toSorted((a, b) => a.nonce - b.nonce);
  return inOrder.flatMap((next, at) => {
    const last = inOrder[at - 1];
    const isGap = last && next.nonce > last.nonce + 1 && last.blockNumber <= next.blockNumber;
    return isGap ? { from: last.blockNumber, to: next.blockNumber, fromNonce: last.nonce, toNonce: next.nonce } : [];
  });
}
