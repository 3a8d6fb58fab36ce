import { type Delivery, waitOf } from '../../domain/delivery/delivery.js';
import { checksummed } from '../../domain/hex.js';
import type { InteropMessage, InteropWait, Relay } from '../../domain/interop/message.js';
import type { Refund } from '../../domain/interop/refund.js';
import { iso } from '../listing.js';

export type PublicMessage = ReturnType<typeof publicMessage>;

/** Gives a message as both the API and the webhook show it. */
export function publicMessage({
  message,
  refund,
}: {
  message: Omit<InteropMessage, 'payload'>;
  refund: Refund | null;
}) {
  return {
    messageHash: message.id,
    status: message.status,
    error: message.error,
    waitingFor: publicWait(message.delivery),
    source: message.source,
    destination: String(message.destination),
    nonce: String(message.nonce),
    sender: checksummed(message.sender),
    target: checksummed(message.target),
    sentAt: iso(message.sentAt),
    sourceTxHash: message.emission.txHash,
    parentMessageHash: message.parent,
    rootMessageHash: message.root,
    depth: message.depth,
    relay: message.relay && publicRelay(message.relay),
    refund: publicRefund(refund),
  };
}

export const publicRelay = ({ ours, txHash, relayer, cost, at }: Relay) => ({
  by: ours ? ('us' as const) : ('other' as const),
  txHash,
  relayer: relayer && checksummed(relayer),
  costWei: cost,
  at: iso(at),
});

/** A refund whose receipt was reorged out is hidden, because nothing is owed without one. */
export function publicRefund(refund: Refund | null) {
  if (!refund?.receipt) return null;
  const { status, chainId, provider, relayer, amount, txHash, error, delivery } = refund;
  return {
    status,
    chainId,
    provider: checksummed(provider),
    relayer: checksummed(relayer),
    amountWei: String(amount),
    txHash,
    error,
    waitingFor: publicWait(delivery),
  };
}

function publicWait(delivery: Delivery<InteropWait>) {
  const waiting = waitOf(delivery);
  return waiting && { ...waiting, since: iso(waiting.since) };
}
