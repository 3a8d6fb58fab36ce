import { z } from 'zod';
import { messageOf } from '../../application/errors.js';
import { printable } from '../../domain/text.js';
import { parseJson, ReplyTooLarge, type HttpClient, type HttpReply } from '../http-client.js';
import { redactor, secretsInUrl } from '../telemetry/redact.js';
import { RpcBatcher } from './rpc-batcher.js';
import { EndpointDown, isThrottle, revertOf, RpcRefusal, type RpcCall } from './rpc-error.js';

const envelope = z.object({
  id: z.unknown().optional(),
  result: z.unknown().optional(),
  error: z.object({ code: z.unknown().optional(), message: z.string(), data: z.unknown().optional() }).nullish(),
});
type Envelope = z.infer<typeof envelope>;

/** A revert is `ok`: the node did its job. */
export const RPC_RESULTS = ['ok', 'refused', 'throttled', 'unavailable'] as const;
export type RpcResult = (typeof RPC_RESULTS)[number];

/**
 * JSON-RPC to one node. ethers' provider is not used: it caches reads, retries by itself,
 * reports a rate limit as a revert, and puts the URL and the signed bytes into its errors.
 */
export class RpcEndpoint {
  private readonly url: URL;
  private readonly redact: (text: string) => string;
  private readonly batcher = new RpcBatcher((calls) => this.sendBatch(calls));
  private nextId = 1;

  constructor(
    /** What logs call it, in place of its URL. */
    readonly alias: string,
    url: string,
    private readonly http: HttpClient,
    private readonly count: (result: RpcResult) => void,
  ) {
    this.url = new URL(url);
    this.redact = redactor([...secretsInUrl(url), this.url.username, this.url.hostname]);
  }

  call<Result>(method: string, params: unknown[], schema: z.ZodType<Result>): Promise<Result> {
    return this.sendOne({ method, params }, schema);
  }

  /** For each call, its unchecked result or an RpcRefusal. */
  batch(calls: RpcCall[]): Promise<unknown[]> {
    return this.batcher.run(calls);
  }

  private async sendOne<Result>(call: RpcCall, schema: z.ZodType<Result>): Promise<Result> {
    const what = `${call.method} on ${this.alias}`;
    try {
      const reply = await this.post(what, this.requestOf(call), call.maxReplyBytes);
      const body = envelope.safeParse(parseJson(reply.body)).data;
      const refusal = body && this.refusalIn(what, body);
      if (refusal) throw refusal;
      if (reply.status !== 200) throw new EndpointDown(`${what}: HTTP ${reply.status}`);
      const result = schema.safeParse(body?.result);
      if (!body || !result.success) throw new EndpointDown(`${what}: malformed reply`);
      this.count('ok');
      return result.data;
    } catch (error) {
      this.count(resultOf(error));
      throw error;
    }
  }

  private async sendBatch(calls: RpcCall[]): Promise<unknown[] | null> {
    const [first] = calls;
    if (first && calls.length === 1) return [await this.sendOne(first, z.unknown())];
    const what = `a batch of calls on ${this.alias}`;
    const requests = calls.map((call) => this.requestOf(call));
    try {
      const reply = await this.post(what, requests, calls.find((call) => call.maxReplyBytes)?.maxReplyBytes);
      const bodies = z.array(envelope).safeParse([parseJson(reply.body)].flat()).data ?? [];
      const byId = new Map(bodies.map((body) => [body.id, this.refusalIn(what, body) ?? body.result ?? null]));
      if (bodies.length === 0 && (reply.status === 200 || reply.status >= 500)) {
        throw new EndpointDown(`${what}: ${reply.status === 200 ? 'malformed reply' : `HTTP ${reply.status}`}`);
      }
      const results = requests.map(({ id }) => byId.get(id));
      const isRefusedWhole =
        bodies.some(({ error }) => /batch/i.test(error?.message ?? '')) || results.includes(undefined);
      if (isRefusedWhole) return null;
      for (const result of results) this.count(result instanceof RpcRefusal ? resultOf(result) : 'ok');
      return results;
    } catch (error) {
      this.count(resultOf(error));
      throw error;
    }
  }

  private requestOf({ method, params }: RpcCall) {
    return { jsonrpc: '2.0', id: this.nextId++, method, params };
  }

  /** Throws if it is a rate limit. */
  private refusalIn(what: string, { error }: Envelope): RpcRefusal | null {
    if (!error) return null;
    const message = `${what}: ${printable(this.redact(error.message))}`;
    if (isThrottle(error)) throw new EndpointDown(message, true);
    return new RpcRefusal(message, error);
  }

  private async post(what: string, request: object, maxReplyBytes?: number): Promise<HttpReply> {
    const headers = { 'content-type': 'application/json' };
    const tooLarge = () => new RpcRefusal(`${what}: too large`, { message: 'too large' });
    const reply = await this.http
      .send({ method: 'POST', url: this.url, headers, body: JSON.stringify(request), maxReplyBytes })
      .catch((error: unknown) => {
        throw error instanceof ReplyTooLarge ? tooLarge() : new EndpointDown(`${what}: ${messageOf(error)}`);
      });
    if (reply.status === 429) throw new EndpointDown(`${what}: rate limited`, true);
    if (reply.status === 413) throw tooLarge();
    return reply;
  }
}

function resultOf(error: unknown): RpcResult {
  if (error instanceof RpcRefusal) return revertOf(error.body) ? 'ok' : 'refused';
  return error instanceof EndpointDown && error.throttled ? 'throttled' : 'unavailable';
}
