import {
  currentKey,
  type Delivery,
  dueAt,
  type Held,
  type Over,
  type Trying,
  UNTRIED,
  waitOf,
} from '../delivery/delivery.js';
import type { Address, Hex } from '../hex.js';
import { POOL_PAYS, type Subject } from '../sending/intent.js';
import type { Claim } from './client.js';
import type { ForwardState } from './hook-data.js';
import type { LastMile } from './last-mile.js';
import { type Burn, type Message, parseBurn, transferIdOf } from './message.js';
import type { Classification } from './outcomes.js';
import type { FeePolicy } from './relay-fee.js';
import type { WaitCode } from './wait-codes.js';
import { decodeEitherLayout } from './xreserve.js';

export const TRANSFER_STATUSES = ['attested', 'submitted', 'confirmed', 'failed'] as const;
export type TransferStatus = (typeof TRANSFER_STATUSES)[number];

export const CANCELLED = 'cancelled';

export const ROUTE_KINDS = ['mint', 'wrapper', 'hook-wrapper', 'xreserve'] as const;
export type RouteKind = (typeof ROUTE_KINDS)[number];

/** The variables make a route of this name, to the XReserveRouter on Ethereum. */
export const DEFAULT_ROUTE = 'default';

/** The contract that a relay calls: a router, a wrapper, or for a plain mint the transmitter. */
export interface Deployment {
  chainId: number;
  contract: Address;
}

export const isSameDeployment = (a: Deployment, b: Deployment): boolean =>
  a.chainId === b.chainId && a.contract === b.contract;

export interface Attested {
  message: Hex;
  attestation: Hex;
}

export interface Settlement extends Classification {
  /** The hash is null if the node could not say which transaction settled the transfer. */
  txHash: Hex | null;
  /** The settling block or, with no hash, a block by which the transfer was settled. An import may have neither. */
  blockNumber: number | null;
  final: boolean;
}

/** Why Iris must sign the message anew, and how our request for that has gone. */
export interface Reattestation {
  reason: string;
  since: number;
  askedAt: number | null;
  refused: boolean;
}

/** The states of a transfer that is not settled. `txHash` is the relay that was sent, or the last that reverted. */
export type Unsettled =
  /** The submitter examines a held transfer when it is due. */
  | { kind: 'held'; delivery: Held<WaitCode>; txHash: Hex | null }
  | { kind: 'reattesting'; delivery: Held<WaitCode>; txHash: Hex | null; reattestation: Reattestation }
  /** The SQLite indexer had sent the relay, and we have yet to see what came of that. */
  | { kind: 'imported'; delivery: Held<WaitCode>; txHash: Hex | null }
  | { kind: 'sending'; delivery: Trying<WaitCode>; txHash: Hex | null }
  /** We have given up on a failed transfer, but still watch it, because anyone may yet settle it. */
  | { kind: 'failed'; delivery: Over; txHash: Hex | null; reason: string | null };

/** A settled transfer's delivery has a key if one of our tries settled it, and none if someone else did. */
export interface Settled {
  kind: 'settled';
  delivery: Over;
  settlement: Settlement;
  confirmedAt: number | null;
}

export type TransferState =
  | Unsettled
  /** The receiver calls the transfer settled, so we look for the transaction. If it is wrong, `interrupted` resumes. */
  | { kind: 'searching'; interrupted: Unsettled }
  | Settled;

/** One burn that a route takes, from its attestation on. Only `transition` changes it. */
export interface Transfer extends Deployment, Attested {
  id: Hex;
  sourceDomain: number;
  nonce: Hex;
  burnTxHash: string;
  amount: bigint;
  traceparent: string | null;

  route: string;
  routeKind: RouteKind;
  /** The clients that have posted the transfer's job, in order. */
  clients: string[];
  /** Who may pay for the latest try, in order. */
  payers: string[];
  /** Whether a list, a client or an operator lets us spend gas on the transfer. Until then it costs no call to a node. */
  admitted: boolean;
  /** What Iris last said of Circle's own delivery of the burn, or null if it said nothing. */
  forwardState: ForwardState | null;

  state: TransferState;

  /** The xReserve domain that the latest try deposits to. */
  remoteDomain: number | null;
  /** The fee that the latest try asks for. */
  relayFee: bigint;
  /** Whether an operator has asked for the relay, so that it needs no list to admit it and is left to nobody else. */
  approved: boolean;
  /** Whether an operator has exempted the transfer from the spending policy. */
  released: boolean;
  /** Whether a reorg has ever undone a settlement of the transfer. The metrics have then counted it already. */
  reorged: boolean;
  /** When we first saw that relaying the transfer would pay its fallback recipient, or skip its hook. */
  fallbackForeseenAt: number | null;
  /** The transfer may fall back without a wait, because an operator said so or the cause will not pass. */
  fallbackAllowed: boolean;
  /** The reason given by the latest revert that used up one of the transfer's retries. */
  lastError: string | null;
  /** How many tries cost gas and delivered nothing, and the earliest time for another. */
  wasted: { count: number; retryAt: number } | null;
  /** How many searches have failed to find the transaction that settled the transfer. */
  searches: number;

