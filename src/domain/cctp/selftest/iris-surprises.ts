import type { BurnMessage } from '../message.js';

const KNOWN_FIELDS = {
  reply: ['messages', 'sourceTxHash'],
  message: [
    ...['status', 'message', 'attestation', 'eventNonce', 'cctpVersion', 'decodedMessage', 'delayReason'],
    ...['forwardState', 'forwardTxHash', 'destinationMintTxHash'],
  ],
  fee: ['finalityThreshold', 'minimumFee', 'forwardFee'],
  error: ['error'],
};

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

const shown = (value: unknown): string => (value === undefined ? 'nothing' : JSON.stringify(value));

function unknownFields(value: unknown, kind: keyof typeof KNOWN_FIELDS): string[] {
  if (!isObject(value)) return [`A ${kind} is not an object: ${shown(value)}`];
  return Object.keys(value)
    .filter((field) => !KNOWN_FIELDS[kind].includes(field))
    .map((field) => `Unknown field ${shown(field)} in the ${kind}: ${shown(value[field])}`);
}

function entrySurprises(entry: unknown): string[] {
  if (!isObject(entry)) return unknownFields(entry, 'message');
  const { status, cctpVersion = 2, delayReason = null, message, attestation } = entry;
  const isBytes = (value: unknown) => typeof value === 'string' && /^0x([0-9a-f]{2})+$/i.test(value);
  const found: [boolean, string][] = [
    [status !== 'complete' && status !== 'pending_confirmations', `Unknown status ${shown(status)}`],
    [cctpVersion !== 2, `cctpVersion is ${shown(cctpVersion)}, not 2`],
    [delayReason !== null, `The burn is delayed: ${shown(delayReason)}`],
    [
      status === 'complete' && !(isBytes(message) && isBytes(attestation)),
      'A complete entry lacks its message or its attestation',
    ],
  ];
  return [...unknownFields(entry, 'message'), ...found.flatMap(([applies, text]) => (applies ? text : []))];
}

/** Lists what is new in a reply of `GET /v2/messages`. The service ignores all of it, and so would never say. */
export function messagesSurprises(status: number, body: unknown): string[] {
  if (status === 404 && isObject(body) && typeof body.error === 'string') return unknownFields(body, 'error');
  if (status !== 200 || !isObject(body) || !Array.isArray(body.messages)) return [`HTTP ${status}: ${shown(body)}`];
  const count = body.messages.length === 1 ? [] : [`${body.messages.length} messages are listed for one burn`];
  return [...unknownFields(body, 'reply'), ...count, ...body.messages.flatMap(entrySurprises)];
}

export function feesSurprises(status: number, body: unknown): string[] {
  if (status !== 200 || !Array.isArray(body)) return [`HTTP ${status} for the fees: ${shown(body)}`];
  return body.flatMap((fee) => unknownFields(fee, 'fee'));
}

/** Iris fills these fields in, so they are zero in the message that the source chain emits. */
const FILLED_IN = ['nonce', 'finalityExecuted', 'feeExecuted', 'expirationBlock'];

/** Names each field in which an attested message differs from the one that was sent. */
export function messageDifferences(sent: BurnMessage, attested: BurnMessage): string[] {
  const fieldsOf = ({ message, burn }: BurnMessage): Record<string, string | number | bigint | null> => ({
    ...{ ...message, messageBody: null, burn: null },
    ...burn,
  });
  const theirs = fieldsOf(attested);
  return Object.entries(fieldsOf(sent))
    .filter(([field, value]) => !FILLED_IN.includes(field) && theirs[field] !== value)
    .map(([field, value]) => `${field} is ${String(theirs[field])}, and we sent ${String(value)}`);
}
