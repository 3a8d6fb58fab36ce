import { z } from 'zod';
import type { IrisFailure } from '../../application/cctp/ports.js';
import { messageOf } from '../../application/errors.js';
import { isHex, toHex } from '../../domain/hex.js';
import { HttpClient, type HttpReply, retryAfterMs } from '../http-client.js';
import { httpSpan } from '../telemetry/call-spans.js';

/** A reply of this size has room for about a thousand burns in one transaction. */
const MAX_REPLY_BYTES = 4 * 1024 * 1024;
/** A wrong Retry-After header must not silence the poller for days. */
const MAX_RETRY_AFTER_MS = 3_600_000;

/** Makes single requests to one of Circle's APIs, and turns every fault into an answer. */
export class CircleClient {
  private readonly http: HttpClient;

  constructor(
    private readonly baseUrl: string,
    timeoutMs: number,
  ) {
    this.http = new HttpClient({ timeoutMs, maxReplyBytes: MAX_REPLY_BYTES });
  }

  async ask<Answer>(
    method: 'GET' | 'POST',
    path: string,
    read: (reply: HttpReply) => Answer,
    query: Record<string, string> = {},
  ): Promise<Answer | IrisFailure> {
    const url = new URL(this.baseUrl);
    url.pathname = url.pathname.replace(/\/+$/, '') + path;
    for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
    try {
      const send = () => this.http.send({ method, url, headers: { accept: 'application/json' } });
      return read(await httpSpan(method, path.replace(/\/(0x[0-9a-f]+|\d+)(?=\/|$)/g, '/{id}'), send));
    } catch (error) {
      return noAnswer(messageOf(error));
    }
  }

  close(): Promise<void> {
    return this.http.close();
  }
}

export const someBytes = z
  .string()
  .refine((text) => text.length > 2 && isHex(text))
  .transform(toHex);

export const noAnswer = (detail: string): IrisFailure => ({ kind: 'error', status: null, detail });
export const isSuccess = ({ status }: HttpReply): boolean => status >= 200 && status < 300;
export const isHtml = ({ body }: HttpReply): boolean => body.trimStart().startsWith('<');

export function failureOf(reply: HttpReply): IrisFailure {
  if (reply.status !== 429) return { kind: 'error', status: reply.status, detail: `HTTP ${reply.status}` };
  const asked = retryAfterMs(reply);
  const bounded = asked === null ? null : Math.min(Math.max(asked, 1000), MAX_RETRY_AFTER_MS);
  return { kind: 'rate_limited', retryAfterMs: bounded };
}
