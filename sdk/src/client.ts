import { type Client, createClient } from './generated/client/index.js';
import {
  type ClientJob,
  type ClientJobPage,
  createRelay,
  getQuote,
  type GetQuoteData,
  getRelay,
  getRelayTransfers,
  getRouteQuote,
  type GetRouteQuoteData,
  listRelays,
  type ListRelaysData,
  listRoutes,
  type Quote,
  type RelayJob,
  type RelayReceipt,
  type RelayTransfers,
  type Route,
  type RouteQuote,
} from './generated/index.js';
import { withDeadline } from './timers.js';

export interface XrelayOptions {
  /** A client's key, which is sent with every request. It spends the operator's gas, so never put it in a page. */
  apiKey?: string;
  fetch?: typeof fetch;
  headers?: Record<string, string>;
  /** The deadline of one request. Default: 15 seconds. */
  requestTimeoutMs?: number;
}

export interface RequestOptions {
  signal?: AbortSignal;
}

/** A source transaction that burns USDC. */
export interface Burn {
  sourceDomain: number;
  txHash: string;
  /** The client's own id for the job, of at most 128 characters. A post keeps it only if `apiKey` is set. */
  reference?: string;
}

/** The filters of a client's jobs, which must all hold, and the page to read. */
export type RelaysQuery = NonNullable<ListRelaysData['query']>;

export interface QuoteRequest extends Omit<GetQuoteData['query'], 'amount'> {
  /** In USDC's smallest unit. */
  amount: bigint | string;
}

export interface RouteQuoteRequest extends Omit<GetRouteQuoteData['query'], 'amount'> {
  /** In USDC's smallest unit. */
  amount: bigint | string;
}

export class ApiError extends Error {
  override readonly name = 'ApiError';
  /** Null when no answer came. */
  readonly status: number | null;
  /** From `Retry-After`. */
  readonly retryAfterMs: number | null;
  /** What to change in the request, where the service says so. */
  readonly detail: string | null;

  constructor(message: string, response?: Response, options?: ErrorOptions, detail?: string) {
    super(message, options);
    this.detail = detail ?? null;
    this.status = response?.status ?? null;
    this.retryAfterMs = parseRetryAfter(response?.headers.get('retry-after') ?? '');
  }

  /** Whether the same request may succeed later. */
  get retryable(): boolean {
    return this.status === null || this.status === 408 || this.status === 429 || this.status >= 500;
  }
}

/** The generated client leaves out `response` when the request itself failed, whatever its types say. */
interface Reply<T> {
  data: T | undefined;
  error: unknown;
  response: Response | undefined;
}

/** One xrelay service. Each method but `allRelays` makes one request, and returns its answer or throws an ApiError. */
export class Xrelay {
  /** For the generated functions in `api`, as in `api.getHealth({ client })`. */
  readonly client: Client;
  /** Whether it was given an `apiKey`. */
  readonly hasKey: boolean;
  private readonly timeoutMs: number;

