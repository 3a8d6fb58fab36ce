import { currentKey, type Delivery, dueAt, over, readReport, spendRetry } from '../delivery/delivery.js';
import type { Address, Hex } from '../hex.js';
import type { IntentReport, Subject } from '../sending/intent.js';
import { type InteropEvent, isSamePlace, ofKind, type Place } from './events.js';
import { afterReorg, type GasProvider, type InteropPolicy, type InteropWait, retryPolicyOf } from './message.js';
import { tooOld } from './protocol.js';

export const REFUND_STATUSES = ['pending', 'claimed', 'failed'] as const;

/** A refund is what a gas tank owes for one of our relays. It is claimed on the provider's chain, with the receipt. */
export interface Refund extends GasProvider {
  /** The hash of the relayed message. */
  id: Hex;
  relayer: Address;
  amount: bigint;
  /** The gas tank's receipt log for the relay. It is null while a reorg has removed that log. */
  receipt: { place: Place; payload: Hex } | null;

  status: (typeof REFUND_STATUSES)[number];
  txHash: Hex | null;
  /** Whether the chain follower has seen the claim's log. */
  indexed: boolean;
  error: string | null;
  /** The delivery of the claim is held or trying while the refund is pending, and over otherwise. */
  delivery: Delivery<InteropWait>;
}

export const receiptExpired = (expirySeconds: number): string => `its receipt is ${tooOld(expirySeconds)}`;
export const TANK_IS_SHORT = 'the gas tank is short';
export const CLAIM_SUBJECT = 'interop:claim';
export const claimSubject = ({ id }: Refund): Subject => ({ kind: CLAIM_SUBJECT, id });

const UNCLAIMED = { status: 'pending', txHash: null, indexed: false, error: null } as const;

/** Makes a refund pending again. Without a receipt there is nothing to claim, so it does not become due. */
export function reopened(refund: Refund, time: number): Refund {
  return { ...refund, ...UNCLAIMED, delivery: dueAt(refund.delivery, refund.receipt && time) };
}

export function failedRefund(refund: Refund, error: string): Refund {
  return { ...refund, ...UNCLAIMED, status: 'failed', error, delivery: over(refund.delivery) };
}

/** Brings a refund in step with its message's canonical events. There is no refund until a receipt names our wallet. */
export function reconcileRefund(
  known: Refund | null,
  events: InteropEvent[],
  relayWallets: Address[],
  now: number,
): Refund | null {
  const isOurs = (relayer: Address) => relayer === known?.relayer || relayWallets.includes(relayer);
  const event = ofKind(events, 'receipt').find(({ relayer }) => isOurs(relayer));
  let refund = known;
  if (event && !isSamePlace(event.place, known?.receipt?.place ?? null)) {
    const { messageHash: id, provider, providerChainId, relayer, amount, place, payload } = event;
    const terms = { id, provider, chainId: Number(providerChainId), relayer, amount: BigInt(amount) };
    const delivery = dueAt<InteropWait>({ tries: known?.delivery.tries ?? 0, retries: 0 }, now);
    refund = { ...terms, ...UNCLAIMED, receipt: { place, payload }, delivery };
  } else if (!event && known?.receipt) {
    refund = reopened({ ...known, receipt: null }, now);
  }
  if (!refund) return null;

  const key = currentKey(refund.delivery);
  const claim = ofKind(events, 'claimed').find(({ place }) => place.chainId === refund.chainId);
  if (claim) {
    const delivery = over(refund.delivery, key);
    return { ...refund, status: 'claimed', txHash: claim.place.txHash, indexed: true, error: null, delivery };
  }
  if (!refund.indexed) return refund;
  if (key === null) return reopened(refund, now);
  return { ...refund, status: 'pending', indexed: false, delivery: afterReorg(refund.delivery, now) };
}

/**
 * Applies the sender's report on one of a refund's claims. `problem` says in words why that try ended, if it did.
 * A claim calls nobody else's code, so the gas tank's errors can be believed without another look at the chain.
 */
export function followClaimReport(
  refund: Refund,
  report: IntentReport,
  problem: string,
  policy: InteropPolicy,
  now: number,
): Refund {
  const news = readReport(refund.delivery, report, () => problem, now);
  if (refund.indexed) return news.kind === 'ended' ? { ...refund, delivery: over(refund.delivery) } : refund;
  if (news.kind === 'outdated') return refund;
  if (news.kind === 'under_way') return { ...refund, status: 'pending', txHash: news.txHash, delivery: news.delivery };
  if (news.kind === 'succeeded') {
    // An abandoned claim counts once the follower has indexed it, because nothing else would reveal its reorg.
    if (!news.isCurrent) return refund;
    return { ...refund, status: 'claimed', txHash: news.report.txHash, delivery: over(refund.delivery, report.key) };
  }
  if (report.state === 'dropped' && report.cause !== 'invalid') return reopened(refund, now + policy.intervalMs);
  // The tank's arithmetic underflows, with Panic(17), when the balance covers the relay but not the claim.
  if (problem === 'InsufficientBalance' || problem === 'Panic(17)')
    return failedRefund(refund, `${TANK_IS_SHORT} (${problem})`);
  // After someone else's claim the refund never fails: it stays pending until the follower has indexed that claim.
  const maxRetries = problem === 'AlreadyClaimed' ? Infinity : policy.maxRetries;
  const delivery = spendRetry(news.delivery, problem, now, retryPolicyOf({ ...policy, maxRetries }));
  return delivery.kind === 'over' ? failedRefund(refund, problem) : { ...refund, ...UNCLAIMED, delivery };
}
