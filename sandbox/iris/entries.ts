import { type Attester, attest } from '../attesters.js';
import { type Burn, bytesAt, readBurn, readHeader } from '../messages.js';

/** One message as Iris holds it. Iris keeps the object it is given, so a test may change it afterwards. */
export interface IrisEntry {
  message: string;
  /** Default: signed by Iris's present attesters. */
  attestation?: string;
  /** True or false overrules `attestationDelayMs`. */
  pending?: boolean;
  delayReason?: string | null;
  /** Laid over the entry's JSON, for odd replies such as `{ message: null }` or an unknown status. */
  json?: Record<string, unknown>;
}

/** 32 bytes of hex in v2, and a decimal in v1. */
export function eventNonce(message: string): string {
  return readHeader(message)?.nonce ?? BigInt(`0x0${bytesAt(message, 12, 8).slice(2)}`).toString();
}

const cctpVersion = (message: string): number => (message.startsWith('0x00000000') ? 1 : 2);

export function pendingJson(entry: IrisEntry, delayReason: string | null): object {
  return {
    attestation: 'PENDING',
    message: '0x',
    eventNonce: eventNonce(entry.message),
    cctpVersion: cctpVersion(entry.message),
    status: 'pending_confirmations',
    decodedMessage: null,
    delayReason: entry.delayReason ?? delayReason,
    ...entry.json,
  };
}

export function completeJson(entry: IrisEntry, attesters: Attester[]): object {
  return {
    attestation: entry.attestation ?? attest(entry.message, attesters),
    message: entry.message,
    eventNonce: eventNonce(entry.message),
    cctpVersion: cctpVersion(entry.message),
    status: 'complete',
    decodedMessage: decoded(entry.message),
    delayReason: null,
    ...entry.json,
  };
}

/** Iris shortens a word that holds an address, except in destinationCaller. */
const short = (word: string): string => word.replace(/^0x0{24}/, '0x');

function decoded(message: string): object | null {
  const header = readHeader(message);
  if (!header) return null;
  const burn = readBurn(message);
  return {
    sourceDomain: String(header.sourceDomain),
    destinationDomain: String(header.destinationDomain),
    nonce: header.nonce,
    sender: short(header.sender),
    recipient: short(header.recipient),
    destinationCaller: header.destinationCaller,
    minFinalityThreshold: String(header.minFinalityThreshold),
    finalityThresholdExecuted: String(header.finalityThresholdExecuted),
    messageBody: header.body,
    decodedMessageBody: burn ? decodedBody(burn) : null,
  };
}

function decodedBody(burn: Burn): object {
  return {
    burnToken: short(burn.burnToken),
    mintRecipient: short(burn.mintRecipient),
    amount: String(burn.amount),
    messageSender: short(burn.messageSender),
    maxFee: String(burn.maxFee),
    feeExecuted: String(burn.feeExecuted),
    expirationBlock: String(burn.expirationBlock),
    hookData: burn.hookData === '0x' ? null : burn.hookData,
  };
}