  /** What is known of Circle's attestation of the xReserve deposit. It is null until a forward is final. */
  remote: LastMile | null;

  attestedAt: number;
  submittedAt: number | null;
  version: number;
}

export interface RelayPolicy {
  intervalMs: number;
  maxRetries: number;
  confirmations: number;
  /** The least fee that is asked, and the only one where the fee does not follow gas. */
  relayFee: bigint;
  fee: FeePolicy;
  minAmount: bigint;
  maxGas: bigint;
  /** A hook has no fallback recipient who would be kept waiting, so a hook wrapper's hold is infinite. */
  fallbackHoldMs: number;
  delayMs: number;
  forwardingGraceMs: number;
  /** Whether Circle's attestation of a deposit is fetched once the forward is final. */
  followsLastMile: boolean;
}

export const takesFee = ({ relayFee, fee }: RelayPolicy): boolean => relayFee > 0n || fee.priceFeed !== null;

export interface RoutedBurn {
  message: Message;
  burn: Burn;
  route: Deployment & { name: string; kind: RouteKind };
  admitted: boolean;
}

/** Nothing is due for a transfer that is not admitted. Only a client, an operator or a new file can change that. */
export function notAllowed(delivery: Parameters<typeof dueAt>[0], since: number): Held<WaitCode> {
  return { ...dueAt<WaitCode>(delivery, null), waitingFor: { code: 'not_allowed', detail: null, since } };
}

export function newTransfer(
  job: { txHash: string; traceparent: string | null; claims: Claim[] },
  bytes: Attested & { forwardState?: ForwardState | null },
  { message, burn, route, admitted }: RoutedBurn,
  now: number,
): Transfer {
  return {
    id: transferIdOf(message),
    chainId: route.chainId,
    contract: route.contract,
    route: route.name,
    routeKind: route.kind,
    clients: job.claims.map(({ client }) => client),
    payers: [POOL_PAYS],
    admitted,
    forwardState: bytes.forwardState ?? null,
    sourceDomain: message.sourceDomain,
    nonce: message.nonce,
    burnTxHash: job.txHash,
    message: bytes.message,
    attestation: bytes.attestation,
    amount: burn.amount,
    traceparent: job.traceparent,
    state: {
      kind: 'held',
      delivery: admitted || job.claims.length > 0 ? dueAt(UNTRIED, now) : notAllowed(UNTRIED, now),
      txHash: null,
    },
    remoteDomain: null,
    relayFee: 0n,
    approved: false,
    released: false,
    reorged: false,
    fallbackForeseenAt: null,
    fallbackAllowed: false,
    lastError: null,
    wasted: null,
    searches: 0,
    remote: null,
    attestedAt: now,
    submittedAt: null,
    version: 0,
  };
}

export const subjectOf = ({ id }: Transfer): Subject => ({ kind: 'cctp', id });

/** Gives a transfer's state, or the state that a settlement search interrupted, since callers do not see searches. */
export const stateBehindSearch = ({ state }: Transfer): Unsettled | Settled =>
  state.kind === 'searching' ? state.interrupted : state;

export const deliveryOf = (transfer: Transfer): Delivery<WaitCode> => stateBehindSearch(transfer).delivery;

/** Gives the key of the try whose reports the transfer follows. */
export const tryKeyOf = (transfer: Transfer): string | null => currentKey(deliveryOf(transfer));

function statusOf(state: Unsettled | Settled): TransferStatus {
  if (state.kind === 'settled') return 'confirmed';
  if (state.kind === 'failed') return 'failed';
  return state.kind === 'imported' || (state.kind === 'sending' && state.delivery.isSent) ? 'submitted' : 'attested';
}

/** Says whose budgets a transfer waits for. It waits only while none of its payers' has room. */
export function describeBudgets({ payers }: Transfer, { named = false } = {}): string {
  const clients = payers.filter((payer) => payer !== POOL_PAYS);
  const unnamed = `${clients.length > 1 ? 'any' : 'the'} client that posted it`;
  const owners = [
    ...(named || clients.length === 0 ? clients.map((client) => `client ${client}`) : [unnamed]),
    ...(clients.length < payers.length ? ['the chain'] : []),
  ];
  return `no room in the daily budget of ${owners.join(' or ')}`;
}

export type TransferView = ReturnType<typeof viewOf>;

