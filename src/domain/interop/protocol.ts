import { bytesAt, joined, uint, wordAt } from '../abi-words.js';
import { addressToWord, byteLength, keccak, slice, wordToAddress, type Address, type Hex } from '../hex.js';
import type { AccessList } from '../sending/intent.js';

export const INBOX: Address = '0x4200000000000000000000000000000000000022';
export const MESSENGER: Address = '0x4200000000000000000000000000000000000023';

/** After this a block that uses a log is invalid. The contracts do not enforce it. */
export const EXPIRY_SECONDS = 604_800;

/** Where a log is, as the inbox names it. */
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

/** From the payload of a `SentMessage`. Null if it is not one's shape. */
export function envelopeOf(payload: Hex): Envelope | null {
  const body = slice(payload, 128);
  const data = bytesAt(body, 1);
  if (data === null) return null;
  const [target, sender] = [wordToAddress(wordAt(payload, 2)), wordToAddress(wordAt(body, 0))];
  return (
    target &&
    sender && { destination: BigInt(wordAt(payload, 1)), nonce: BigInt(wordAt(payload, 3)), sender, target, data }
  );
}

/** The key of `successfulMessages`. A resend has the same. */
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

/** Without it, the inbox refuses the log. */
export function accessListFor(id: Identifier, payload: Hex): AccessList {
  const high = BigInt(id.chainId) >> 64n;
  const storageKeys = [
    joined('0x01000000', uint(BigInt.asUintN(64, BigInt(id.chainId)), 8), placeOf(id)),
    ...(high > 0n ? [joined('0x02', uint(high, 31))] : []),
    checksum(id, keccak(payload)),
  ];
  return [{ address: INBOX, storageKeys }];
}
