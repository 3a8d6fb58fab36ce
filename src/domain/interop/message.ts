import {
  currentKey,
  type Delivery,
  dueAt,
  type Held,
  hold,
  type Over,
  over,
  readReport,
  type RetryPolicy,
  spendRetry,
  startTry,
  type Trying,
  waitOf,
} from '../delivery/delivery.js';
import type { Address, Hex } from '../hex.js';
import type { IntentReport, Subject } from '../sending/intent.js';
import { backoff } from '../waiting.js';
import type { EventOf, Place } from './events.js';
import { tooOld } from './protocol.js';

export const MESSAGE_STATUSES = {
  pending: 'It waits for its turn, a sponsor, funds or its next try.',
  submitted: 'A transaction of ours is sent.',
  relayed: 'It was executed, by us or by anyone. A reorg can undo that.',
  failed: 'Its tries are used up, or an operator cancelled it. A retry or a resend starts it again.',
  expired: 'It is older than the expiry window. Its `recovery` says what can revive it.',
  skipped: 'Its destination is outside the dependency set, or it needs too much gas.',
  orphaned: 'The block that sent it was reorged out.',
} as const;
export type MessageStatus = keyof typeof MESSAGE_STATUSES;

export const INTEROP_WAITS = {
  sponsorship: 'Its target is not sponsored, and no gas tank has authorized it.',
  authorization: "A tank is to pay, but has not authorized it yet. A child is authorized by its parent's claim.",
  tank_funds: "The tank's spendable balance does not cover it.",
  order: 'An earlier message of the same root has not ended.',
  retry: 'A try reverted, and the next is due after a backoff.',
  paused: 'An operator has paused sending.',
  funds: 'No wallet can pay for the gas.',
  budget: "The destination's daily budget for interop is spent.",
  fee_cap: 'The base fee is over the cap.',
  node_unavailable: 'A chain that it needs does not answer.',
  signer_unavailable: 'The signer is failing.',
  refused: "The node refuses its transaction. The detail is the node's own words.",
} as const;
export type InteropWait = keyof typeof INTEROP_WAITS;

/** An account in the gas tank of one chain, which pays for the relays that it has authorized. */
export interface GasProvider {
  chainId: number;
  provider: Address;
}

/** The execution of a message on its destination. */
export interface Relay {
  /** The transaction is unknown when only the messenger's `successfulMessages` shows the relay. */
  txHash: Hex | null;
  relayer: Address | null;
  ours: boolean;
  at: number;
  /** The gas cost of the whole relay transaction, in wei. It leaves out a rollup's L1 and operator fees. */
  cost: string | null;
  /** Whether the chain follower has seen the relay's log, and so would notice its reorg. */
  indexed: boolean;
}

export function relayOf({ place, amount }: EventOf<'relayed'>, relayWallets: Address[]): Relay {
  const { txHash, txOrigin: relayer, time } = place;
  return { txHash, relayer, ours: relayWallets.includes(relayer), at: time * 1000, cost: amount, indexed: true };
}

/** A cross-chain message. A resend emits a new log for it, but it stays one message. */
export interface InteropMessage {
  /** The message's hash, as the messenger computes it. */
  id: Hex;
  source: number;
  destination: bigint;
  nonce: bigint;
  sender: Address;
  target: Address;
  payload: Hex;
  /** The message's latest `SentMessage` log. If a reorg has removed every such log, the last one known is kept. */
  emission: Place;
  sentAt: number;
  parent: Hex | null;
  root: Hex;
  depth: number;

  status: MessageStatus;
  error: string | null;

  relay: Relay | null;
  /** The delivery is held or trying while the message is pending or submitted, and over in every other status. */
  delivery: Delivery<InteropWait>;
  /** The `SentMessage` log that the current try's call names. A resend can make it differ from `emission`. */
  triedEmission: Place | null;
  /** The gas tank account that pays for the latest try, and the wei that are reserved there. */
  funding: (GasProvider & { amount: string }) | null;
  hasReceipt: boolean;
  /** Whether it has had a relay before its present state, so that one which a reorg repeats is counted once. */
  wasRelayed: boolean;
  traceparent: string | null;
  version: number;
}

