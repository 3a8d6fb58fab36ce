import { keccak_256 } from '@noble/hashes/sha3.js';
import { type Hex, isHex, toBytes, toHex } from './abi.js';
import { ClaimError } from './claim-error.js';

/** A CCTP v2 burn that Circle has signed. Its addresses are words of 32 bytes, read as numbers. */
export interface AttestedBurn {
  message: Hex;
  attestation: Hex;
  transferId: Hex;
  destinationDomain: number;
  destinationCaller: bigint;
  mintRecipient: bigint;
  hookData: Hex;
}

type Attested = Pick<AttestedBurn, 'message' | 'attestation'>;

/** The fields of a CCTP v2 burn that matter here, as byte offset and length. */
const FIELDS = {
  version: [0, 4],
  sourceDomain: [4, 4],
  destinationDomain: [8, 4],
  nonce: [12, 32],
  destinationCaller: [108, 32],
  mintRecipient: [184, 32],
} as const;
/** The hookData follows this many hex digits, the `0x` included. */
const HOOK_DATA_AT = 2 + 2 * 376;

/** Reads the attested burns in a reply of Iris, and whether any other message still waits for its attestation. */
export function readIrisReply(reply: unknown): { burns: AttestedBurn[]; isPending: boolean } {
  const entries = entriesOf(reply);
  const attested = entries.filter(isAttested);
  return { burns: attested.flatMap((entry) => readBurn(entry) ?? []), isPending: attested.length < entries.length };
}

const propertiesOf = (value: unknown) => Object(value) as Record<string, unknown>;

function entriesOf(reply: unknown): unknown[] {
  const { messages, error } = propertiesOf(reply);
  if (Array.isArray(messages) && messages.length > 0) return messages;
  if (Array.isArray(messages) || (typeof error === 'string' && /not found/i.test(error))) {
    throw new ClaimError('not_found', 'Iris does not know the transaction: it is new, or its hash or domain is wrong');
  }
  const cause = typeof error === 'string' ? `, but Iris said: ${error}` : '';
  throw new ClaimError('invalid_reply', `Expected Iris's reply, an object with "messages"${cause}`);
}

function isAttested(entry: unknown): entry is Attested {
  const { status, message, attestation } = propertiesOf(entry);
  return status === 'complete' && [message, attestation].every((bytes) => isHex(bytes) && bytes !== '0x');
}

function readBurn({ message, attestation }: Attested): AttestedBurn | null {
  const digitsOf = (field: keyof typeof FIELDS) => {
    const [offset, length] = FIELDS[field];
    return message.slice(2 + 2 * offset, 2 + 2 * (offset + length));
  };
  const read = (field: keyof typeof FIELDS) => BigInt(`0x${digitsOf(field)}`);
  if (message.length < HOOK_DATA_AT || read('version') !== 1n) return null;
  return {
    message,
    attestation,
    transferId: toHex(keccak_256(toBytes(`0x${digitsOf('sourceDomain')}${digitsOf('nonce')}`))),
    destinationDomain: Number(read('destinationDomain')),
    destinationCaller: read('destinationCaller'),
    mintRecipient: read('mintRecipient'),
    hookData: `0x${message.slice(HOOK_DATA_AT)}`,
  };
}
