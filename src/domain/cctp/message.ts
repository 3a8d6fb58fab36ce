import { byteLength, isHex, keccak, readUint, slice, toHex, type Hex } from '../hex.js';

const HEADER_BYTES = 148;
export const BURN_BYTES = 376;
export const MESSAGE_VERSION = 1;

/** CCTP's MessageV2: packed and big-endian. */
export interface Message {
  version: number;
  sourceDomain: number;
  destinationDomain: number;
  nonce: Hex;
  sender: Hex;
  recipient: Hex;
  destinationCaller: Hex;
  minFinalityThreshold: number;
  finalityExecuted: number;
  messageBody: Hex;
  /** Null when the body is too short to be a BurnMessageV2. */
  burn: Burn | null;
}

export interface Burn {
  version: number;
  burnToken: Hex;
  mintRecipient: Hex;
  amount: bigint;
  messageSender: Hex;
  maxFee: bigint;
  feeExecuted: bigint;
  expirationBlock: bigint;
  hookData: Hex;
}

export class MessageError extends Error {
  override readonly name = 'MessageError';
}

const readUint32 = (bytes: Hex, offset: number): number => Number(readUint(bytes, offset, 4));

export const versionOf = (bytes: Hex): number => readUint32(bytes, 0);

/** Throws only MessageError, whatever the text. */
export function parseMessage(text: string): Message {
  if (!isHex(text)) throw new MessageError('message is not hex: expected 0x and an even number of hex digits');
  const bytes = toHex(text);
  const length = byteLength(bytes);
  if (length === 32) throw new MessageError('message too short: 32 bytes, which is the length of a hash');
  if (length >= 4 && versionOf(bytes) !== MESSAGE_VERSION) {
    const hint = versionOf(bytes) === 0 ? ' (CCTP v1; only CCTP v2 is supported)' : '';
    throw new MessageError(`unsupported message version ${versionOf(bytes)}${hint}`);
  }
  if (length < HEADER_BYTES) {
    throw new MessageError(`message too short: ${length} bytes, where the header alone has ${HEADER_BYTES}`);
  }
  return {
    version: MESSAGE_VERSION,
    sourceDomain: readUint32(bytes, 4),
    destinationDomain: readUint32(bytes, 8),
    nonce: slice(bytes, 12, 32),
    sender: slice(bytes, 44, 32),
    recipient: slice(bytes, 76, 32),
    destinationCaller: slice(bytes, 108, 32),
    minFinalityThreshold: readUint32(bytes, 140),
    finalityExecuted: readUint32(bytes, 144),
    messageBody: slice(bytes, HEADER_BYTES),
    burn: length >= BURN_BYTES ? parseBurn(bytes) : null,
  };
}

/** Takes the whole message, not just its body. */
export function parseBurn(bytes: Hex): Burn {
  if (byteLength(bytes) < BURN_BYTES) throw new MessageError('message too short');
  return {
    version: readUint32(bytes, 148),
    burnToken: slice(bytes, 152, 32),
    mintRecipient: slice(bytes, 184, 32),
    amount: readUint(bytes, 216),
    messageSender: slice(bytes, 248, 32),
    maxFee: readUint(bytes, 280),
    feeExecuted: readUint(bytes, 312),
    expirationBlock: readUint(bytes, 344),
    hookData: slice(bytes, BURN_BYTES),
  };
}

/** The key of the router's replay guard. */
export function transferIdOf({ sourceDomain, nonce }: Pick<Message, 'sourceDomain' | 'nonce'>): Hex {
  return keccak(`0x${sourceDomain.toString(16).padStart(8, '0')}${nonce.slice(2)}`);
}
