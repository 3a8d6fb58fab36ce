import type { z } from 'zod';
import type { InspectJobs, JobListing, JobTimeline, TransferStory } from '../../../application/cctp/inspect-jobs.js';
import { publicJob } from '../../../application/cctp/public-job.js';
import { iso } from '../../../application/iso.js';
import { sum } from '../../../domain/bigint.js';
import { SOURCE_DOMAINS } from '../../../domain/cctp/domains.js';
import { feeEarned } from '../../../domain/cctp/transfer.js';
import { WAIT_CODES } from '../../../domain/cctp/wait-codes.js';
import { checksummed, readableWord } from '../../../domain/hex.js';
import { latestAttempt, type Attempt, type Slot } from '../../../domain/sending/slot.js';
import { presentAction } from '../admin-log.controller.js';
import type { attempt, jobListing, jobTimeline, overview, transferStory } from './admin-schemas.js';
import { presentCounts, presentTransfer, presentWaiting } from './presenters.js';

export function presentOverview(found: Awaited<ReturnType<InspectJobs['overview']>>): z.infer<typeof overview> {
  return {
    chainId: found.deployment.chainId,
    router: checksummed(found.deployment.router),
    jobs: presentCounts(found.counts),
    waiting: found.waits.map(({ code, jobs, oldestSince }) => ({
      code,
      meaning: WAIT_CODES[code],
      jobs,
      oldestSince: iso(oldestSince),
    })),
    activity: found.activity.map((minute) => ({ ...minute, at: iso(minute.at) })),
    webhookBacklog: found.webhooks.events,
  };
}

export function presentListing({ job, amount, waitingFor, allowed }: JobListing): z.infer<typeof jobListing> {
  return {
    ...publicJob(job),
    amount: amount?.toString() ?? null,
    waitingFor: presentWaiting(waitingFor),
    allowedActions: allowed,
  };
}

export function presentTimeline(timeline: JobTimeline): z.infer<typeof jobTimeline> {
  const { job, transfers, events, actions } = timeline;
  return {
    ...presentListing(timeline),
    chainId: job.chainId,
    router: checksummed(job.router),
    sourceChain: SOURCE_DOMAINS.get(job.sourceDomain)?.name ?? null,
    traceId: job.traceparent?.split('-')[1] ?? null,
    transfers: transfers.map(presentStory),
    events: events.map(({ sequence, type, at, summary: { error, ethTxHash } }) => ({
      sequence,
      type,
      at: iso(at),
      error,
      ethTxHash,
    })),
    actions: actions.map(presentAction),
  };
}

function presentStory(story: TransferStory): z.infer<typeof transferStory> {
  const { transfer, burn, forward, tries } = story;
  return {
    ...presentTransfer(story),
    nonce: transfer.nonce,
    sender: readableWord(burn.messageSender),
    fallbackRecipient: forward && checksummed(forward.fallbackRecipient),
    remoteDomain: forward?.remoteDomain ?? null,
    remoteRecipient: forward?.remoteRecipient ?? null,
    amount: String(burn.amount),
    cctpFee: String(burn.feeExecuted),
    relayFee: String(feeEarned(transfer)),
    gasPaidWei: String(sum(tries.flatMap(({ slots }) => slots.map(({ receipt }) => receipt?.cost ?? 0n)))),
    released: transfer.released,
    tries: tries.map(({ createdAt, problem, slots }) => ({
      startedAt: iso(createdAt),
      problem,
      attempts: slots.flatMap((slot) => slot.attempts.map((signed) => presentAttempt(slot, signed))),
    })),
  };
}

/** Never the signed bytes, which anyone could broadcast. */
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
