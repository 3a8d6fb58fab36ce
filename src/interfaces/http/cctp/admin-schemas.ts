import { z } from 'zod';
import { JOB_ACTIONS } from '../../../domain/cctp/job-actions.js';
import { JOB_EVENT_TYPES } from '../../../domain/cctp/job-events.js';
import { JOB_STATUSES } from '../../../domain/cctp/job.js';
import { WAIT_CODES, type WaitCode } from '../../../domain/cctp/wait-codes.js';
import { adminAction } from '../admin-log.controller.js';
import { paging, strictQuery, time, units } from '../schemas.js';
import { routeKind } from './route-schemas.js';
import { jobCounts, relayJob, transfer, waitCode, waitingFor } from './schemas.js';

const INVALID_Q = 'Invalid q: expected at most 200 characters';

export const searchQuery = strictQuery({
  q: z
    .string(INVALID_Q)
    .trim()
    .max(200, INVALID_Q)
    .optional()
    .describe(
      "A burn's hash, the hash of any attempt to relay it, a CCTP or wallet nonce, a transfer id, a sender, a recipient or a client's reference",
    ),
  status: z.enum(JOB_STATUSES, `Invalid status: expected one of ${JOB_STATUSES.join(', ')}`).optional(),
  waitingFor: z
    .enum(Object.keys(WAIT_CODES) as [WaitCode], 'Invalid waitingFor: expected a waiting code, such as funds')
    .optional(),
  ...paging,
});

const destination = { route: z.string(), chainId: z.int(), chain: z.string().describe("The chain's name, or its id") };

export const jobListing = z
  .object({
    ...relayJob.shape,
    amount: units.nullable().describe('Of all its transfers; null before there is one'),
    amountReceived: units.nullable().describe('What is known to have arrived, after fees; null while nothing is'),
    clients: z
      .array(z.object({ client: z.string(), reference: z.string().nullable() }))
      .describe('Who posted it with a key. A reference is outside text'),
    destinations: z.array(z.object(destination)).describe('Where its transfers go'),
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
    ...destination,
    kind: routeKind,
    contract: z.string().describe('The contract that a relay calls'),
    gasToken: z.string(),
    nonce: z.string(),
    fallbackRecipient: z
      .string()
      .nullable()
      .describe('Null, like the next, unless hookData asks a router for a deposit'),
    remoteDomain: z.int().nullable(),
    cctpFee: units,
    relayFee: units.describe('What we earned'),
    gasPaidWei: units.describe('Over all tries, in the smallest unit of `gasToken`'),
    released: z.boolean().describe('An operator has exempted the transfer from the spending policy'),
    changedBy: z.array(z.enum(JOB_ACTIONS)).describe('The actions on its job that would change this transfer'),
    nextCheckAt: time
      .nullable()
      .describe('When a held transfer is examined again. Its wait is as the last check found it'),
    tries: z.array(tried),
  })
  .meta({ id: 'TransferStory' });

const event = z.object({
  sequence: z.int(),
  type: z.enum(JOB_EVENT_TYPES),
  at: time,
  error: z.string().nullable(),
  ethTxHash: z.string().nullable(),
});

export const jobTimeline = z
  .object({
    ...jobListing.shape,
    chainId: z
      .int()
      .describe("With `router`, where the job's first transfer goes. Before that, the default router or zero"),
    router: z.string(),
    sourceChain: z.string().nullable(),
    traceId: z.string().nullable(),
    transfers: z.array(transferStory),
    events: z.array(event),
    actions: z.array(adminAction),
  })
  .meta({ id: 'JobTimeline' });

const seconds = z.number().nullable();
const minute = z.object({ at: time, confirmed: z.int(), medianSeconds: seconds, p95Seconds: seconds });

export const overview = z
  .object({
    chainId: z.int().describe("With `router`, the first route's chain and contract"),
    router: z.string(),
    jobs: jobCounts,
    waiting: z.array(z.object({ code: waitCode, meaning: z.string(), jobs: z.int(), oldestSince: time })),
    waitingByRoute: z.array(z.object({ ...destination, code: waitCode, transfers: z.int(), oldestSince: time })),
    activity: z
      .array(minute)
      .describe('The last 60 minutes: transfers confirmed, and their time from attestation to confirmation'),
    webhookBacklog: z.int(),
  })
  .meta({ id: 'JobOverview' });
