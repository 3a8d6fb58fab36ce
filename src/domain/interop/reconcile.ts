import type { Address } from '../hex.js';
import { isSamePlace, ofKind, type EventOf, type InteropEvent } from './events.js';
import { AT_REST, CANCELLED, ended, isOpen, orphaned, requeued, type InteropMessage } from './message.js';
import { envelopeOf } from './protocol.js';

export interface Surroundings {
  /** The dependency set. */
  chainIds: number[];
  relayWallets: Address[];
  now: number;
}

export const OUTSIDE_THE_SET = 'the destination is outside the dependency set';

/** A message as the canonical events about it show it, in whatever order they were indexed. Null before it is sent. */
export function reconcile(
  known: InteropMessage | null,
  events: InteropEvent[],
  around: Surroundings,
): InteropMessage | null {
  const emissions = ofKind(events, 'sent');
  const [first] = emissions;
  const message = known ?? (first && newMessage(first, around.now));
  if (!message) return null;

  const hasReceipt = events.some(({ kind }) => kind === 'receipt');
  const origin = first && { parent: first.parent, sentAt: first.place.time * 1000 };
  const emitted = followEmissions({ ...message, ...origin, hasReceipt }, emissions, around.now);
  const next = followRelay(emitted, ofKind(events, 'relayed')[0], around);
  if (next.status === 'relayed') return next;
  if (next.error === CANCELLED) return next;
  if (!first) return orphaned(next);
  if (!around.chainIds.includes(Number(next.destination))) return ended(next, 'skipped', OUTSIDE_THE_SET);
  const mayBeFunded = next.waitingFor?.code === 'sponsorship' || next.waitingFor?.code === 'authorization';
  return mayBeFunded ? { ...next, dueAt: around.now } : next;
}

function newMessage({ messageHash: id, payload, parent, place }: EventOf<'sent'>, now: number): InteropMessage | null {
  const envelope = envelopeOf(payload);
  if (!envelope) return null;
  const { destination, nonce, sender, target } = envelope;
  return {
    ...AT_REST,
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
    relay: null,
    dueAt: now,
    intent: null,
    tries: 0,
    retries: 0,
    funding: null,
    hasReceipt: false,
    traceparent: null,
    version: 0,
  };
}

function followEmissions(message: InteropMessage, emissions: EventOf<'sent'>[], now: number): InteropMessage {
  const { intent, status } = message;
  const latest = emissions.at(-1)?.place ?? message.emission;
  const isResent = !isSamePlace(latest, message.emission) || (status === 'orphaned' && emissions.length > 0);
  // A try that names a log which is gone must never be sent, or sent again.
  const isStale = intent !== null && !emissions.some(({ place }) => isSamePlace(place, intent.emission));
  const next = { ...message, emission: latest, retries: isResent ? 0 : message.retries };
  if (status === 'relayed') {
    // If nothing would notice that an unindexed relay went with its send, the follower must show it first.
    if (!message.relay?.indexed && (isStale || emissions.length === 0)) return requeued(next, now);
    return isStale ? { ...next, intent: null } : next;
  }
  // A reorg that only moves the send does not overrule an operator.
  const wasMoved = !emissions.some(({ place }) => isSamePlace(place, message.emission));
  if (message.error === CANCELLED && wasMoved) return next;
  return isStale || (isResent && !intent) ? requeued(next, now) : next;
}

function followRelay(
  message: InteropMessage,
  event: EventOf<'relayed'> | undefined,
  { relayWallets, now }: Surroundings,
): InteropMessage {
  if (event) {
    const { txHash, txOrigin: relayer, time } = event.place;
    const ours = relayWallets.includes(relayer);
    const relay = { txHash, relayer, ours, at: time * 1000, cost: event.amount, indexed: true };
    return { ...message, ...AT_REST, status: 'relayed', relay, intent: ours ? message.intent : null };
  }
  if (!message.relay?.indexed) return message;
  // The sender puts our own transaction back in flight. Anyone else's is ours to make up for.
  return message.intent ? { ...message, status: 'submitted', relay: null } : requeued(message, now);
}

/** Whether the messages behind it in its root may now go. */
export const makesWay = (before: InteropMessage | null, after: InteropMessage): boolean =>
  before !== null && holdsRoot(before) && !holdsRoot(after);

/** One that nobody will pay for is not ours to relay, and so not ours to wait for. */
const holdsRoot = (message: InteropMessage): boolean => isOpen(message) && message.waitingFor?.code !== 'sponsorship';
