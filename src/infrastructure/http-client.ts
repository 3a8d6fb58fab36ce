import { unescape } from 'node:querystring';
import { type Agent, type Dispatcher, EnvHttpProxyAgent, Pool } from 'undici';
import { codeOf, messageOf } from '../application/errors.js';

interface HttpRequest {
  method: 'GET' | 'POST';
  url: URL;
  headers?: Record<string, string>;
  body?: string;
  /** This limit on the reply's size replaces the client's own for one request. */
  maxReplyBytes?: number;
}

export interface HttpReply {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  body: string;
}

/** A request got no complete reply. The message never holds the URL, which may hold a key. */
class HttpFailure extends Error {
  override readonly name: string = 'HttpFailure';
}

export class ReplyTooLarge extends HttpFailure {
  override readonly name = 'ReplyTooLarge';
}

/** These are the values of HTTP_PROXY, HTTPS_PROXY and NO_PROXY. One that is unset is the empty string. */
export interface Proxies {
  httpProxy: string;
  httpsProxy: string;
  noProxy: string;
}

/** A proxy's tunnel gets as long to open as undici gives a direct connection. */
const TUNNEL_TIMEOUT_MS = 10_000;

let proxies: Proxies = { httpProxy: '', httpsProxy: '', noProxy: '' };

/** Sets the proxies of every dispatcher that the process makes from now on. */
export function useProxies(chosen: Proxies): void {
  proxies = chosen;
}

export const hasProxy = (): boolean => Boolean(proxies.httpProxy || proxies.httpsProxy);

/** Makes a dispatcher that obeys HTTPS_PROXY, HTTP_PROXY and NO_PROXY. */
export function createDispatcher(
  options: Pick<Agent.Options, 'headersTimeout' | 'bodyTimeout' | 'webSocket'> = {},
): Dispatcher {
  const dispatcher = new EnvHttpProxyAgent({
    ...options,
    ...proxies,
    clientFactory: (origin, given) => new Pool(origin, { ...given, headersTimeout: TUNNEL_TIMEOUT_MS }),
  });
  // A WebSocket reads its limits from this property, and undici's proxy agent leaves it at the defaults.
  const limits = { ...(Reflect.get(dispatcher, 'webSocketOptions') as object), ...options.webSocket };
  return Object.defineProperty(dispatcher, 'webSocketOptions', { value: limits });
}

/** Undici notices an abort only once it has a connection, and a proxy can keep it waiting for one. */
export function requestThrough(dispatcher: Dispatcher, request: Dispatcher.RequestOptions, signal: AbortSignal) {
  return new Promise<Dispatcher.ResponseData>((resolve, reject) => {
    signal.addEventListener('abort', () => reject(new Error('the request was aborted')), { once: true });
    dispatcher.request({ ...request, signal }).then(resolve, reject);
  });
}

/** Makes HTTP requests with one deadline for the whole call, so that a reply which trickles in cannot outlast it. */
export class HttpClient {
  private readonly agent: Dispatcher;

  constructor(private readonly limits: { timeoutMs: number; maxReplyBytes: number }) {
    this.agent = createDispatcher({ headersTimeout: 0, bodyTimeout: 0 });
  }

  async send(call: HttpRequest): Promise<HttpReply> {
    const { method, url, headers, body, maxReplyBytes = this.limits.maxReplyBytes } = call;
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(), this.limits.timeoutMs);
    try {
      const allHeaders = { 'user-agent': 'xrelay', ...credentialsOf(url), ...headers };
      const request = { method, origin: url.origin, path: url.pathname + url.search, headers: allHeaders, body };
      const reply = await requestThrough(this.agent, request, deadline.signal);
      return { status: reply.statusCode, headers: reply.headers, body: await textOf(reply.body, maxReplyBytes) };
    } catch (error) {
      if (error instanceof ReplyTooLarge) throw error;
      const refusal = /^Proxy response \((\d+)\)/.exec(messageOf(error))?.[1];
      const code = refusal ? `the proxy answered ${refusal}` : codeOf(error) || 'unknown';
      if (deadline.signal.aborted) throw new HttpFailure(`no reply in ${this.limits.timeoutMs} ms`);
      throw new HttpFailure(`connection failed (${code})`);
    } finally {
      clearTimeout(timer);
    }
  }

  /** Closing the client fails its open requests, and all later ones. */
  close(): Promise<void> {
    return this.agent.destroy();
  }
}

async function textOf(body: AsyncIterable<Buffer>, maxBytes: number): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of body) {
    if ((bytes += chunk.length) > maxBytes) throw new ReplyTooLarge(`reply over ${maxBytes} bytes`);
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

function credentialsOf({ username, password }: URL): Record<string, string> {
  if (!username && !password) return {};
  const pair = `${unescape(username)}:${unescape(password)}`;
  return { authorization: `Basic ${Buffer.from(pair).toString('base64')}` };
}

/** Returns undefined for text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Reads a reply's Retry-After header. It returns null if the header is absent, or is neither seconds nor a date. */
export function retryAfterMs({ headers }: HttpReply): number | null {
  const value = headers['retry-after'];
  if (typeof value !== 'string') return null;
  const untilDate = /^[a-z]/i.test(value) ? Date.parse(value) - Date.now() : NaN;
  const ms = /^\d+(\.\d+)?$/.test(value) ? Number(value) * 1000 : untilDate;
  return Number.isNaN(ms) ? null : Math.max(0, Math.ceil(ms));
}