/** Describes a transfer's state in the words of the API and the SQL views. */
export function viewOf(transfer: Transfer) {
  const state = stateBehindSearch(transfer);
  const settled = state.kind === 'settled' ? state : null;
  const waiting = waitOf(state.delivery);
  return {
    status: statusOf(state),
    outcome: settled?.settlement.outcome ?? null,
    recovered: settled?.settlement.recovered ?? false,
    received: settled?.settlement.received ?? null,
    error: state.kind === 'failed' ? state.reason : transfer.lastError,
    ethTxHash: state.kind === 'settled' ? state.settlement.txHash : state.txHash,
    ethBlockNumber: settled?.settlement.blockNumber ?? null,
    finalized: settled?.settlement.final ?? false,
    waitingFor: waiting?.code === 'budget' ? { ...waiting, detail: describeBudgets(transfer) } : waiting,
    attestedAt: transfer.attestedAt,
    submittedAt: transfer.submittedAt,
    confirmedAt: settled?.confirmedAt ?? null,
  };
}

export const isOpen = (transfer: Transfer): boolean => deliveryOf(transfer).kind !== 'over';

/** We can do nothing for a transfer that has failed, or whose try the sender holds. Its user may relay it themselves. */
export const isOnlyWatched = (transfer: Transfer): boolean => deliveryOf(transfer).kind !== 'held';

export const hasUnsignedTry = ({ state }: Transfer): boolean => state.kind === 'sending' && !state.delivery.isSent;

export const isNotAllowed = (transfer: Transfer): boolean => viewOf(transfer).waitingFor?.code === 'not_allowed';

const CHEAP_TO_CAUSE: WaitCode[] = ['below_minimum', 'fee_too_low', 'hook_fails', 'wrapper_reverts'];

/** Says whether anyone can cause a wait for the price of a burn. Only a router's mint never pays whom the burner likes. */
export const isCheapToCause = (code: WaitCode, { routeKind }: Transfer): boolean =>
  CHEAP_TO_CAUSE.includes(code) || (code === 'blacklisted' && routeKind !== 'xreserve');

/** An operator can release a transfer from these waits, because our own policy imposes them. */
const POLICY_WAITS: (WaitCode | undefined)[] = [
  'below_minimum',
  'gas_limit',
  'budget',
  'not_allowed',
  'forwarding',
  'fee_too_low',
];

/** Says whether a transfer is held because it would fall back. A release then lets it, which cannot be undone. */
export function isHeldFromFallback(transfer: Transfer): boolean {
  const { status, waitingFor } = viewOf(transfer);
  return status === 'attested' && (waitingFor?.code === 'xreserve_paused' || waitingFor?.code === 'hook_fails');
}

export function isReleasable(transfer: Transfer): boolean {
  const { status, waitingFor } = viewOf(transfer);
  return (status === 'attested' && POLICY_WAITS.includes(waitingFor?.code)) || isHeldFromFallback(transfer);
}

/** Whether the try that has just been started may be sent even if it falls back. */
export const mayFallBack = (transfer: Transfer, policy: RelayPolicy): boolean =>
  transfer.fallbackAllowed || transfer.fallbackForeseenAt !== null || policy.fallbackHoldMs === 0;

export function reattestationOf(transfer: Transfer): Reattestation | null {
  const state = stateBehindSearch(transfer);
  return state.kind === 'reattesting' ? state.reattestation : null;
}

const ASK_AGAIN_MS = 3_600_000;

/** Says whether to ask Iris to re-attest. Iris serves the stale attestation for a while after it has been asked. */
export function needsRequest(transfer: Transfer, now: number): boolean {
  const reattestation = reattestationOf(transfer);
  return reattestation !== null && (reattestation.askedAt === null || now - reattestation.askedAt >= ASK_AGAIN_MS);
}

/** Gives the relay fee that we earned. The router pays only its caller, and not if the money goes to its operator. */
export function feeEarned({ state, relayFee }: Transfer): bigint {
  const isOurs = state.kind === 'settled' && currentKey(state.delivery) !== null;
  return isOurs && state.settlement.outcome !== 'operator_routed' ? relayFee : 0n;
}

/** Gives the USDC that arrived, after Circle's fee and any relayer's. It is null while that is not known. */
export function amountReceived(transfer: Transfer): bigint | null {
  const { state, routeKind } = transfer;
  if (state.kind !== 'settled') return null;
  if (state.settlement.received !== null) return state.settlement.received;
  // Without the settling logs, the amount is known unless a stranger may have taken a relay fee.
  const { amount, feeExecuted, hookData } = parseBurn(transfer.message);
  const offersFee = routeKind === 'xreserve' && Boolean(decodeEitherLayout(hookData)?.relayMaxFee);
  return offersFee && tryKeyOf(transfer) === null ? null : amount - feeExecuted - feeEarned(transfer);
}
