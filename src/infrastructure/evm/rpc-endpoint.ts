import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { messageOf } from '../../application/errors.js';
import { printable } from '../../domain/text.js';
import { type HttpClient, type HttpReply, parseJson, ReplyTooLarge, retryAfterMs } from '../http-client.js';
import { rpcSpan } from '../telemetry/call-spans.js';
import { redactor, secretsInUrl } from '../telemetry/logger.js';
import { type Pacer, pacerOf, type Priority, ThrottleSigns, type Ticket } from './pacer.js';
import { RpcBatcher } from './rpc-batcher.js';
import { EndpointDown, isThrottled, namesThrottle, revertOf, type RpcCall, RpcRefusal } from './rpc-error.js';

const envelope = z.object({
  id: z.unknown().optional(),
  result: z.unknown().optional(),
  error: z.object({ code: z.unknown().optional(), message: z.string(), data: z.unknown().optional() }).nullish(),
});
type Envelope = z.infer<typeof envelope>;

/** The metrics count calls by these results. A revert counts as `ok`, because the node did its job. */
export const RPC_RESULTS = ['ok', 'refused', 'throttled', 'unavailable'] as const;
type RpcResult = (typeof RPC_RESULTS)[number];

const SEND = 'eth_sendRawTransaction';
/** These methods finish what a relay has begun, so they go before a relay's other calls. */
const FINISHING = [SEND, 'eth_getTransactionReceipt'];

export interface EndpointOptions {
  priority?: Priority;
  ratePerSecond?: number;
  count?: (result: RpcResult) => void;
}

/**
 * Speaks JSON-RPC to one node, within its rate limit. ethers' provider is not used: it caches reads, retries by itself,
 * reports a rate limit as a revert, and puts the URL and the signed bytes into its errors.
 */
export class RpcEndpoint {
  private readonly url: URL;
  private readonly redact: (text: string) => string;
  private readonly pacer: Pacer;
  private readonly priority: Priority;
  private readonly signs = new ThrottleSigns();
  private readonly batcher = new RpcBatcher(
    (calls) => this.sendBatch(calls),
    sleep,
    () => this.pacer.largestBatch,
  );
  private nextId = 1;

  constructor(
    /** Logs call the endpoint by this alias, because its URL may hold a key. */
    readonly alias: string,
    url: string,
    private readonly http: HttpClient,
    private readonly options: EndpointOptions = {},
  ) {
    this.url = new URL(url);
    this.redact = redactor([...secretsInUrl(url), this.url.username, this.url.hostname]);
    this.pacer = pacerOf(this.url.href, options.ratePerSecond);
    this.priority = options.priority ?? 'relay';
  }

  /** Gives the number of calls a second that this endpoint is allowed, as configured or learned. */
  get rate(): number {
    return this.pacer.rate;
  }

  /** Estimates how long a call would wait for its turn. */
  get delayMs(): number {
    return this.pacer.delayMs(this.priority);
  }

  call<Result>(method: string, params: unknown[], schema: z.ZodType<Result>): Promise<Result> {
    const isRevert = (error: unknown) => resultOf(error) === 'ok';
    return rpcSpan(method, this.alias, isRevert, () => this.sendOne({ method, params }, schema));
  }

  /** Gives, for each call, its unchecked result or an RpcRefusal. */
  batch(calls: RpcCall[]): Promise<unknown[]> {
    const methods = [...new Set(calls.map(({ method }) => method))].join(' ');
    return rpcSpan(
      methods,
      this.alias,
      () => false,
      () => this.batcher.run(calls),
    );
  }

  private async sendOne<Result>(call: RpcCall, schema: z.ZodType<Result>): Promise<Result> {
    const { method } = call;
    const what = `${method} on ${this.alias}`;
    const priority = this.priority === 'relay' && FINISHING.includes(method) ? 'send' : this.priority;
    const ticket = await this.pacer.take(what, 1, priority);
    try {
      const reply = await this.post(what, ticket, call, this.requestOf(call));
      const body = envelope.safeParse(parseJson(reply.body)).data;
      const error = body && this.errorIn(what, method, body);
      if (error) throw error;
      const result = schema.safeParse(body?.result);
      if (reply.status !== 200 || body?.result === undefined || !result.success)
        throw this.faultOf(what, method, reply);
      this.record(ticket, [call], [result.data]);
      return result.data;
    } catch (error) {
      this.record(ticket, [call], [error]);
      throw error;
    }
  }