export const CANCELLED = 'cancelled';
export const RELAY_SUBJECT = 'interop:relay';
export const relaySubject = ({ id }: InteropMessage): Subject => ({ kind: RELAY_SUBJECT, id });

export const isOpen = ({ status }: InteropMessage): boolean => status === 'pending' || status === 'submitted';

type OpenDelivery = Held<InteropWait> | Trying<InteropWait>;

/** Marks a message as not relayed, with the status (pending or submitted) that its delivery implies. */
export function unrelayed(message: InteropMessage, delivery: OpenDelivery): InteropMessage {
  const status = delivery.kind === 'trying' && delivery.isSent ? 'submitted' : 'pending';
  return { ...message, status, error: null, relay: null, delivery };
}

export const requeued = (message: InteropMessage, time: number): InteropMessage =>
  unrelayed(message, dueAt(message.delivery, time));

export function relayed(message: InteropMessage, relay: Relay, delivery: Over): InteropMessage {
  return { ...message, status: 'relayed', error: null, relay, delivery };
}

export function ended(message: InteropMessage, status: MessageStatus, error: string): InteropMessage {
  return { ...message, status, error, relay: null, delivery: over(message.delivery) };
}

export const orphaned = (message: InteropMessage): InteropMessage =>
  ended(message, 'orphaned', 'its source block was reorged out');

export function withRetriesRestored<Item extends { delivery: Delivery<InteropWait> }>(item: Item): Item {
  return { ...item, delivery: { ...item.delivery, retries: 0 } };
}

/** Resumes a delivery whose success a reorg undid. The sender resends our own try; anyone else's needs a new one. */
export function afterReorg(delivery: Delivery<InteropWait>, time: number | null): OpenDelivery {
  const { tries, retries } = delivery;
  const key = currentKey(delivery);
  if (key === null) return dueAt(delivery, time);
  return { kind: 'trying', tries, retries, key, isSent: true, waitingFor: null, dueAt: null };
}

export interface InteropPolicy {
  intervalMs: number;
  maxRetries: number;
  maxGas: bigint;
  expirySeconds: number;
}

export const messageExpired = (expirySeconds: number): string => `it is ${tooOld(expirySeconds)}`;

const HOUR_MS = 3_600_000;

export function retryPolicyOf({ intervalMs, maxRetries }: InteropPolicy): RetryPolicy {
  return { intervalMs, allowedRetries: maxRetries, longestDelayMs: HOUR_MS };
}

/** A verdict is what the lane has concluded about a due message, after asking the chains. */
export type RelayVerdict =
  | { kind: 'executed' }
  | { kind: 'expired' }
  | { kind: 'wait'; code: InteropWait; detail: string | null }
  | { kind: 'reverted'; reason: string }
  | { kind: 'too_costly'; gas: bigint }
  | { kind: 'send'; funding: InteropMessage['funding'] };

