import { sum } from '../../bigint.js';
import { type Address, addressToWord, eventTopic, type Hex, readableWord, readUint, wordCount } from '../../hex.js';
import type { Log } from '../../sending/intent.js';
import { type BurnMessage, transferIdOf } from '../message.js';
import type { Outcome } from '../outcomes.js';
import type { ROUTE_KINDS } from '../transfer.js';
import { decodeEitherLayout } from '../xreserve.js';
import { type Check, check, usdc } from './report.js';

export type Kind = (typeof ROUTE_KINDS)[number];

/** What the service says of a transfer. Its hashes and addresses are in lower case. */
export interface ReportedTransfer {
  transferId: string;
  status: string;
  outcome: string | null;
  finalized: boolean;
  route: string;
  destinationDomain: number;
  destinationTxHash: Hex | null;
  sender: string;
  recipient: string;
  remoteRecipient: string | null;
  amount: bigint;
  amountReceived: bigint | null;
}

export interface ReportedJob {
  status: string;
  outcome: string | null;
  error: string | null;
  ethTxHash: Hex | null;
}

/** What a receipt on the destination proves of one nonce. */
export interface Settlement {
  outcome: Outcome | null;
  /** This much USDC was minted to the burn's recipient, and `received` is what was left after every fee. */
  minted: bigint;
  received: bigint | null;
  deposit: { value: bigint; remoteDomain: number; remoteRecipient: Hex } | null;
}

export const TRANSFER_TOPIC = eventTopic('Transfer(address,address,uint256)');

/** Adds up the token's `Transfer` logs from one account to another. Either may be null, for any account. */
export function moved(logs: Log[], token: Address, from: Address | null, to: Address | null): bigint {
  const names = (topic: Hex | undefined, account: Address | null) => !account || topic === addressToWord(account);
  const transfers = logs.filter(
    ({ address, topics, data }) =>
      address === token &&
      topics[0] === TRANSFER_TOPIC &&
      wordCount(data) === 1 &&
      names(topics[1], from) &&
      names(topics[2], to),
  );
  return sum(transfers.map(({ data }) => readUint(data, 0)));
}

export const netFlow = (logs: Log[], token: Address, account: Address): bigint =>
  moved(logs, token, null, account) - moved(logs, token, account, null);

/**
 * Judges how a balance changed, where `change` is null if the node could not say. On a chain whose gas is USDC, the
 * sender may also have paid up to `gas`.
 */
export function judgeBalance(name: string, account: string, change: bigint | null, expected: bigint, gas = 0n): Check {
  if (change === null) {
    return { name, result: 'skipped', detail: 'The node no longer has that state. An archive node would.' };
  }
  const holds = change <= expected && change >= expected - gas;
  return check(name, holds, `${account} changed by ${usdc(change)}${holds ? '' : `, not by ${usdc(expected)}`}`);
}

const SUCCESS: Record<Kind, Outcome> = {
  mint: 'minted',
  wrapper: 'executed',
  'hook-wrapper': 'executed',
  xreserve: 'forwarded',
};

/** Says whether the receipt shows that the burn did what it asked. */
export function judgeDelivery(kind: Kind, { burn }: BurnMessage, settlement: Settlement | null): Check {
  const fault = (detail: string) => check('delivery', false, detail);
  if (!settlement) return fault('The transaction that the service names did not deliver this burn');
  const { outcome, minted, received, deposit } = settlement;
  const forward = kind === 'xreserve' ? decodeEitherLayout(burn.hookData) : null;
  if (outcome !== SUCCESS[kind]) {
    const paid = outcome === 'fallback' && forward ? `. The USDC went to ${forward.fallbackRecipient}` : '';
    return fault(`The receipt shows the outcome ${String(outcome)}, not ${SUCCESS[kind]}${paid}`);
  }
  if (minted < burn.amount - burn.maxFee || received === null || received > minted) {
    return fault(`Of ${usdc(burn.amount)}, ${usdc(minted)} was minted to ${readableWord(burn.mintRecipient)}`);
  }
  const isDeposited =
    deposit?.value === received &&
    deposit.remoteDomain === forward?.remoteDomain &&
    deposit.remoteRecipient === forward.remoteRecipient;
  if (kind === 'xreserve' && !isDeposited) return fault(`The receipt has no deposit of ${usdc(received)} as asked`);
  return check('delivery', true, `The receipt shows ${outcome}, with ${usdc(received)} after fees`);
}

/** Compares each thing that the service reported with what the chains show. */
export function judgeReport(
  job: ReportedJob,
  transfer: ReportedTransfer,
  { message, burn }: BurnMessage,
  settlement: Settlement | null,
): Check {
  type Value = string | number | bigint | null;
  const party = (word: Hex) => readableWord(word).toLowerCase();
  const remoteRecipient = settlement?.deposit?.remoteRecipient;
  const remoteWord = transfer.remoteRecipient && `0x${transfer.remoteRecipient.slice(2).padStart(64, '0')}`;
  const pairs: [field: string, reported: Value, actual: Value][] = [
    ['transferId', transfer.transferId, transferIdOf(message)],
    ['status', transfer.status, 'confirmed'],
    ['outcome', transfer.outcome, settlement?.outcome ?? null],
    ['amount', transfer.amount, burn.amount],
    ['amountReceived', transfer.amountReceived, settlement?.received ?? null],
    ['sender', transfer.sender, party(burn.messageSender)],
    ['recipient', transfer.recipient, party(burn.mintRecipient)],
    ['remoteRecipient', remoteWord, remoteRecipient ?? remoteWord],
    ['destinationDomain', transfer.destinationDomain, message.destinationDomain],
    ["the job's status", job.status, 'confirmed'],
    ["the job's outcome", job.outcome, settlement?.outcome ?? null],
    ["the job's ethTxHash", job.ethTxHash, transfer.destinationTxHash],
  ];
  const wrong = pairs
    .filter(([, reported, actual]) => reported !== actual)
    .map(([field, reported, actual]) => `${field} is reported as ${String(reported)}, but is ${String(actual)}`);
  return check('service report', wrong.length === 0, wrong.join('; ') || 'It agrees with both chains');
}
