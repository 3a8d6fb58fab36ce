import { z } from 'zod';
import type { IrisFailure, IrisMessages } from '../../application/cctp/iris.js';
import { RATE_PER_BASIS_POINT, SPEEDS, type FeeRates } from '../../domain/cctp/quote.js';
import { isHex, toHex } from '../../domain/hex.js';
import { printable } from '../../domain/text.js';
import { parseJson, retryAfterMs, type HttpReply } from '../http-client.js';

/** A wrong header must not silence the poller for days. */
const MAX_RETRY_AFTER_MS = 3_600_000;

const bytes = z
  .string()
  .refine((text) => text.length > 2 && isHex(text))
  .transform(toHex);
const completeEntry = z.object({ status: z.literal('complete'), message: bytes, attestation: bytes });
const delayedEntry = z.object({ delayReason: z.string().transform((reason) => printable(reason, 100)) });
const messagesBody = z.object({ messages: z.array(z.unknown()).nullish() });

const decimal = z.union([
  z.number(),
  z
    .string()
    .regex(/^\d+(\.\d+)?$/)
    .transform(Number),
]);
const feesBody = z
  .array(z.object({ finalityThreshold: decimal, minimumFee: decimal.pipe(z.number().min(0).max(10_000)) }))
  .min(1);

export function readMessages(reply: HttpReply): IrisMessages | IrisFailure {
  // A page of HTML comes from a proxy or a wrong URL, and must not time a job out.
  if (reply.status === 404 && !isHtml(reply)) return { kind: 'not_found' };
  if (!isSuccess(reply)) return failureOf(reply);
  const body = messagesBody.safeParse(parseJson(reply.body));
  if (!body.success) return { kind: 'error', status: null, detail: 'the reply is not a JSON list of messages' };
  if (!body.data.messages?.length) return { kind: 'not_found' };

  const found: IrisMessages = { kind: 'found', complete: [], pending: [] };
  for (const entry of body.data.messages) {
    const complete = completeEntry.safeParse(entry).data;
    // Whatever is not plainly complete is pending: Iris adds statuses and fields without notice.
    if (complete) found.complete.push({ message: complete.message, attestation: complete.attestation });
    else found.pending.push({ delayReason: delayedEntry.safeParse(entry).data?.delayReason ?? null });
  }
  return found;
}

export function readFees(reply: HttpReply): { kind: 'fees'; rates: FeeRates } | IrisFailure {
  if (!isSuccess(reply)) return failureOf(reply);
  const fees = feesBody.safeParse(parseJson(reply.body)).data;
  if (!fees) return { kind: 'error', status: null, detail: 'the reply is not a JSON list of fees' };
  const rateAt = (threshold: number) => {
    const fee = fees.find(({ finalityThreshold }) => finalityThreshold === threshold);
    return fee ? Math.round(fee.minimumFee * RATE_PER_BASIS_POINT) : null;
  };
  return { kind: 'fees', rates: { fast: rateAt(SPEEDS.fast), standard: rateAt(SPEEDS.standard) } };
}

export function readReattestation(reply: HttpReply): { kind: 'accepted' | 'refused' } | IrisFailure {
  if (isHtml(reply) && reply.status !== 429) return failureOf(reply);
  if (isSuccess(reply)) return { kind: 'accepted' };
  return reply.status === 400 || reply.status === 404 ? { kind: 'refused' } : failureOf(reply);
}

const isSuccess = ({ status }: HttpReply): boolean => status >= 200 && status < 300;
const isHtml = ({ body }: HttpReply): boolean => body.trimStart().startsWith('<');

function failureOf(reply: HttpReply): IrisFailure {
  if (reply.status !== 429) return { kind: 'error', status: reply.status, detail: `HTTP ${reply.status}` };
  const asked = retryAfterMs(reply);
  return {
    kind: 'rate_limited',
    retryAfterMs: asked === null ? null : Math.min(Math.max(asked, 1000), MAX_RETRY_AFTER_MS),
  };
}