export function applyRelayVerdict(
  message: InteropMessage,
  verdict: RelayVerdict,
  policy: InteropPolicy,
  now: number,
): InteropMessage {
  const { delivery } = message;
  const revert = delivery.kind === 'held' ? delivery.revert : null;
  switch (verdict.kind) {
    case 'executed': {
      const relay = message.relay ?? { txHash: null, relayer: null, ours: false, at: now, cost: null, indexed: false };
      // Until the follower has indexed the relay, only asking the messenger again would reveal a reorg.
      const watchAt = now - relay.at < HOUR_MS ? now + backoff(now - relay.at, policy.intervalMs) : null;
      return relayed(message, relay, over(delivery, null, watchAt));
    }
    case 'expired':
      return ended(message, 'expired', messageExpired(policy.expirySeconds));
    case 'too_costly':
      return tooCostly(message, String(verdict.gas), policy);
    case 'wait': {
      // A new event wakes a message that waits for a sponsor, so that message is checked only to notice its expiry.
      const held = hold(delivery, verdict, now, verdict.code === 'sponsorship' ? HOUR_MS : policy.intervalMs);
      if (verdict.code !== 'node_unavailable') return unrelayed(message, held);
      // An outage proves nothing, so a known relay or an unchecked revert is kept.
      return { ...message, delivery: message.relay ? over(delivery, null, held.dueAt) : { ...held, revert } };
    }
    case 'reverted': {
      // A revert that the sender reported is already counted as a try. One from the lane's own simulation is not yet.
      const tried = dueAt({ ...delivery, tries: delivery.tries + (revert ? 0 : 1) }, now);
      const next = spendRetry(tried, verdict.reason, now, retryPolicyOf(policy));
      if (next.kind === 'held') return unrelayed(message, next);
      return ended({ ...message, delivery: next }, 'failed', verdict.reason);
    }
    case 'send': {
      const trying = unrelayed(message, stillUnpaid(delivery, startTry(delivery, relaySubject(message))));
      return { ...trying, triedEmission: message.emission, funding: verdict.funding };
    }
  }
}

/**
 * A try that a gas tank pays for is renewed every few minutes. A wait for our own money outlasts those tries, or it would
 * look new each time, and the webhook would hear of it again.
 */
function stillUnpaid(before: Delivery<InteropWait>, after: OpenDelivery): OpenDelivery {
  const wait = waitOf(before);
  const isSent = after.kind === 'trying' && after.isSent;
  if (isSent || (wait?.code !== 'budget' && wait?.code !== 'funds')) return after;
  const next = after.waitingFor ?? wait;
  return next.code === wait.code ? { ...after, waitingFor: { ...next, since: wait.since } } : after;
}

const tooCostly = (message: InteropMessage, gas: string, { maxGas }: InteropPolicy) =>
  ended(message, 'skipped', `it needs ${gas} gas, and the cap is ${maxGas}`);

/** Applies the sender's report on one of a message's tries. `problem` says in words why that try ended, if it did. */
export function followRelayReport(
  message: InteropMessage,
  report: IntentReport,
  problem: string,
  policy: InteropPolicy,
  now: number,
): InteropMessage {
  const { delivery } = message;
  const news = readReport(delivery, report, () => problem, now);
  // An indexed relay outranks any report. If the current try has ended, the relay was an earlier try's.
  if (message.relay?.indexed) return news.kind === 'ended' ? { ...message, delivery: over(delivery) } : message;
  // A report may date from before the reorg, so only the follower can show that an orphaned message was executed.
  if (news.kind === 'outdated' || message.status === 'orphaned') return message;
  if (news.kind === 'under_way') return unrelayed(message, stillUnpaid(delivery, news.delivery));
  if (news.kind === 'succeeded') {
    const { key, txHash } = news.report;
    const relay = { txHash, relayer: null, ours: true, at: message.relay?.at ?? now, cost: null, indexed: false };
    // Later reports on an abandoned try are ignored, so its success is watched by asking the messenger.
    return relayed(message, relay, news.isCurrent ? over(delivery, key) : over(delivery, null, now));
  }
  if (news.report.state === 'reverted') return unrelayed(message, news.delivery);
  if (news.report.state === 'too_costly') return tooCostly(message, news.report.gas, policy);
  if (news.report.cause !== 'invalid')
    return unrelayed(message, stillUnpaid(delivery, dueAt(delivery, now + policy.intervalMs)));
  // One refusal by a node may be the end of an outage. A second fails the message, as each try costs a no-op.
  if (delivery.retries > 0) return ended(message, 'failed', problem);
  return unrelayed(message, { ...news.delivery, revert: { reason: problem, txHash: null } });
}
