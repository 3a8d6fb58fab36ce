import { z } from 'zod';
import { JOB_EVENT_TYPES } from '../../../domain/cctp/job-event.js';
import { JOB_STATUSES } from '../../../domain/cctp/job.js';
import { JOB_ACTIONS } from '../../../domain/cctp/operator-actions.js';
import { WAIT_CODES, type WaitCode } from '../../../domain/cctp/wait-codes.js';
import { adminAction } from '../admin-log.controller.js';
import { paging, strictQuery, time, units } from '../schemas.js';
import { jobCounts, relayJob, transfer, waitCode, waitingFor } from './schemas.js';

const INVALID_Q = 'Invalid q: expected at most 200 characters';

export const searchQuery = strictQuery({
  q: z
    .string(INVALID_Q)
    .trim()
    .max(200, INVALID_Q)
    .optional()
    .describe(
      "A burn's hash, the hash of any attempt on Ethereum, a CCTP or wallet nonce, a transfer id, a sender or a recipient",
    ),
  status: z.enum(JOB_STATUSES, `Invalid status: expected one of ${JOB_STATUSES.join(', ')}`).optional(),
  waitingFor: z
    .enum(Object.keys(WAIT_CODES) as [WaitCode], 'Invalid waitingFor: expected a waiting code, such as funds')
    .optional(),
  ...paging,
});

export const jobListing = z
  .object({
    ...relayJob.shape,
    amount: units.nullable().describe('Of all its transfers; null before there is one'),
    waitingFor: waitingFor.nullable(),
    allowedActions: z.array(z.enum(JOB_ACTIONS)),
  })
  .meta({ id: 'JobListing' });

export const attempt = z
  .object({
    txHash: z.string(),
    kind: z.enum(['relay', 'cancel']),
    wallet: z.string(),
    nonce: z.int(),
    signedAt: time,
    gasLimit: units,
    maxFeePerGas: units,
    maxPriorityFeePerGas: units,
    state: z
      .enum(['pending', 'replaced', 'mined', 'succeeded', 'reverted'])
      .describe('`mined`: its receipt is not yet known'),
    blockNumber: z.int().nullable(),
    final: z.boolean(),
    gasPaidWei: units.nullable(),
  })
  .meta({ id: 'TransferAttempt' });

const tried = z
  .object({
    startedAt: time,
    problem: z.string().nullable().describe('Why it did not settle the transfer. It can be outside text'),
    attempts: z.array(attempt),
  })
  .meta({ id: 'TransferTry' });

export const transferStory = z
  .object({
    ...transfer.shape,
    nonce: z.string(),
    sender: z.string(),
    fallbackRecipient: z.string().nullable().describe('Null, like the next two, when hookData is empty or malformed'),
    remoteDomain: z.int().nullable(),
    remoteRecipient: z.string().nullable(),
    amount: units,
    cctpFee: units,
    relayFee: units.describe('What we earned'),
    gasPaidWei: units.describe('Over all tries'),
    released: z.boolean().describe('An operator has exempted it from the spending policy'),
    tries: z.array(tried),
  })
  .meta({ id: 'TransferStory' });

export const jobTimeline = z
  .object({
    ...jobListing.shape,
    chainId: z.int(),
    router: z.string(),
    sourceChain: z.string().nullable(),
    traceId: z.string().nullable(),
    transfers: z.array(transferStory),
    events: z.array(
      z.object({
        sequence: z.int(),
        type: z.enum(JOB_EVENT_TYPES),
        at: time,
        error: z.string().nullable(),
        ethTxHash: z.string().nullable(),
      }),
    ),
    actions: z.array(adminAction),
  })
  .meta({ id: 'JobTimeline' });

export const overview = z
  .object({
    chainId: z.int(),
    router: z.string(),
    jobs: jobCounts,
    waiting: z.array(z.object({ code: waitCode, meaning: z.string(), jobs: z.int(), oldestSince: time })),
    activity: z
      .array(
        z.object({
          at: time,
          confirmed: z.int(),
          medianSeconds: z.number().nullable(),
          p95Seconds: z.number().nullable(),
        }),
      )
      .describe('The last 60 minutes: transfers confirmed, and their time from attestation to confirmation'),
    webhookBacklog: z.int(),
  })
  .meta({ id: 'JobOverview' });
