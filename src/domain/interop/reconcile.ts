import { currentKey, dueAt, over, UNTRIED, waitOf } from '../delivery/delivery.js';
import type { Address } from '../hex.js';
import { type EventOf, type InteropEvent, isSamePlace, ofKind, type Place } from './events.js';
import {
  afterReorg,
  CANCELLED,
  ended,
  type InteropMessage,
  isOpen,
  orphaned,
  relayed,
  relayOf,
  requeued,
  unrelayed,
  withRetriesRestored,
} from './message.js';
import { envelopeOf } from './protocol.js';

interface ReconcileOptions {
  /** The chains of the dependency set, which may send messages to each other. */
  chainIds: number[];
  relayWallets: Address[];
  now: number;
}

export const OUTSIDE_THE_SET = 'the destination is outside the dependency set';

/**
 * Brings a message in step with all canonical events about it, in whatever order the chains were indexed. It follows
 * the sends (a resend, or one that a reorg moved or removed) and then the relay. A relay outranks a cancel, then comes
 * a missing send, and then an unknown destination. There is no message until a send has been seen.
 */
export function reconcile(
  known: InteropMessage | null,
  events: InteropEvent[],
  options: ReconcileOptions,
): InteropMessage | null {
  const emissions = ofKind(events, 'sent');
  const [first] = emissions;
  const message = known ?? (first && newMessage(first, options.now));
  if (!message) return null;

  const hasReceipt = events.some(({ kind }) => kind === 'receipt');
  const origin = first && { parent: first.parent, sentAt: first.place.time * 1000 };
  const emitted = followEmissions({ ...message, ...origin, hasReceipt }, emissions, options.now);
  const next = followRelay(emitted, ofKind(events, 'relayed')[0], options);
  if (next.status === 'relayed') return next;
  if (next.error === CANCELLED) return next;
  if (!first) return orphaned(next);
  if (!options.chainIds.includes(Number(next.destination))) return ended(next, 'skipped', OUTSIDE_THE_SET);
  const wait = waitOf(next.delivery)?.code;
  const mayBeFunded = wait === 'sponsorship' || wait === 'authorization';
  return mayBeFunded ? { ...next, delivery: { ...next.delivery, dueAt: options.now } } : next;
}

function newMessage({ messageHash: id, payload, parent, place }: EventOf<'sent'>, now: number): InteropMessage | null {
  const envelope = envelopeOf(payload);
  if (!envelope) return null;
  const { destination, nonce, sender, target } = envelope;
  return {
    id,
    source: place.chainId,
    destination,
    nonce,
    sender,
    target,
    payload,
    emission: place,
    sentAt: place.time * 1000,
    parent,
    root: id,
    depth: 0,
    status: 'pending',
    error: null,
    relay: null,
    delivery: dueAt(UNTRIED, now),
    triedEmission: null,
    funding: null,
    hasReceipt: false,
    wasRelayed: false,
    traceparent: null,
    version: 0,
  };
}

function followEmissions(message: InteropMessage, emissions: EventOf<'sent'>[], now: number): InteropMessage {
  const { status, delivery } = message;
  const isOnChain = (log: Place | null) => emissions.some(({ place }) => isSamePlace(place, log));
  const hasTry = currentKey(delivery) !== null;
  const latest = emissions.at(-1)?.place ?? message.emission;
  const isResent = !isSamePlace(latest, message.emission) || (status === 'orphaned' && emissions.length > 0);
  // A try that names a log which a reorg has removed must never be sent, or sent again.
  const isStale = hasTry && !isOnChain(message.triedEmission);
  const next = { ...(isResent ? withRetriesRestored(message) : message), emission: latest };
  if (status === 'relayed') {
    // A relay that is not indexed may have been reorged out together with its send, so it is no longer believed.
    if (!message.relay?.indexed && (isStale || emissions.length === 0)) return requeued(next, now);
    return isStale ? { ...next, delivery: over(next.delivery, null, delivery.dueAt) } : next;
  }
  // A reorg that only moves the send to another block does not overrule an operator's cancel.
  if (message.error === CANCELLED && !isOnChain(message.emission)) return next;
  return isStale || (isResent && !hasTry) ? requeued(next, now) : next;
}

function followRelay(
  message: InteropMessage,
  event: EventOf<'relayed'> | undefined,
  { relayWallets, now }: ReconcileOptions,
): InteropMessage {
  const { delivery } = message;
  if (event) {
    const relay = relayOf(event, relayWallets);
    return relayed(message, relay, over(delivery, relay.ours ? currentKey(delivery) : null));
  }
  return message.relay?.indexed ? unrelayed(message, afterReorg(delivery, now)) : message;
}

/** Says whether a change to a message lets the later messages of its root go ahead. */
export const unblocksRoot = (before: InteropMessage | null, after: InteropMessage): boolean =>
  before !== null && blocksRoot(before) && !blocksRoot(after);

/** A message that nobody pays for will not be relayed by us, so later messages of its root do not wait for it. */
const blocksRoot = (message: InteropMessage): boolean =>
  isOpen(message) && waitOf(message.delivery)?.code !== 'sponsorship';
