import { encodeCall, type Hex, isHex, type Transaction } from './abi.js';
import { readAddress } from './address.js';
import type { Quote } from './generated/index.js';
import { keccak256 } from './keccak.js';
import { routerAbi } from './router.js';

/** A quote will do, even one that is not `accepting`. */
export interface ClaimOptions extends Pick<Quote, 'router' | 'routerVariant'> {
  /** As `transfers` lists it. Needed only when the transaction holds several burns to the router. */
  transferId?: string;
}

export type ClaimErrorCode =
  'pending' | 'not_found' | 'not_ours' | 'ambiguous' | 'invalid_reply' | 'invalid_router' | 'unknown_variant';

export class ClaimError extends Error {
  override readonly name = 'ClaimError';

  constructor(
    readonly code: ClaimErrorCode,
    message: string,
  ) {
    super(message);
  }
}

interface Attested {
  message: Hex;
  attestation: Hex;
}

/** The fields of a CCTP v2 burn that matter here, as byte offset and length. */
const FIELDS = {
  version: [0, 4],
  sourceDomain: [4, 4],
  destinationDomain: [8, 4],
  nonce: [12, 32],
  destinationCaller: [108, 32],
  mintRecipient: [184, 32],
} as const;
const BURN_BYTES = 376;

/**
 * The Ethereum transaction with which anyone can relay a transfer. `irisReply` is the parsed body of Iris's
 * `GET /v2/messages/{sourceDomain}?transactionHash=`. The money goes where the burn said, whoever sends it.
 */
export function buildClaim(irisReply: unknown, options: ClaimOptions): Transaction {
  const abi = routerAbi(options.routerVariant, (message) => new ClaimError('unknown_variant', message));
  const router = readAddress(options.router, (problem) => new ClaimError('invalid_router', `router ${problem}`));
  const { message, attestation } = select(entriesOf(irisReply), router, options.transferId?.toLowerCase());
  const relayFee = abi.takesRelayFee ? [0] : [];
  const data = encodeCall(abi.receiveAndForward, [{ bytes: message }, { bytes: attestation }, ...relayFee]);
  return { to: router, data };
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

/** By content, since Iris lists a transaction's messages in no dependable order. */
function select(entries: unknown[], router: Hex, transferId: string | undefined): Attested {
  const attested = entries.filter(isAttested);
  const [match, ...others] = attested.filter(
    ({ message }) => isBurnTo(router, message) && (transferId === undefined || transferIdOf(message) === transferId),
  );
  if (match && others.length === 0) return match;
  if (match) {
    const ids = [match, ...others].map(({ message }) => transferIdOf(message)).join(', ');
    throw new ClaimError('ambiguous', `The transaction has several burns to the router. Pass a transferId: ${ids}`);
  }
  if (attested.length < entries.length) throw new ClaimError('pending', 'Circle has not attested the burn yet');
  const which = transferId === undefined ? '' : ` with transferId ${transferId}`;
  throw new ClaimError('not_ours', `The transaction has no burn${which} that the router ${router} can receive`);
}

function isAttested(entry: unknown): entry is Attested {
  const { status, message, attestation } = propertiesOf(entry);
  return status === 'complete' && [message, attestation].every((bytes) => isHex(bytes) && bytes !== '0x');
}

function digitsOf(message: Hex, field: keyof typeof FIELDS): string {
  const [offset, length] = FIELDS[field];
  return message.slice(2 + 2 * offset, 2 + 2 * (offset + length));
}

function isBurnTo(router: Hex, message: Hex): boolean {
  const read = (field: keyof typeof FIELDS) => BigInt(`0x${digitsOf(message, field)}`);
  return (
    message.length >= 2 + 2 * BURN_BYTES &&
    read('version') === 1n &&
    read('destinationDomain') === 0n &&
    read('mintRecipient') === BigInt(router) &&
    [0n, BigInt(router)].includes(read('destinationCaller'))
  );
}

function transferIdOf(message: Hex): Hex {
  const pairs = (digitsOf(message, 'sourceDomain') + digitsOf(message, 'nonce')).match(/../g) ?? [];
  return `0x${keccak256(Uint8Array.from(pairs, (pair) => parseInt(pair, 16)))}`;
}
