import { z } from 'zod';
import { normalizeTxHash, SOURCE_DOMAINS } from '../../../domain/cctp/domains.js';
import { JOB_STATUSES } from '../../../domain/cctp/job.js';
import { OUTCOMES } from '../../../domain/cctp/outcome.js';
import { TRANSFER_STATUSES } from '../../../domain/cctp/transfer.js';
import { WAIT_CODES } from '../../../domain/cctp/wait-codes.js';
import { documentedCodes, integerParameter, time } from '../schemas.js';

const INVALID_DOMAIN = 'Invalid sourceDomain';
const INVALID_HASH = 'Invalid txHash format';

const sourceDomain = z
  .int(INVALID_DOMAIN)
  .refine((domain) => SOURCE_DOMAINS.has(domain), INVALID_DOMAIN)
  .meta({
    description: 'The CCTP domain of the chain that burnt the USDC',
    example: 6,
    minimum: 1,
    maximum: 2 ** 32 - 1,
  });

export const sourceDomainParameter = integerParameter(sourceDomain);

export const relayRequest = z
  .object(
    {
      sourceDomain,
      txHash: z.string(INVALID_HASH).meta({ description: "The burn's transaction, in its chain's own format" }),
    },
    'Request body must be a JSON object',
  )
  .transform((body, context) => {
    const txHash = normalizeTxHash(body.sourceDomain, body.txHash);
    if (txHash === null) context.addIssue(INVALID_HASH);
    return { sourceDomain: body.sourceDomain, txHash: txHash ?? z.NEVER };
  })
  .meta({ id: 'RelayRequest' });

export const jobQuery = z.object({ sourceDomain: sourceDomainParameter.optional() });

const jobStatus = z.enum(JOB_STATUSES).meta({ id: 'JobStatus' });
// In OpenAPI 3.0 `nullable` does not widen an enum, so null must be listed too.
const outcome = z
  .enum(OUTCOMES)
  .nullable()
  .meta({ enum: [...OUTCOMES, null] });

export const relayReceipt = z
  .object({ txHash: z.string(), status: jobStatus, message: z.string() })
  .meta({ id: 'RelayReceipt' });

export const relayJob = z
  .object({
    txHash: z.string(),
    sourceDomain: z.int(),
    status: jobStatus,
    outcome,
    error: z.string().nullable(),
    ethTxHash: z.string().nullable(),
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
    transferId: z.string().describe("The router's key for it: keccak256 of the packed source domain and nonce"),
    status: z.enum(TRANSFER_STATUSES).meta({ id: 'TransferStatus' }),
    outcome,
    error: z.string().nullable(),
    ethTxHash: z.string().nullable(),
    finalized: z.boolean().describe('Whether the settling block is final. Until then a reorg can undo `confirmed`'),
    waitingFor: waitingFor.nullable(),
  })
  .meta({ id: 'Transfer' });

export const relayTransfers = z
  .object({ waitingFor: waitingFor.nullable(), transfers: z.array(transfer) })
  .meta({ id: 'RelayTransfers' });

export const jobCounts = z.record(jobStatus, z.int());
export const health = z.object({ status: z.literal('healthy'), jobs: jobCounts }).meta({ id: 'Health' });
export const unhealthy = z.object({ status: z.literal('unhealthy') }).meta({ id: 'Unhealthy' });
