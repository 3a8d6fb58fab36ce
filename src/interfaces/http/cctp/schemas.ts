import { z } from 'zod';
import { MAX_REFERENCE_CHARACTERS, referenceFault } from '../../../domain/cctp/client.js';
import { normalizeTxHash, SOURCE_DOMAINS } from '../../../domain/cctp/domains.js';
import { JOB_EVENT_TYPES } from '../../../domain/cctp/job-events.js';
import { JOB_STATUSES } from '../../../domain/cctp/job.js';
import { OUTCOMES } from '../../../domain/cctp/outcomes.js';
import { domainFault, hashFault } from '../../../domain/cctp/pasted-input.js';
import { TRANSFER_STATUSES } from '../../../domain/cctp/transfer.js';
import { WAIT_CODES } from '../../../domain/cctp/wait-codes.js';
import { documentedCodes, integerParameter, time, units } from '../schemas.js';

export const INVALID_DOMAIN = 'Invalid sourceDomain';
const INVALID_HASH = 'Invalid txHash format';

/** Programs match on a refusal's message, so the message is fixed and the exact cause goes in `detail`. */
const refusal = (message: string, detail: string | null) => ({ code: 'custom' as const, message, params: { detail } });

const sourceDomain = z.int(INVALID_DOMAIN).meta({
  description: 'The CCTP domain of the chain that burnt the USDC. It may be 0 only if a route leads away from Ethereum',
  example: 6,
  minimum: 0,
  maximum: 2 ** 32 - 1,
});

function checkDomain(value: unknown, context: z.RefinementCtx): unknown {
  const known = typeof value === 'number' && SOURCE_DOMAINS.has(value);
  if (!known) context.addIssue(refusal(INVALID_DOMAIN, domainFault(value)));
  return value;
}

export const sourceDomainParameter = integerParameter(z.preprocess(checkDomain, sourceDomain));

/** Names the key that was probably meant for a missing field, such as `source_domain` or `transactionHash`. */
function misnamed(body: object, field: string, alike: RegExp): string | null {
  const key = field in body ? undefined : Object.keys(body).find((name) => alike.test(name));
  return key === undefined ? null : `The field is named ${field}, not ${JSON.stringify(key.slice(0, 40))}`;
}

function checkFields(body: unknown, context: z.RefinementCtx): unknown {
  if (typeof body !== 'object' || body === null || Array.isArray(body)) return body;
  const domainKey = misnamed(body, 'sourceDomain', /domain|chain/i);
  const hashKey = misnamed(body, 'txHash', /hash|^tx|signature|digest/i);
  if (domainKey) context.addIssue(refusal(INVALID_DOMAIN, domainKey));
  else checkDomain('sourceDomain' in body ? body.sourceDomain : undefined, context);
  if (hashKey) context.addIssue(refusal(INVALID_HASH, hashKey));
  return body;
}

const relayFields = z.object(
  {
    sourceDomain,
    txHash: z.string(INVALID_HASH).meta({ description: "The burn's transaction, in its chain's own format" }),
    // Version 0.1.0 took any value here, so the field is checked only when a client sends it.
    reference: z
      .unknown()
      .optional()
      .meta({
        type: 'string',
        description: `A client's own id for the job, of at most ${MAX_REFERENCE_CHARACTERS} characters. It needs a key`,
      }),
  },
  'Request body must be a JSON object',
);

export const relayRequest = z
  .preprocess(checkFields, relayFields)
  .transform((body, context) => {
    const txHash = normalizeTxHash(body.sourceDomain, body.txHash);
    if (txHash === null) context.addIssue(refusal(INVALID_HASH, hashFault(body.sourceDomain, body.txHash)));
    return { sourceDomain: body.sourceDomain, txHash: txHash ?? z.NEVER, reference: body.reference };
  })
  .meta({ id: 'RelayRequest', example: { sourceDomain: 6, txHash: `0x${'ab'.repeat(32)}` } });

const INVALID_REFERENCE = `Invalid reference: expected a string of at most ${MAX_REFERENCE_CHARACTERS} characters`;

