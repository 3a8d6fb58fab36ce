import type { z } from 'zod';
import type { InspectJobs, JobListing, JobTimeline, TransferStory } from '../../../application/cctp/inspect-jobs.js';
import type { WaitGroup } from '../../../application/cctp/ports.js';
import { publicJob, publicWait } from '../../../application/cctp/public-views.js';
import { iso, isoOrNull } from '../../../application/listing.js';
import { sum } from '../../../domain/bigint.js';
import { chainNameOf, gasTokenOf } from '../../../domain/cctp/chains.js';
import { SOURCE_DOMAINS } from '../../../domain/cctp/domains.js';
import { actionsThatChange } from '../../../domain/cctp/job-actions.js';
import { deliveryOf, feeEarned, type Transfer } from '../../../domain/cctp/transfer.js';
import { WAIT_CODES } from '../../../domain/cctp/wait-codes.js';
import { checksummed } from '../../../domain/hex.js';
import { type Attempt, latestAttempt, type Slot } from '../../../domain/sending/slot.js';
import { presentAction } from '../admin-log.controller.js';
import type { attempt, jobListing, jobTimeline, overview, transferStory } from './admin-schemas.js';
import { presentCounts, presentTransfer } from './presenters.js';

function presentDestination({ route, chainId }: Pick<Transfer, 'route' | 'chainId'>) {
  return { route, chainId, chain: chainNameOf(chainId) };
}

export function presentOverview(found: Awaited<ReturnType<InspectJobs['overview']>>): z.infer<typeof overview> {
  return {
    chainId: found.deployment.chainId,
    router: checksummed(found.deployment.contract),
    jobs: presentCounts(found.counts),
    waiting: found.waits.map(presentWaitGroup),
    waitingByRoute: found.routeWaits.map((group) => ({
      ...group,
      ...presentDestination(group),
      oldestSince: iso(group.oldestSince),
    })),
    activity: found.activity.map((minute) => ({ ...minute, at: iso(minute.at) })),
    webhookBacklog: found.webhooks.events,
  };
}

function presentWaitGroup({ code, jobs, oldestSince }: WaitGroup) {
  return { code, meaning: WAIT_CODES[code], jobs, oldestSince: iso(oldestSince) };
}

export function presentListing(listing: JobListing): z.infer<typeof jobListing> {
  const { job, amount, received, destinations, waitingFor, allowed } = listing;
  return {
    ...publicJob(job),
    amount: amount?.toString() ?? null,
    amountReceived: received?.toString() ?? null,
    clients: job.claims,
    destinations: destinations.map(presentDestination),
    waitingFor: publicWait(waitingFor),
    allowedActions: allowed,
  };
}

export function presentTimeline(timeline: JobTimeline): z.infer<typeof jobTimeline> {
  const { job, transfers, events, actions } = timeline;
  const { chainId, contract } = transfers[0]?.transfer ?? job;
  return {
    ...presentListing(timeline),
    chainId,
    router: checksummed(contract),
    sourceChain: SOURCE_DOMAINS.get(job.sourceDomain)?.name ?? null,
    traceId: job.traceparent?.split('-')[1] ?? null,
    transfers: transfers.map(presentStory),
    events: events.map(presentEvent),
    actions: actions.map(presentAction),
  };
}

function presentEvent({ sequence, type, at, summary: { error, ethTxHash } }: JobTimeline['events'][number]) {
  return { sequence, type, at: iso(at), error, ethTxHash };
}

function presentStory(story: TransferStory): z.infer<typeof transferStory> {
  const { transfer, burn, forward, tries } = story;
  const delivery = deliveryOf(transfer);
  return {
    ...presentTransfer(story),
    ...presentDestination(transfer),
    kind: transfer.routeKind,
    contract: checksummed(transfer.contract),
    gasToken: gasTokenOf(transfer.chainId),
    nonce: transfer.nonce,
    fallbackRecipient: forward && checksummed(forward.fallbackRecipient),
    remoteDomain: forward?.remoteDomain ?? null,

    cctpFee: String(burn.feeExecuted),
    relayFee: String(feeEarned(transfer)),
    gasPaidWei: String(sum(tries.flatMap(({ slots }) => slots.map(({ receipt }) => receipt?.cost ?? 0n)))),
    released: transfer.released,
    changedBy: actionsThatChange(transfer),
    nextCheckAt: isoOrNull(delivery.kind === 'held' ? delivery.dueAt : null),
    tries: tries.map(({ createdAt, problem, slots }) => ({
      startedAt: iso(createdAt),
      problem,
      attempts: slots.flatMap((slot) => slot.attempts.map((signed) => presentAttempt(slot, signed))),
    })),
  };
}

/** The signed bytes are left out, because anyone could broadcast them. */
function presentAttempt(slot: Slot, signed: Attempt): z.infer<typeof attempt> {
  const inclusion = slot.inclusion?.txHash === signed.hash ? slot.inclusion : null;
  const receipt = inclusion && slot.receipt;
  const unmined = !slot.inclusion && signed === latestAttempt(slot) ? 'pending' : 'replaced';
  return {
    txHash: signed.hash,
    kind: signed.kind === 'call' ? 'relay' : 'cancel',
    wallet: checksummed(slot.address),
    nonce: slot.nonce,
    signedAt: iso(signed.signedAt),
    gasLimit: String(signed.gasLimit),
    maxFeePerGas: String(signed.maxFeePerGas),
    maxPriorityFeePerGas: String(signed.maxPriorityFeePerGas),
    state: receipt ? (receipt.success ? 'succeeded' : 'reverted') : inclusion ? 'mined' : unmined,
    blockNumber: inclusion?.blockNumber ?? null,
    final: slot.stage === 'final',
    gasPaidWei: receipt && String(receipt.cost),
  };
}
