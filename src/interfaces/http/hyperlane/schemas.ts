import { z } from 'zod';
import { HISTORY_STATUSES } from '../../../application/hyperlane/index-reader.js';
import { reorgFields } from '../chain/reorg-fields.js';
import { hexParameter, time, units } from '../schemas.js';

export const messageId = hexParameter('id', 32);

export const transaction = z
  .object({
    mailbox: z.string(),
    txHash: z.string(),
    txSender: z.string(),
    txRecipient: z.string().nullable().describe('Null for a contract creation'),
    blockNumber: z.int(),
    blockHash: z.string(),
    occurredAt: time.describe("The block's time"),
  })
  .meta({ id: 'HyperlaneTransaction' });

const domain = z
  .object({
    domain: z.int().describe('Unsigned'),
    chainId: z.int().nullable().describe('Null, like the name, for a domain that was never configured'),
    name: z.string().nullable(),
  })
  .meta({ id: 'HyperlaneDomain' });

export const state = z
  .object({
    status: z.enum(['dispatched', 'delivered']),
    nonce: z.int().describe('Unsigned'),
    origin: domain,
    destination: domain,
    sender: z.string().describe('20 bytes if it fits in them, otherwise 32'),
    recipient: z.string(),
    body: z.string(),
    dispatch: transaction,
    delivery: transaction.nullable(),
    payments: z.object({ count: z.int(), totalPayment: units, totalGasAmount: units }),
  })
  .meta({ id: 'HyperlaneMessageState' });

const entry = z
  .object({
    status: z.enum(HISTORY_STATUSES),
    chainId: z.int(),
    blockNumber: z.int(),
    blockHash: z.string(),
    txHash: z.string(),
    logIndex: z.int(),
    occurredAt: time,
    indexedAt: time,
    orphaned: z.boolean().describe('Whether a reorg took it back'),
    orphanedAt: time.nullable(),
    reorgId: units.nullable(),
  })
  .meta({ id: 'HyperlaneHistoryEntry' });

const reorg = z
  .object({
    ...reorgFields,
    depth: z.int(),
    before: state.nullable(),
    after: state.nullable(),
  })
  .meta({ id: 'HyperlaneMessageReorg' });

export const message = z
  .object({
    id: z.string(),
    state: state.nullable().describe('Null if its dispatch was orphaned, or has not been indexed'),
    history: z.array(entry).describe('In order of block time'),
    reorgs: z.array(reorg).describe('Oldest first'),
  })
  .meta({ id: 'HyperlaneMessage' });
