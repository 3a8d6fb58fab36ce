import type { z } from 'zod';
import { publicMessage, publicRefund, publicRelay } from '../../../application/interop/public-views.js';
import type { ReadMessages } from '../../../application/interop/read-messages.js';
import { iso } from '../../../application/listing.js';
import { checksummed } from '../../../domain/hex.js';
import { envelopeOf } from '../../../domain/interop/protocol.js';
import type * as schemas from './schemas.js';

type FoundRelay = Awaited<ReturnType<ReadMessages['relays']>>[number];

export function presentRelay({ event, message, refund, relay }: FoundRelay): z.infer<typeof schemas.indexedRelay> {
  return {
    messageHash: event.messageHash,
    source: message ? String(message.source) : (event.source ?? null),
    destination: event.place.chainId,
    nonce: message ? String(message.nonce) : (event.nonce ?? null),
    blockNumber: event.place.blockNumber,
    relay: publicRelay(relay),
    refund: publicRefund(refund),
    message: message && publicMessage({ message, refund }),
  };
}

/** The released reply has no nulls for what only a send tells, so those fields are empty here. */
export function presentRelayAsMessage(found: FoundRelay): z.infer<typeof schemas.messageDetail> {
  const { messageHash, source, destination, nonce, relay, refund } = presentRelay(found);
  return {
    messageHash,
    status: 'relayed',
    sendIndexed: false,
    source: Number(source),
    destination: String(destination),
    nonce: nonce ?? '0',
    relay,
    refund,
    sentAt: relay.at,
    ...{ sender: '', target: '', data: '', sourceTxHash: '', rootMessageHash: '', parentMessageHash: null, depth: 0 },
    ...{ emissions: [], authorizations: [], attempts: [], allowedActions: [] },
    ...{ error: null, waitingFor: null, recovery: null },
  };
}

export function presentDetail(detail: Awaited<ReturnType<ReadMessages['one']>>): z.infer<typeof schemas.messageDetail> {
  return {
    ...publicMessage(detail),
    sendIndexed: true,
    data: envelopeOf(detail.message.payload)?.data ?? '0x',
    emissions: detail.emissions.map(({ place: { txHash, txOrigin, blockNumber, blockHash, logIndex, time } }) => ({
      txHash,
      txOrigin: checksummed(txOrigin),
      blockNumber,
      blockHash,
      logIndex,
      at: iso(time * 1000),
    })),
    authorizations: detail.authorizations.map(({ place, provider }) => ({
      chainId: place.chainId,
      provider: checksummed(provider),
    })),
    attempts: detail.attempts.map(({ kind, number, at, result, txHash, relayer, error }) => ({
      kind,
      number,
      at: iso(at),
      result,
      txHash,
      relayer: relayer && checksummed(relayer),
      error,
    })),
    allowedActions: detail.actions,
    recovery: detail.recovery,
  };
}

export function presentTank(tank: Awaited<ReturnType<ReadMessages['tank']>>): z.infer<typeof schemas.gasTank> {
  const { gasTank, account, owed, totals, spendable } = tank;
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