  /** Gives, for each call, its result, an RpcRefusal, or an EndpointDown if that call alone was throttled. */
  private async sendBatch(calls: RpcCall[]): Promise<unknown[] | null> {
    const [first] = calls;
    if (!first) return [];
    if (calls.length === 1) return [await this.sendOne(first, z.unknown())];
    const what = `a batch of calls on ${this.alias}`;
    const requests = calls.map((call) => this.requestOf(call));
    const ticket = await this.pacer.take(what, calls.length, this.priority);
    try {
      const reply = await this.post(what, ticket, calls.find((call) => call.maxReplyBytes) ?? first, requests);
      const bodies = z.array(envelope).safeParse([parseJson(reply.body)].flat()).data ?? [];
      const byId = new Map(bodies.map((body) => [body.id, body]));
      const unmatched = bodies.find(({ id }) => !requests.some((request) => request.id === id));
      const whole = unmatched?.error ? this.errorIn(what, first.method, unmatched) : null;
      if (isThrottled(whole)) throw whole;
      if (!bodies.some(({ result, error }) => error ?? result !== undefined)) {
        const fault = this.faultOf(what, first.method, reply);
        if (isThrottled(fault) || reply.status === 200 || reply.status >= 500) throw fault;
      }
      const isRefusedWhole =
        bodies.some(({ error }) => /batch/i.test(error?.message ?? '') && !(error && namesThrottle(error))) ||
        requests.some(({ id }) => !byId.has(id));
      if (isRefusedWhole) return null;
      const results = requests.map(({ id, method }) => {
        const body = byId.get(id) ?? {};
        return this.errorIn(what, method, body) ?? body.result ?? null;
      });
      this.record(ticket, calls, results);
      return results;
    } catch (error) {
      const outcomes = calls.map(() => error);
      this.record(ticket, calls, outcomes);
      throw error;
    }
  }

  /** Counts what became of each call, and lets the pacer learn from those that were throttled. */
  private record(ticket: Ticket, calls: RpcCall[], outcomes: unknown[]): void {
    let throttled = 0;
    for (const [index, { method }] of calls.entries()) {
      const result = resultOf(outcomes[index]);
      this.options.count?.(result);
      if (result === 'ok') this.signs.answered(method);
      if (result === 'throttled' && !this.signs.isOwnLimit(method)) throttled += 1;
    }
    if (throttled > 0) this.pacer.refused(ticket, throttled);
  }

  private requestOf({ method, params }: RpcCall) {
    return { jsonrpc: '2.0', id: this.nextId++, method, params };
  }

  private errorIn(what: string, method: string, { error }: Envelope): RpcRefusal | EndpointDown | null {
    if (!error) return null;
    // A node may quote the signed transaction, which anyone who read it could broadcast.
    const words = printable(this.redact(error.message).replace(/(0x)?[0-9a-f]{100,}/gi, '[bytes]'));
    const isLimit = namesThrottle(error) || (!revertOf(error) && this.signs.behavesLikeLimit(method, words));
    return isLimit ? new EndpointDown(`${what}: ${words}`, true) : new RpcRefusal(what, words, error);
  }

  /** Classifies a reply that holds no JSON-RPC answer, as a rate limit, a refusal or an outage. */
  private faultOf(what: string, method: string, { status, body }: HttpReply): RpcRefusal | EndpointDown {
    const words = status === 200 ? 'malformed reply' : `HTTP ${status}`;
    if (namesThrottle({ message: body.slice(0, 1000) }) || this.signs.behavesLikeLimit(method, words)) {
      return new EndpointDown(`${what}: rate limited (${words})`, true);
    }
    // A gateway that answers a broadcast with an HTTP 4xx has refused that transaction, and is not down.
    const refusesTransaction = method === SEND && status >= 400 && status < 500 && status !== 408;
    return refusesTransaction ? new RpcRefusal(what, words, { message: words }) : new EndpointDown(`${what}: ${words}`);
  }

  private async post(what: string, ticket: Ticket, call: RpcCall, request: object): Promise<HttpReply> {
    const { method, maxReplyBytes } = call;
    const headers = { 'content-type': 'application/json' };
    const refusal = (words: string) => new RpcRefusal(what, words, { message: words });
    const reply = await this.http
      .send({ method: 'POST', url: this.url, headers, body: JSON.stringify(request), maxReplyBytes })
      .catch((error: unknown) => {
        if (error instanceof ReplyTooLarge) throw refusal('reply too large');
        // Some gateways shed load by dropping the connection.
        const words = messageOf(error);
        const isLimit = /ECONNRESET|SOCKET/.test(words) && this.signs.behavesLikeLimit(method, words);
        throw new EndpointDown(`${what}: ${words}`, isLimit);
      })
      .finally(() => this.pacer.ended(ticket));
    if (reply.status === 413) throw refusal('HTTP 413, request too large');
    if (reply.status !== 429) return reply;
    this.pacer.pause(retryAfterMs(reply) ?? 0);
    throw new EndpointDown(`${what}: rate limited`, true);
  }
}

function resultOf(outcome: unknown): RpcResult {
  if (outcome instanceof RpcRefusal) return revertOf(outcome.body) ? 'ok' : 'refused';
  if (isThrottled(outcome)) return 'throttled';
  return outcome instanceof Error ? 'unavailable' : 'ok';
}
