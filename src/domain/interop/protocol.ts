import {
  type Address,
  addressToWord,
  byteLength,
  bytesAt,
  type Hex,
  joined,
  keccak,
  slice,
  uint,
  wordAt,
  wordToAddress,
} from '../hex.js';
import type { AccessList } from '../sending/intent.js';

export const INBOX: Address = '0x4200000000000000000000000000000000000022';
export const MESSENGER: Address = '0x4200000000000000000000000000000000000023';

/** By OP's specs, a block is invalid if it executes a log older than this. No contract enforces that, so we must. */
export const DEFAULT_EXPIRY_SECONDS = 604_800;

/** A log is treated as expired this many seconds early, so that a transaction which uses it has time to be mined. */
const EXPIRY_MARGIN_SECONDS = 60;

/** Gives the time until a log expires. The inputs are in seconds, and `chainTime` is from the chain that uses it. */
export const msUntilExpiry = (logTime: number, chainTime: number, expirySeconds: number): number =>
  (logTime + expirySeconds - EXPIRY_MARGIN_SECONDS - chainTime) * 1000;

/** Words an age that is past the expiry window. Version 0.1.0 compares the default's words, so they must stay. */
export const tooOld = (expirySeconds: number): string =>
  `over ${expirySeconds === DEFAULT_EXPIRY_SECONDS ? 'seven days' : `${expirySeconds} seconds`} old`;

/** Says whether a messenger has `resendMessage`, which 1.3.0 has and 2.0.0 lacks. Another version gives null. */
export function hasResend(version: string | null): boolean | null {
  const [, major, minor] = /^(\d+)\.(\d+)\./.exec(version ?? '') ?? [];
  if (major === '2') return false;
  return major === '1' && Number(minor) >= 3 ? true : null;
}

/** The struct by which the CrossL2Inbox contract identifies a log of another chain. */
export interface Identifier {
  origin: Address;
  blockNumber: number | bigint;
  logIndex: number;
  timestamp: number | bigint;
  chainId: number | bigint;
}

export interface Envelope {
  destination: bigint;
  nonce: bigint;
  sender: Address;
  target: Address;
  data: Hex;
}

/** A log's payload is its topics and then its data. */
export const payloadOf = ({ topics, data }: { topics: Hex[]; data: Hex }): Hex => joined(...topics, data);

/** Reads the payload of a `SentMessage` log. A payload of any other shape gives null. */
export function envelopeOf(payload: Hex): Envelope | null {
  const body = slice(payload, 128);
  const data = bytesAt(body, 1);
  if (data === null) return null;
  const [target, sender] = [wordToAddress(wordAt(payload, 2)), wordToAddress(wordAt(body, 0))];
  if (!target || !sender) return null;
  return { destination: BigInt(wordAt(payload, 1)), nonce: BigInt(wordAt(payload, 3)), sender, target, data };
}

/** Computes a message's key in the messenger's `successfulMessages`. A resend has the same hash. */
export function messageHash(source: number, { destination, nonce, sender, target, data }: Envelope): Hex {
  const head = [uint(destination), uint(source), uint(nonce), addressToWord(sender), addressToWord(target), uint(192)];
  const padding = uint(0, (32 - (byteLength(data) % 32)) % 32);
  return keccak(joined(...head, uint(byteLength(data)), data, padding));
}

const placeOf = ({ blockNumber, timestamp, logIndex }: Identifier): Hex =>
  joined(uint(blockNumber, 8), uint(timestamp, 8), uint(logIndex, 4));

export function checksum(id: Identifier, payloadHash: Hex): Hex {
  const logHash = keccak(joined(id.origin, payloadHash));
  const placed = keccak(joined(logHash, uint(0, 12), placeOf(id)));
  return joined('0x03', slice(keccak(joined(placed, uint(id.chainId))), 1));
}

/** Builds the access list that a transaction must carry, or the inbox refuses to validate the log. */
export function accessListFor(id: Identifier, payload: Hex): AccessList {
  const high = BigInt(id.chainId) >> 64n;
  const storageKeys = [
    joined('0x01000000', uint(BigInt.asUintN(64, BigInt(id.chainId)), 8), placeOf(id)),
    ...(high > 0n ? [joined('0x02', uint(high, 31))] : []),
    checksum(id, keccak(payload)),
  ];
  return [{ address: INBOX, storageKeys }];
}
