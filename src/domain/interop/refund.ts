import type { Address, Hex } from '../hex.js';
import type { IntentReport } from '../sending/intent.js';
import type { Waiting } from '../waiting.js';
import { isSamePlace, ofKind, type InteropEvent, type Place } from './events.js';
import { intentKeyOf, retryDelay, type InteropWait, type Provider } from './message.js';
import { senderWait, type RelayPolicy } from './plan-message.js';

export const REFUND_STATUSES = ['pending', 'claimed', 'failed'] as const;

/** What a tank owes for one of our relays. */
export interface Refund extends Provider {
  /** The message's hash. */
  id: Hex;
  relayer: Address;
  amount: bigint;
  /** The receipt's log. Null while a reorg has taken it away. */
  receipt: { place: Place; payload: Hex } | null;

  status: (typeof REFUND_STATUSES)[number];
  txHash: Hex | null;
  /** Whether the follower has seen the claim. */
  indexed: boolean;
  error: string | null;
  waitingFor: Waiting<InteropWait> | null;
  dueAt: number | null;
  intentKey: string | null;
  tries: number;
  retries: number;
}

export const RECEIPT_EXPIRED = 'its receipt is over seven days old';
export const TANK_IS_SHORT = 'the gas tank is short';
const UNCLAIMED = {
  status: 'pending',
  txHash: null,
  indexed: false,
  error: null,
  waitingFor: null,
  intentKey: null,
} as const;

export const reopened = (refund: Refund, dueAt: number): Refund => ({
  ...refund,
  ...UNCLAIMED,
  dueAt: refund.receipt && dueAt,
});
export const failedRefund = (refund: Refund, error: string): Refund => ({
  ...refund,
  ...UNCLAIMED,
  status: 'failed',
  error,
  dueAt: null,
});

/** A refund as the canonical events about its message show it. Null if the receipt is nobody's, or not ours. */
export function reconcileRefund(
  known: Refund | null,
  events: InteropEvent[],
  relayWallets: Address[],
  now: number,
): Refund | null {
  const event = ofKind(events, 'receipt').find(
    ({ relayer }) => relayer === known?.relayer || relayWallets.includes(relayer),
  );
  let refund = known;
  if (event && !isSamePlace(event.place, known?.receipt?.place ?? null)) {
    const { messageHash: id, provider, providerChainId, relayer, amount, place, payload } = event;
    const terms = {
      id,
      provider,
      chainId: Number(providerChainId),
      relayer,
      amount: BigInt(amount),
      receipt: { place, payload },
    };
    refund = { ...terms, ...UNCLAIMED, dueAt: now, tries: known?.tries ?? 0, retries: 0 };
  } else if (!event && known?.receipt) {
    refund = reopened({ ...known, receipt: null }, now);
  }
  if (!refund) return null;

  const claim = ofKind(events, 'claimed').find(({ place }) => place.chainId === refund.chainId);
  if (claim) {
    const { intentKey } = refund;
    return {
      ...refund,
      ...UNCLAIMED,
      status: 'claimed',
      txHash: claim.place.txHash,
      indexed: true,
      dueAt: null,
      intentKey,
    };
  }
  if (!refund.indexed) return refund;
  return refund.intentKey ? { ...refund, status: 'pending', indexed: false } : reopened(refund, now);
}

export function claiming(refund: Refund): Refund & { intentKey: string } {
  const tries = refund.tries + 1;
  return { ...refund, tries, intentKey: intentKeyOf('claim', refund.id, tries), dueAt: null, waitingFor: null };
}

/** `problem` is a revert in words. The tank's own errors can be believed, as a claim calls no one else's code. */
export function followClaimReport(
  refund: Refund,
  report: IntentReport,
  problem: string,
  policy: RelayPolicy,
  now: number,
): Refund {
  if (report.key !== refund.intentKey) return refund;
  if (refund.indexed)
    return ['queued', 'sent', 'succeeded'].includes(report.state) ? refund : { ...refund, intentKey: null };
  switch (report.state) {
    case 'queued':
    case 'sent':
      return {
        ...refund,
        status: 'pending',
        txHash: report.state === 'sent' ? report.txHash : null,
        waitingFor: senderWait(report),
      };
    case 'succeeded':
      return { ...refund, status: 'claimed', txHash: report.txHash, waitingFor: null };
    default: {
      if (report.state === 'dropped' && report.cause !== 'invalid') return reopened(refund, now + policy.intervalMs);
      // A balance that covers the relay and not the claim underflows.
      if (problem === 'InsufficientBalance' || problem === 'Panic(17)')
        return failedRefund(refund, `${TANK_IS_SHORT} (${problem})`);
      const retries = refund.retries + 1;
      // Someone else's claim counts once the follower has it, as nothing else would show its reorg.
      if (retries > policy.maxRetries && problem !== 'AlreadyClaimed') return failedRefund(refund, problem);
      const waitingFor = { code: 'retry', detail: problem, since: now } as const;
      return { ...reopened(refund, now + retryDelay(retries, policy.intervalMs)), retries, waitingFor };
    }
  }
}
