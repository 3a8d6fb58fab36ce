import { z } from 'zod';
import { MESSAGE_ACTIONS } from '../../../application/interop/operate-messages.js';
import { ATTEMPT_RESULTS } from '../../../application/interop/ports.js';
import { INTEROP_WAITS, MESSAGE_STATUSES } from '../../../domain/interop/message.js';
import { NOTICE_TYPES } from '../../../domain/interop/notices.js';
import { REFUND_STATUSES } from '../../../domain/interop/refund.js';
import { documentedCodes, hexParameter, integerParameter, paging, strictQuery, time, units } from '../schemas.js';

const status = documentedCodes('InteropStatus', MESSAGE_STATUSES);
const waitCode = documentedCodes('InteropWaitCode', INTEROP_WAITS);

const oneOf = <Word extends string>(name: string, words: readonly Word[]) =>
  z.enum(words as [Word, ...Word[]], `Invalid ${name}: expected one of ${words.join(', ')}`).optional();
const chain = (name: string) => integerParameter(z.int(`Invalid ${name}: expected a chain id`)).optional();

export const messageHash = hexParameter('hash', 32);

export const messageQuery = strictQuery({
  status: oneOf('status', status.options),
  waitingFor: oneOf('waitingFor', waitCode.options),
  refund: oneOf('refund', REFUND_STATUSES),
  source: chain('source'),
  destination: chain('destination'),
  sender: hexParameter('sender', 20).optional(),
  target: hexParameter('target', 20).optional(),
  root: hexParameter('root', 32).optional(),
  txHash: hexParameter('txHash', 32).optional().describe('The transaction that last sent it'),
  ...paging,
});

const waiting = z
  .object({ code: waitCode, detail: z.string().nullable(), since: time })
  .meta({ id: 'InteropWaitingFor' });

const emission = z
  .object({
    txHash: z.string(),
    txOrigin: z.string(),
    blockNumber: z.int(),
    blockHash: z.string(),
    logIndex: z.int(),
    at: time,
  })
  .meta({ id: 'InteropEmission' });

const relay = z
  .object({
    by: z.enum(['us', 'other']),
    txHash: z.string().nullable().describe('Null, like the relayer and the cost, until its block is indexed'),
    relayer: z.string().nullable(),
    costWei: units.nullable().describe("The gas of the whole transaction, without a rollup's L1 and operator fees"),
    at: time,
  })
  .meta({ id: 'InteropRelay' });

const refund = z
  .object({
    status: z.enum(REFUND_STATUSES),
    chainId: z.int().describe("The provider's chain"),
    provider: z.string(),
    relayer: z.string(),
    amountWei: units,
    txHash: z.string().nullable(),
    error: z.string().nullable(),
    waitingFor: waiting.nullable(),
  })
  .meta({ id: 'InteropRefund' });

const summary = {
  messageHash: z.string(),
  status,
  error: z.string().nullable(),
  waitingFor: waiting.nullable(),
  source: z.int(),
  destination: units.describe('A decimal string, as a message can name any number'),
  nonce: units,
  sender: z.string(),
  target: z.string(),
  sentAt: time,
  sourceTxHash: z.string().describe('Of its latest emission'),
  parentMessageHash: z.string().nullable(),
  rootMessageHash: z.string(),
  depth: z.int(),
  relay: relay.nullable(),
  refund: refund.nullable().describe('Null unless we relayed it through a gas tank'),
};

export const message = z.object(summary).meta({ id: 'InteropMessage' });

export const indexedRelay = z
  .object({
    messageHash: z.string(),
    source: units.nullable().describe('Null, like the nonce, if version 0.1.0 indexed the relay and nothing the send'),
    destination: z.int(),
    nonce: units.nullable(),
    blockNumber: z.int().describe('On the destination'),
    relay,
    refund: summary.refund,
    message: message.nullable().describe('Null while its send is not indexed'),
  })
  .meta({ id: 'InteropIndexedRelay' });

export const indexedRelays = z.object({ items: z.array(indexedRelay) }).meta({ id: 'InteropIndexedRelays' });

const eventType = z.enum(NOTICE_TYPES).meta({ id: 'InteropEventType' });

export const webhookEvent = z
  .object({
    type: eventType,
    timestamp: time,
    sequence: z.int().describe("It grows with each of a message's events, and has gaps"),
    data: message,
  })
  .meta({ id: 'InteropWebhookEvent' });

export const failedDelivery = z
  .object({
    id: z.string(),
    messageHash: z.string(),
    sequence: z.int(),
    type: eventType,
    timestamp: time.describe("The event's time"),
    problem: z.string().describe('Why the last try failed'),
    nextTryAt: time.nullable().describe('Null once the delivery has been given up'),
  })
  .meta({ id: 'InteropFailedDelivery' });

const recovery = z
  .object({
    messengerVersion: z.string().nullable().describe("Of the source's messenger. Null if it cannot be read"),
    canResend: z.boolean().nullable().describe('Whether that messenger has `resendMessage`. Null if that is unknown'),
    advice: z.string().describe('What can be done. It is for people'),
  })
  .meta({ id: 'InteropRecovery' });

const attempt = z
  .object({
    kind: z.enum(['relay', 'claim']),
    number: z.int(),
    at: time,
    result: z.enum(ATTEMPT_RESULTS),
    txHash: z.string().nullable().describe('Null if it was only simulated'),
    relayer: z.string().nullable(),
    error: z.string().nullable(),
  })
  .meta({ id: 'InteropAttempt' });

export const messageDetail = z
  .object({
    ...summary,
    sendIndexed: z
      .boolean()
      .describe(
        'If false, only the relay is known: `sender`, `target`, `data`, `sourceTxHash` and `rootMessageHash` are empty, ' +
          "and `sentAt` is the relay's time. If version 0.1.0 indexed the relay, `source` and `nonce` are 0 too",
      ),
    data: z.string().describe('What the target is called with'),
    emissions: z.array(emission).describe('The send and each resend that is on the chain'),
    authorizations: z.array(z.object({ chainId: z.int(), provider: z.string() })),
    attempts: z.array(attempt),
    allowedActions: z.array(z.enum(MESSAGE_ACTIONS)).describe('For an operator'),
    recovery: recovery.nullable().describe('Null unless it is `failed` or `expired`'),
  })
  .meta({ id: 'InteropMessageDetail' });

export const gasTank = z
  .object({
    chainId: z.int(),
    gasTank: z.string(),
    provider: z.string(),
    blockNumber: z.int().describe('Where the contract was read'),
    balanceWei: units,
    pendingWithdrawalWei: units,
    unclaimedWei: units,
    unclaimedReceipts: z.int(),
    inFlightWei: units,
    spendableWei: units.describe('The balance less the three above, and the cost of claiming those receipts'),
    indexed: z
      .object({ depositedWei: units, claimedWei: units, withdrawnWei: units, authorizations: z.int() })
      .describe("Totals of the events since the chain's startBlock"),
  })
  .meta({ id: 'GasTankAccount' });

export const gasTanks = z.object({ items: z.array(gasTank) }).meta({ id: 'GasTankAccounts' });

export const overview = z
  .object({
    relays: z.int().describe('Open messages, but for those that nobody pays for'),
    refunds: z.int(),
    waits: z.array(z.object({ code: waitCode, messages: z.int(), oldestSince: time })),
  })
  .meta({ id: 'InteropOverview' });