  constructor(baseUrl: string, { requestTimeoutMs = 15_000, apiKey, ...config }: XrelayOptions = {}) {
    // Caught here, because later it would look like an outage and be retried.
    if (!/^(https?:\/)?\//i.test(baseUrl)) throw new TypeError(`Expected the service's http(s) URL, not "${baseUrl}"`);
    this.client = createClient({ ...config, baseUrl: new Request(baseUrl).url.replace(/\/+$/, '') });
    if (apiKey !== undefined) this.client.setConfig({ headers: { authorization: bearer(apiKey) } });
    this.hasKey = apiKey !== undefined;
    this.timeoutMs = requestTimeoutMs;
  }

  /** Quotes a deposit through the default router. */
  quote(request: QuoteRequest, options?: RequestOptions): Promise<Quote> {
    const query = { ...quoteQuery(request), remoteDomain: request.remoteDomain };
    return this.send((common) => getQuote({ ...common, query }), options);
  }

  /** Lists which burns the service delivers, where, and through what. */
  async routes(options?: RequestOptions): Promise<Route[]> {
    return (await this.send((common) => listRoutes(common), options)).items;
  }

  /** Quotes a burn on the route of this name. With `sender` and `recipient`, it also says whether the route takes them. */
  routeQuote(name: string, request: RouteQuoteRequest, options?: RequestOptions): Promise<RouteQuote> {
    const { remoteDomain, sender, recipient } = request;
    const query = { ...quoteQuery(request), remoteDomain, sender, recipient };
    return this.send((common) => getRouteQuote({ ...common, path: { name }, query }), options);
  }

  /** Asks the service to relay a burn. Safe to repeat, but another reference for the same job gets 409. */
  relay({ sourceDomain, txHash, reference }: Burn, options?: RequestOptions): Promise<RelayReceipt> {
    return this.send((common) => createRelay({ ...common, body: { sourceDomain, txHash, reference } }), options);
  }

  job(burn: Burn, options?: RequestOptions): Promise<RelayJob> {
    return this.send((common) => getRelay({ ...common, ...locate(burn) }), options);
  }

  transfers(burn: Burn, options?: RequestOptions): Promise<RelayTransfers> {
    return this.send((common) => getRelayTransfers({ ...common, ...locate(burn) }), options);
  }

  /** Gives one page of the jobs that this client has posted, newest first. Its `nextCursor` is the next page's `cursor`. */
  relays(query: RelaysQuery = {}, options?: RequestOptions): Promise<ClientJobPage> {
    return this.send((common) => listRelays({ ...common, query }), options);
  }

  /** Gives the jobs of every page in turn, and asks for a page only when the one before it is used up. */
  async *allRelays(query: RelaysQuery = {}, options?: RequestOptions): AsyncGenerator<ClientJob, void> {
    let { cursor } = query;
    do {
      const { items, nextCursor } = await this.relays({ ...query, cursor }, options);
      yield* items;
      cursor = nextCursor ?? undefined;
    } while (cursor !== undefined);
  }

  private send<T>(
    operation: (common: { client: Client; signal: AbortSignal }) => Promise<Reply<T>>,
    options: RequestOptions = {},
  ): Promise<T> {
    const late = () => new ApiError(`xrelay did not answer within ${this.timeoutMs} ms`);
    return withDeadline({ ms: this.timeoutMs, late, parent: options.signal }, async (signal) => {
      const { data, error, response } = await operation({ client: this.client, signal }).catch(brokenOff);
      if (!response) throw new ApiError('xrelay could not be reached', undefined, { cause: error });
      if (!response.ok) {
        const detail = textIn(error, 'detail');
        throw new ApiError(textIn(error, 'error') ?? `HTTP ${response.status}`, response, undefined, detail);
      }
      // As when a front end's own server answers every path with its page.
      if (typeof data !== 'object' || data === null) throw new ApiError(`${response.url} is not xrelay`, response);
      return data;
    });
  }
}

/** A key that cannot be a header is refused here, because the platform's own error would quote it. */
function bearer(apiKey: unknown): string {
  const key = typeof apiKey === 'string' ? apiKey.trim() : '';
  if (!/^[!-~]+$/.test(key)) throw new TypeError('Expected apiKey to be one key, in ASCII with no spaces');
  return `Bearer ${key}`;
}

/** Picks the fields that both quotes take, since a caller's object may hold others. */
function quoteQuery({ sourceDomain, destinationDomain, amount, speed }: RouteQuoteRequest) {
  return { sourceDomain, destinationDomain, amount: String(amount), speed };
}

const locate = ({ txHash, sourceDomain }: Burn) => ({ path: { txHash }, query: { sourceDomain } });

const brokenOff = (error: unknown): Reply<never> => ({ data: undefined, error, response: undefined });

function textIn(body: unknown, field: 'error' | 'detail'): string | undefined {
  const value = (Object(body) as Record<string, unknown>)[field];
  return typeof value === 'string' ? value : undefined;
}

/** Seconds, or a date. */
function parseRetryAfter(header: string): number | null {
  const ms = /^\d+$/.test(header) ? 1000 * Number(header) : Date.parse(header) - Date.now();
  return Number.isNaN(ms) ? null : Math.max(0, ms);
}