export const reference = z.string(INVALID_REFERENCE).superRefine((text, context) => {
  const fault = referenceFault(text);
  if (fault) context.addIssue(refusal(INVALID_REFERENCE, `The reference cannot be stored: ${fault}`));
});

export const jobQuery = z.object({ sourceDomain: sourceDomainParameter.optional() });

const jobStatus = z.enum(JOB_STATUSES).meta({ id: 'JobStatus' });
const outcome = z.enum(OUTCOMES).nullable();

export const relayReceipt = z
  .object({
    txHash: z.string(),
    status: jobStatus,
    message: z.string(),
    warning: z
      .string()
      .optional()
      .describe("Says that a `reference` was not kept for want of a key, or that a client's post has an unknown field"),
  })
  .meta({ id: 'RelayReceipt' });

export const relayJob = z
  .object({
    txHash: z.string(),
    sourceDomain: z.int(),
    status: jobStatus,
    outcome,
    error: z.string().nullable(),
    ethTxHash: z.string().nullable().describe("The destination's transaction, on whichever chain that is"),
    createdAt: time,
    attestedAt: time.nullable(),
    submittedAt: time.nullable(),
    confirmedAt: time.nullable(),
  })
  .meta({ id: 'RelayJob' });

export const waitCode = documentedCodes('WaitCode', WAIT_CODES);

export const waitingFor = z
  .object({ code: waitCode, detail: z.string().nullable(), since: time, expectedBy: time.nullable() })
  .meta({ id: 'WaitingFor' });

export const transfer = z
  .object({
    transferId: z.string().describe("An XReserveRouter's key for it: keccak256 of the packed source domain and nonce"),
    status: z.enum(TRANSFER_STATUSES).meta({ id: 'TransferStatus' }),
    outcome,
    error: z.string().nullable(),
    ethTxHash: z.string().nullable(),
    finalized: z.boolean().describe('Whether the settling block is final. Until then a reorg can undo `confirmed`'),
    waitingFor: waitingFor.nullable(),
    route: z.string(),
    destinationDomain: z.int(),
    destinationTxHash: z.string().nullable().describe('The same as `ethTxHash`'),
    sender: z.string().describe("The account that burnt: an address, or 32 bytes of hex if it is no EVM chain's"),
    recipient: z.string().describe("The burn's mintRecipient, which on a route of kind `xreserve` is the router"),
    remoteRecipient: z.string().nullable().describe("An xReserve deposit's recipient; null on other routes"),
    amount: units.describe("What was burnt, in USDC's smallest unit"),
    amountReceived: units.nullable().describe('What arrived, after all fees; null until it is confirmed'),
    remoteAttestation: z
      .object({ messageHash: z.string(), payload: z.string(), attestation: z.string(), seenAt: time })
      .nullable()
      .describe(
        "Circle's attestation of the xReserve deposit, with which the remote chain mints; null until there is one",
      ),
  })
  .meta({ id: 'Transfer' });

export const relayTransfers = z
  .object({ waitingFor: waitingFor.nullable(), transfers: z.array(transfer) })
  .meta({ id: 'RelayTransfers' });

const ownReference = z.string().nullable().describe("The client's own id for the job");

export const clientJob = z
  .object({ ...relayJob.shape, reference: ownReference, transfers: z.array(transfer) })
  .meta({ id: 'ClientJob' });

export const eventType = z.enum(JOB_EVENT_TYPES).meta({ id: 'EventType' });

export const webhookEvent = z
  .object({
    type: eventType,
    timestamp: time,
    sequence: z.int().describe("The event's number within its job"),
    data: relayJob,
    reference: ownReference,
    transfers: z.array(transfer).describe("The job's transfers as they were at this event"),
  })
  .meta({ id: 'WebhookEvent' });

export const jobCounts = z.record(jobStatus, z.int());
export const health = z.object({ status: z.literal('healthy'), jobs: jobCounts }).meta({ id: 'Health' });
export const unhealthy = z.object({ status: z.literal('unhealthy') }).meta({ id: 'Unhealthy' });
