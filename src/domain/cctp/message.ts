import { byteLength, type Hex, isHex, joined, keccak, readUint, slice, toHex, uint } from '../hex.js';

const HEADER_BYTES = 148;
const BURN_BYTES = 376;
export const MESSAGE_VERSION = 1;

/** CCTP's MessageV2 is packed, with big-endian numbers. */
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
  /** The burn is null if the body is too short to be a BurnMessageV2. */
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

const versionOf = (bytes: Hex): number => readUint32(bytes, 0);

/** Parsing throws only MessageError, whatever the text is. */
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

/** Reads the burn from a whole CCTP message, not from its body alone. */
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

/** Gives what a burn's body mints to its recipient, or null if the body is too short to be a burn. */
export function netAmountOf(body: Hex): bigint | null {
  if (byteLength(body) < BURN_BYTES - HEADER_BYTES) return null;
  const { amount, feeExecuted } = parseBurn(joined(uint(0, HEADER_BYTES), body));
  return amount - feeExecuted;
}

/** A transfer's id is the key of the router's replay guard. */
export function transferIdOf({ sourceDomain, nonce }: Pick<Message, 'sourceDomain' | 'nonce'>): Hex {
  return keccak(`0x${sourceDomain.toString(16).padStart(8, '0')}${nonce.slice(2)}`);
}

export interface Refused {
  valid: false;
  reason: string;
}

export interface BurnMessage {
  valid: true;
  message: Message;
  burn: Burn;
}

export const NOT_THE_MESSENGER = 'is not the TokenMessenger';

const V1_BURN_BYTES = 248;
export const refused = (reason: string): Refused => ({ valid: false, reason });

/** Checks that a message has the form of a CCTP v2 burn. The reasons for refusal, and their order, are public API. */
export function readBurnMessage(bytes: Hex): BurnMessage | Refused {
  // The length check uses v1's size, so that a v1 burn is refused for its version and not as too short for v2.
  if (byteLength(bytes) < V1_BURN_BYTES) return refused('message too short');
  if (versionOf(bytes) !== MESSAGE_VERSION) return refused(`unsupported message version ${versionOf(bytes)}`);
  if (byteLength(bytes) < BURN_BYTES) return refused('message too short');
  return { valid: true, message: parseMessage(bytes), burn: parseBurn(bytes) };
}
