import type { z } from 'zod';
import { allowedActions } from '../../../application/interop/operate-messages.js';
import type { ReadMessages } from '../../../application/interop/read-messages.js';
import { iso } from '../../../application/iso.js';
import { checksummed } from '../../../domain/hex.js';
import type { InteropMessage } from '../../../domain/interop/message.js';
import { envelopeOf } from '../../../domain/interop/protocol.js';
import type { Refund } from '../../../domain/interop/refund.js';
import type * as schemas from './schemas.js';

const presentWait = (waiting: InteropMessage['waitingFor']) => waiting && { ...waiting, since: iso(waiting.since) };

export function presentMessage({
  message,
  refund,
}: {
  message: InteropMessage;
  refund: Refund | null;
}): z.infer<typeof schemas.message> {
  const { relay } = message;
  return {
    messageHash: message.id,
    status: message.status,
    error: message.error,
    waitingFor: presentWait(message.waitingFor),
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
    relay: relay && {
      by: relay.ours ? 'us' : 'other',
      txHash: relay.txHash,
      relayer: relay.relayer && checksummed(relay.relayer),
      costWei: relay.cost,
      at: iso(relay.at),
    },
    // Without a receipt nothing is owed.
    refund: refund?.receipt ? presentRefund(refund) : null,
  };
}

const presentRefund = ({ status, chainId, provider, relayer, amount, txHash, error, waitingFor }: Refund) => ({
  status,
  chainId,
  provider: checksummed(provider),
  relayer: checksummed(relayer),
  amountWei: String(amount),
  txHash,
  error,
  waitingFor: presentWait(waitingFor),
});

export function presentDetail(story: Awaited<ReturnType<ReadMessages['one']>>): z.infer<typeof schemas.messageDetail> {
  return {
    ...presentMessage(story),
    data: envelopeOf(story.message.payload)?.data ?? '0x',
    emissions: story.emissions.map(({ place: { txHash, txOrigin, blockNumber, blockHash, logIndex, time } }) => ({
      txHash,
      txOrigin: checksummed(txOrigin),
      blockNumber,
      blockHash,
      logIndex,
      at: iso(time * 1000),
    })),
    authorizations: story.authorizations.map(({ place, provider }) => ({
      chainId: place.chainId,
      provider: checksummed(provider),
    })),
    attempts: story.attempts.map(({ kind, number, at, result, txHash, relayer, error }) => ({
      kind,
      number,
      at: iso(at),
      result,
      txHash,
      relayer: relayer && checksummed(relayer),
      error,
    })),
    allowedActions: allowedActions(story.message, story.refund),
  };
}

export function presentTank({
  gasTank,
  account,
  owed,
  totals,
  spendable,
}: Awaited<ReturnType<ReadMessages['tank']>>): z.infer<typeof schemas.gasTank> {
  return {
    chainId: account.chainId,
    gasTank: checksummed(gasTank),
    provider: checksummed(account.provider),
    blockNumber: account.blockNumber,
    balanceWei: String(account.balance),
    pendingWithdrawalWei: String(account.pendingWithdrawal),
    unclaimedWei: String(owed.unclaimed),
    unclaimedReceipts: owed.receipts,
    inFlightWei: String(owed.inFlight),
    spendableWei: String(spendable),
    indexed: {
      depositedWei: String(totals.deposited),
      claimedWei: String(totals.claimed),
      withdrawnWei: String(totals.withdrawn),
      authorizations: totals.authorizations,
    },
  };
}
