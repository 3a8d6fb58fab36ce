import { type Client, createClient } from './generated/client/index.js';
import { createRelay, getQuote, getRelay, getRelayTransfers } from './generated/index.js';
import type { GetQuoteData, Quote, RelayJob, RelayReceipt, RelayTransfers } from './generated/index.js';
import { withDeadline } from './timers.js';

export interface XrelayOptions {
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
}

export interface QuoteRequest extends Omit<GetQuoteData['query'], 'amount'> {
  /** In USDC's smallest unit. */
  amount: bigint | string;
}

export class ApiError extends Error {
  override readonly name = 'ApiError';
  /** Null when no answer came. */
  readonly status: number | null;
  /** From `Retry-After`. */
  readonly retryAfterMs: number | null;

  constructor(message: string, response?: Response, options?: ErrorOptions) {
    super(message, options);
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

/** One xrelay service. Each method makes one request, and returns its body or throws an ApiError. */
export class Xrelay {
  /** For the generated functions in `api`, as in `api.getHealth({ client })`. */
  readonly client: Client;
  private readonly timeoutMs: number;

  constructor(baseUrl: string, { requestTimeoutMs = 15_000, ...config }: XrelayOptions = {}) {
    // Caught here, because later it would look like an outage and be retried.
    if (!/^(https?:\/)?\//i.test(baseUrl)) throw new TypeError(`Expected the service's http(s) URL, not "${baseUrl}"`);
    this.client = createClient({ ...config, baseUrl: new Request(baseUrl).url.replace(/\/+$/, '') });
    this.timeoutMs = requestTimeoutMs;
  }

  quote({ sourceDomain, remoteDomain, amount, speed }: QuoteRequest, options?: RequestOptions): Promise<Quote> {
    const query = { sourceDomain, remoteDomain, amount: String(amount), speed };
    return this.send((common) => getQuote({ ...common, query }), options);
  }

  /** Asks the service to relay a burn. Safe to repeat. */
  relay({ sourceDomain, txHash }: Burn, options?: RequestOptions): Promise<RelayReceipt> {
    return this.send((common) => createRelay({ ...common, body: { sourceDomain, txHash } }), options);
  }

  job(burn: Burn, options?: RequestOptions): Promise<RelayJob> {
    return this.send((common) => getRelay({ ...common, ...locate(burn) }), options);
  }

  transfers(burn: Burn, options?: RequestOptions): Promise<RelayTransfers> {
    return this.send((common) => getRelayTransfers({ ...common, ...locate(burn) }), options);
  }

  private send<T>(
    operation: (common: { client: Client; signal: AbortSignal }) => Promise<Reply<T>>,
    options: RequestOptions = {},
  ): Promise<T> {
    const late = () => new ApiError(`xrelay did not answer within ${this.timeoutMs} ms`);
    return withDeadline({ ms: this.timeoutMs, late, parent: options.signal }, async (signal) => {
      const { data, error, response } = await operation({ client: this.client, signal }).catch(brokenOff);
      if (!response) throw new ApiError('xrelay could not be reached', undefined, { cause: error });
      if (!response.ok) throw new ApiError(causeIn(error) ?? `HTTP ${response.status}`, response);
      // As when a front end's own server answers every path with its page.
      if (typeof data !== 'object' || data === null) throw new ApiError(`${response.url} is not xrelay`, response);
      return data;
    });
  }
}

const locate = ({ txHash, sourceDomain }: Burn) => ({ path: { txHash }, query: { sourceDomain } });

const brokenOff = (error: unknown): Reply<never> => ({ data: undefined, error, response: undefined });

function causeIn(body: unknown): string | undefined {
  const { error } = Object(body) as { error?: unknown };
  return typeof error === 'string' ? error : undefined;
}

/** Seconds, or a date. */
function parseRetryAfter(header: string): number | null {
  const ms = /^\d+$/.test(header) ? 1000 * Number(header) : Date.parse(header) - Date.now();
  return Number.isNaN(ms) ? null : Math.max(0, ms);
}
