import { computeAddress } from 'ethers';
import { z } from 'zod';
import type { DomainPair, Iris, IrisFailure, IrisMessages } from '../../application/cctp/ports.js';
import { type Speed, speedAt, SPEEDS } from '../../domain/cctp/domains.js';
import type { ForwardState } from '../../domain/cctp/hook-data.js';
import type { BurnTx } from '../../domain/cctp/job.js';
import { type FeeRates, RATE_PER_BASIS_POINT } from '../../domain/cctp/quote.js';
import { type Address, addressToWord, type Hex, toHex } from '../../domain/hex.js';
import { printable } from '../../domain/text.js';
import { type HttpReply, parseJson } from '../http-client.js';
import { CircleClient, failureOf, isHtml, isSuccess, noAnswer, someBytes } from './circle-client.js';

export class HttpIris extends CircleClient implements Iris {
  messages({ sourceDomain, txHash }: BurnTx) {
    return this.ask('GET', `/v2/messages/${sourceDomain}`, readMessages, { transactionHash: txHash });
  }

  fees({ sourceDomain, destinationDomain }: DomainPair) {
    return this.ask('GET', `/v2/burn/USDC/fees/${sourceDomain}/${destinationDomain}`, readFees);
  }

  fastAllowance() {
    return this.ask('GET', '/v2/fastBurn/USDC/allowance', readAllowance);
  }

  attesters() {
    return this.ask('GET', '/v2/publicKeys', readAttesters);
  }

  reattest(nonce: Hex) {
    return this.ask('POST', `/v2/reattest/${nonce}`, readReattestation);
  }
}

/** Iris may add states. An unknown one counts as pending, which costs at most the grace period. */
const forwardState = z
  .string()
  .min(1)
  .transform((state): ForwardState =>
    /^failed$/i.test(state) ? 'failed' : /^(confirmed|complete)$/i.test(state) ? 'sent' : 'pending',
  )
  .optional()
  .catch(undefined);
const completeEntry = z.object({
  status: z.literal('complete'),
  message: someBytes,
  attestation: someBytes,
  forwardState,
});
const delayedEntry = z.object({ delayReason: z.string().transform((reason) => printable(reason, 100)) });
const messagesBody = z.object({ messages: z.array(z.unknown()).nullish() });

const decimalText = z.string().regex(/^\d+(\.\d+)?$/);
const decimal = z.union([z.number(), decimalText.transform(Number)]);
const decodedEntry = z.object({ decodedMessage: z.object({ minFinalityThreshold: decimal }) });
const party = z
  .string()
  .regex(/^0x(?:[0-9a-f]{40}|[0-9a-f]{64})$/i)
  .transform((hex) => addressToWord(toHex(hex)));
const partiesEntry = z.object({
  decodedMessage: z.object({ decodedMessageBody: z.object({ messageSender: party, mintRecipient: party }) }),
});
const feeEntry = z.object({ finalityThreshold: decimal, minimumFee: decimal.pipe(z.number().min(0).max(10_000)) });
const feesBody = z.array(feeEntry).min(1);

const allowanceBody = z.object({ allowance: decimal.pipe(z.number().min(-1e15).max(1e15)) });
const keysBody = z.object({ publicKeys: z.array(z.object({ publicKey: z.string(), cctpVersion: decimal })) });

export function readMessages(reply: HttpReply): IrisMessages | IrisFailure {
  // A 404 in HTML comes from a proxy or a wrong URL, so it must not count as Iris not knowing the burn.
  if (reply.status === 404 && !isHtml(reply)) return { kind: 'not_found' };
  if (!isSuccess(reply)) return failureOf(reply);
  const body = messagesBody.safeParse(parseJson(reply.body));
  if (!body.success) return noAnswer('the reply is not a JSON list of messages');
  if (!body.data.messages?.length) return { kind: 'not_found' };

  const found: IrisMessages = { kind: 'found', complete: [], pending: [] };
  for (const entry of body.data.messages) {
    const complete = completeEntry.safeParse(entry).data;
    // A message that is not plainly complete counts as pending, as Iris adds statuses and fields without notice.
    if (complete)
      found.complete.push({
        message: complete.message,
        attestation: complete.attestation,
        forwardState: complete.forwardState,
      });
    else found.pending.push(readPending(entry));
  }
  return found;
}

/** A fast burn that Circle delays is attested at standard speed. */
function readPending(entry: unknown): { delayReason: string | null; speed?: Speed; parties?: Hex[] } {
  const delayReason = delayedEntry.safeParse(entry).data?.delayReason ?? null;
  const threshold = decodedEntry.safeParse(entry).data?.decodedMessage.minFinalityThreshold;
  const speed = delayReason ? 'standard' : threshold === undefined ? undefined : speedAt(threshold);
  const burn = partiesEntry.safeParse(entry).data?.decodedMessage.decodedMessageBody;
  return { delayReason, speed, parties: burn && [burn.messageSender, burn.mintRecipient] };
}

export function readFees(reply: HttpReply): { kind: 'fees'; rates: FeeRates } | IrisFailure {
  if (!isSuccess(reply)) return failureOf(reply);
  const fees = feesBody.safeParse(parseJson(reply.body)).data;
  if (!fees) return noAnswer('the reply is not a JSON list of fees');
  const rateAt = (threshold: number) => {
    const fee = fees.find(({ finalityThreshold }) => finalityThreshold === threshold);
    return fee ? Math.round(fee.minimumFee * RATE_PER_BASIS_POINT) : null;
  };
  return { kind: 'fees', rates: { fast: rateAt(SPEEDS.fast), standard: rateAt(SPEEDS.standard) } };
}

/** Reads the fast-transfer allowance, which Iris gives in USDC with decimals, and converts it to base units. */
function readAllowance(reply: HttpReply): { kind: 'allowance'; allowance: bigint } | IrisFailure {
  if (!isSuccess(reply)) return failureOf(reply);
  const body = allowanceBody.safeParse(parseJson(reply.body)).data;
  if (!body) return noAnswer('the reply is not a JSON allowance');
  return { kind: 'allowance', allowance: BigInt(Math.round(body.allowance * 1e6)) };
}

function readAttesters(reply: HttpReply): { kind: 'attesters'; addresses: Address[] } | IrisFailure {
  if (!isSuccess(reply)) return failureOf(reply);
  try {
    const keys = keysBody.parse(parseJson(reply.body)).publicKeys.filter(({ cctpVersion }) => cctpVersion === 2);
    const addresses = keys.map(({ publicKey }) => toHex(computeAddress(`0x${publicKey.replace(/^0x/, '')}`)));
    return { kind: 'attesters', addresses };
  } catch {
    return noAnswer('the reply is not a JSON list of public keys');
  }
}

export function readReattestation(reply: HttpReply): { kind: 'accepted' | 'refused' } | IrisFailure {
  if (isHtml(reply) && reply.status !== 429) return failureOf(reply);
  if (isSuccess(reply)) return { kind: 'accepted' };
  return reply.status === 400 || reply.status === 404 ? { kind: 'refused' } : failureOf(reply);
}
