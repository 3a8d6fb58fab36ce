import { unescape } from 'node:querystring';
import { Agent } from 'undici';
import { codeOf } from '../application/errors.js';

export interface HttpRequest {
  method: 'GET' | 'POST';
  url: URL;
  headers?: Record<string, string>;
  body?: string;
  /** In place of the client's own limit. */
  maxReplyBytes?: number;
}

export interface HttpReply {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  body: string;
}

/** No reply, or not all of one. The message never holds the URL, which may hold a key. */
class HttpFailure extends Error {
  override readonly name: string = 'HttpFailure';
}

export class ReplyTooLarge extends HttpFailure {
  override readonly name = 'ReplyTooLarge';
}

/** HTTP with one deadline for the whole call, so that a reply which trickles in cannot outlast it. */
export class HttpClient {
  private readonly agent: Agent;

  constructor(private readonly limits: { timeoutMs: number; maxReplyBytes: number }) {
    this.agent = new Agent({ headersTimeout: 0, bodyTimeout: 0 });
  }

  async send({
    method,
    url,
    headers,
    body,
    maxReplyBytes = this.limits.maxReplyBytes,
  }: HttpRequest): Promise<HttpReply> {
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(), this.limits.timeoutMs);
    try {
      const reply = await this.agent.request({
        method,
        origin: url.origin,
        path: url.pathname + url.search,
        headers: { 'user-agent': 'xrelay', ...credentialsOf(url), ...headers },
        body,
        signal: deadline.signal,
      });
      return { status: reply.statusCode, headers: reply.headers, body: await textOf(reply.body, maxReplyBytes) };
    } catch (error) {
      if (error instanceof ReplyTooLarge) throw error;
      const code = codeOf(error) || 'unknown';
      throw new HttpFailure(
        deadline.signal.aborted ? `no reply in ${this.limits.timeoutMs} ms` : `connection failed (${code})`,
      );
    } finally {
      clearTimeout(timer);
    }
  }

  /** Fails the requests that are open, and all later ones. */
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

/** Undefined for text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Null if the header is absent, or is neither seconds nor a date. */
export function retryAfterMs({ headers }: HttpReply): number | null {
  const value = headers['retry-after'];
  if (typeof value !== 'string') return null;
  const ms = /^\d+(\.\d+)?$/.test(value)
    ? Number(value) * 1000
    : /^[a-z]/i.test(value)
      ? Date.parse(value) - Date.now()
      : NaN;
  return Number.isNaN(ms) ? null : Math.max(0, Math.ceil(ms));
}
