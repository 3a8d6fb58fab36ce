import { z } from 'zod';
import { messageOf } from '../../application/errors.js';
import { printable } from '../../domain/text.js';
import { parseJson, type HttpClient, type HttpReply } from '../http-client.js';
import { redactor, secretsInUrl } from '../telemetry/redact.js';
import { EndpointDown, isThrottle, revertOf, RpcRefusal } from './rpc-error.js';

const envelope = z.object({
  result: z.unknown().optional(),
  error: z.object({ code: z.unknown().optional(), message: z.string(), data: z.unknown().optional() }).nullish(),
});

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

  async call<Result>(method: string, params: unknown[], schema: z.ZodType<Result>): Promise<Result> {
    try {
      const result = await this.request(method, params, schema);
      this.count('ok');
      return result;
    } catch (error) {
      if (error instanceof RpcRefusal) this.count(revertOf(error.body) ? 'ok' : 'refused');
      else this.count(error instanceof EndpointDown && error.throttled ? 'throttled' : 'unavailable');
      throw error;
    }
  }

  private async request<Result>(method: string, params: unknown[], schema: z.ZodType<Result>): Promise<Result> {
    const what = `${method} on ${this.alias}`;
    const reply = await this.post(what, { jsonrpc: '2.0', id: this.nextId++, method, params });
    if (reply.status === 429) throw new EndpointDown(`${what}: rate limited`, true);

    const body = envelope.safeParse(parseJson(reply.body)).data;
    if (body?.error) {
      const message = `${what}: ${printable(this.redact(body.error.message))}`;
      throw isThrottle(body.error) ? new EndpointDown(message, true) : new RpcRefusal(message, body.error);
    }
    if (reply.status !== 200) throw new EndpointDown(`${what}: HTTP ${reply.status}`);
    const result = schema.safeParse(body?.result);
    if (!body || !result.success) throw new EndpointDown(`${what}: malformed reply`);
    return result.data;
  }

  private async post(what: string, request: object): Promise<HttpReply> {
    const headers = { 'content-type': 'application/json' };
    try {
      return await this.http.send({ method: 'POST', url: this.url, headers, body: JSON.stringify(request) });
    } catch (error) {
      throw new EndpointDown(`${what}: ${messageOf(error)}`);
    }
  }
}
