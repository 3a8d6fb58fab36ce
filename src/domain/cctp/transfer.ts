import type { Hex } from '../hex.js';
import type { Waiting } from '../waiting.js';
import type { Deployment } from './deployment.js';
import { transferIdOf, type Burn, type Message } from './message.js';
import type { Classification, Outcome } from './outcome.js';
import type { WaitCode } from './wait-codes.js';

export const TRANSFER_STATUSES = ['attested', 'submitted', 'confirmed', 'failed'] as const;
type TransferStatus = (typeof TRANSFER_STATUSES)[number];

export interface Attested {
  message: Hex;
  attestation: Hex;
}

/** One burn to the router, from its attestation on. */
export interface Transfer extends Deployment, Attested {
  id: Hex;
  sourceDomain: number;
  nonce: Hex;
  burnTxHash: string;
  amount: bigint;
  traceparent: string | null;

  status: TransferStatus;
  outcome: Outcome | null;
  recovered: boolean;
  error: string | null;
  ethTxHash: Hex | null;
  /** Where it was settled; if that could not be found, a block at which it already was. */
  ethBlockNumber: number | null;
  finalized: boolean;
  waitingFor: Waiting<WaitCode> | null;

  /** When the submitter next looks at it. Null while the sender is getting on with it, and at the end. */
  dueAt: number | null;
  /** The try whose reports it follows. */
  intentKey: string | null;
  tries: number;
  retries: number;
  /** The xReserve domain that the current try deposits to. */
  remoteDomain: number | null;
  /** What the current try asks for. */
  relayFee: bigint;
  /** An operator has exempted it from the spending policy. */
  released: boolean;
  /** A revert that has yet to be explained. No hash: it was simulated. */
  setback: { reason: string | null; txHash: Hex | null } | null;
  /** Set while Iris must give new bytes. */
  stale: { reason: string; since: number; askedAt: number | null; refused: boolean } | null;
  pausedSince: number | null;

  attestedAt: number;
  submittedAt: number | null;
  confirmedAt: number | null;
  version: number;
}

export interface Settlement extends Classification {
  txHash: Hex | null;
  blockNumber: number;
  final: boolean;
}

export function newTransfer(
  job: Deployment & { txHash: string; traceparent: string | null },
  bytes: Attested,
  { message, burn }: { message: Message; burn: Burn },
  now: number,
): Transfer {
  return {
    id: transferIdOf(message),
    chainId: job.chainId,
    router: job.router,
    sourceDomain: message.sourceDomain,
    nonce: message.nonce,
    burnTxHash: job.txHash,
    message: bytes.message,
    attestation: bytes.attestation,
    amount: burn.amount,
    traceparent: job.traceparent,
    ...UNSETTLED,
    ...AT_REST,
    status: 'attested',
    error: null,
    ethTxHash: null,
    dueAt: now,
    intentKey: null,
    tries: 0,
    retries: 0,
    remoteDomain: null,
    relayFee: 0n,
    released: false,
    pausedSince: null,
    attestedAt: now,
    submittedAt: null,
    version: 0,
  };
}

export const UNSETTLED = { outcome: null, recovered: false, ethBlockNumber: null, finalized: false, confirmedAt: null };
const AT_REST = { waitingFor: null, dueAt: null, setback: null, stale: null };

export const intentKeyOf = (transfer: Transfer, attempt: number): string => `cctp:${transfer.id}:${attempt}`;
export const transferIdIn = (intentKey: string): Hex => intentKey.split(':')[1] as Hex;

/** The router pays only its caller, and nothing on the operator's route. */
export function feeEarned({ status, intentKey, outcome, relayFee }: Transfer): bigint {
  return status === 'confirmed' && intentKey !== null && outcome !== 'operator_routed' ? relayFee : 0n;
}

export function confirmed(transfer: Transfer, settlement: Settlement, now: number): Transfer {
  return {
    ...transfer,
    ...AT_REST,
    status: 'confirmed',
    outcome: settlement.outcome,
    recovered: settlement.recovered,
    error: null,
    ethTxHash: settlement.txHash,
    ethBlockNumber: settlement.blockNumber,
    finalized: settlement.final,
    confirmedAt: transfer.confirmedAt ?? now,
  };
}

/** Still due, because anyone may yet settle it. */
export function failed(transfer: Transfer, error: string, now: number): Transfer {
  return { ...transfer, ...AT_REST, status: 'failed', error, intentKey: null, dueAt: now };
}

/** The only hash that an attested transfer has is that of a mined revert, which callers may want to look up. */
export const revertedTxOf = ({ status, ethTxHash }: Transfer): Hex | null => (status === 'attested' ? ethTxHash : null);

/** Back in the submitter's hands, with no try of its own. */
export function requeued(transfer: Transfer, now: number): Transfer {
  const ethTxHash = revertedTxOf(transfer);
  return { ...transfer, ...UNSETTLED, ...AT_REST, status: 'attested', ethTxHash, intentKey: null, dueAt: now };
}
