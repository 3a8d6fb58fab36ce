import { z } from 'zod';
import { Stop } from '../../application/cctp/selftest/journal.js';
import type { BurnId, QuoteQuery, Service } from '../../application/cctp/selftest/ports.js';
import { messageOf, Unavailable } from '../../application/errors.js';
import { JOB_STATUSES } from '../../domain/cctp/job.js';
import { ROUTE_KINDS } from '../../domain/cctp/transfer.js';
import { WAIT_CODES } from '../../domain/cctp/wait-codes.js';
import { toHex } from '../../domain/hex.js';
import { HttpClient, type HttpReply, parseJson } from '../http-client.js';
import { TIMEOUT_MS } from './witnessed-chain.js';

const hexOf = (digits: number) =>
  z
    .string()
    .regex(new RegExp(`^0x[0-9a-f]{${digits}}$`, 'i'))
    .transform(toHex);
const [address, hash] = [hexOf(40), hexOf(64)];
const units = z.string().regex(/^\d+$/).transform(BigInt);
const lowerCase = z.string().toLowerCase();
const text = z.string().nullable();
const kind = z.enum(ROUTE_KINDS);

const routeChain = z.object({
  name: z.string(),
  chainId: z.int(),
  domain: z.int(),
  transmitter: address,
  usdc: address.nullable(),
});
const routePage = z.object({
  items: z.array(z.object({ name: z.string(), kind, contract: address.nullable(), chains: z.array(routeChain) })),
});

const quote = z.object({
  kind,
  contract: address.nullable(),
  router: address.nullable(),
  chainId: z.int(),
  sourceDomain: z.int(),
  destinationDomain: z.int(),
  remoteDomain: z.int().nullable(),
  amount: units,
  speed: z.enum(['fast', 'standard']),
  sourceTokenMessenger: address.nullable(),
  sourceUsdc: address.nullable(),
  fees: z.object({ cctp: units, cctpExpected: units }),
  minimumAmount: units,
  amountReceived: units,
  accepting: z.boolean(),
  reason: text,
});

const job = z.object({ status: z.string(), outcome: text, error: text, ethTxHash: hash.nullable() });
const transfer = z.object({
  transferId: lowerCase,
  status: z.string(),
  outcome: text,
  finalized: z.boolean(),
  route: z.string(),
  destinationDomain: z.int(),
  destinationTxHash: hash.nullable(),
  sender: lowerCase,
  recipient: lowerCase,
  remoteRecipient: lowerCase.nullable(),
  amount: units,
  amountReceived: units.nullable(),
});
const transfers = z.object({
  waitingFor: z.object({ code: z.string(), detail: text }).nullable(),
  transfers: z.array(transfer),
});

/** Speaks to a running service as any client would, and checks the shape of each answer. */
export class HttpService implements Service {
  private readonly http = new HttpClient({ timeoutMs: TIMEOUT_MS, maxReplyBytes: 1024 * 1024 });

  constructor(
    private readonly baseUrl: string,
    private readonly apiKey: string | undefined,
    private readonly onSurprise: (text: string) => void,
  ) {}

  async verifyAccess(): Promise<void> {
    const ready = await this.send('/health/ready');
    // With OPS_PORT, readiness may be served on another port alone.
    if (ready.status === 404) this.onSurprise('It has no /health/ready at this URL, so its readiness is not known');
    else if (ready.status !== 200) throw new Stop(`The service is not ready: HTTP ${ready.status} ${ready.body}`);
    // An empty post makes no job, and its key is checked before its body.
    const post = await this.send('/relay', {}, {});
    if (post.status !== 400) this.read('POST /relay', post, z.unknown());
  }

  async routes() {
    return this.read('GET /routes', await this.send('/routes'), routePage).items;
  }

  async quote(route: string, query: QuoteQuery) {
    const reply = await this.send(`/routes/${encodeURIComponent(route)}/quote`, { ...query });
    return { ...this.read('the quote', reply, quote), served: parseJson(reply.body) };
  }

  async post(burn: BurnId): Promise<void> {
    this.read('POST /relay', await this.send('/relay', {}, burn), z.unknown());
  }

  async progress({ txHash, sourceDomain }: BurnId) {
    const reply = await this.send(`/relay/${txHash}/transfers`, { sourceDomain });
    if (reply.status === 404) return null;
    const parts = this.read('the transfers', reply, transfers);
    // The job is read second, so that it is never older than a transfer which is final.
    const whole = this.read('the job', await this.send(`/relay/${txHash}`, { sourceDomain }), job);
    const code = parts.waitingFor?.code;
    if (!JOB_STATUSES.some((status) => status === whole.status)) this.onSurprise(`Unknown status ${whole.status}`);
    if (code !== undefined && !Object.hasOwn(WAIT_CODES, code)) this.onSurprise(`Unknown waiting code ${code}`);
    return { ...parts, job: whole };
  }

  private async send(path: string, query: Record<string, string | number | bigint | undefined> = {}, json?: object) {
    const url = new URL(this.baseUrl);
    url.pathname = url.pathname.replace(/\/+$/, '') + path;
    for (const [name, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(name, `${value}`);
    const headers = {
      ...(this.apiKey !== undefined && { authorization: `Bearer ${this.apiKey}` }),
      ...(json && { 'content-type': 'application/json' }),
    };
    try {
      return await this.http.send({ method: json ? 'POST' : 'GET', url, headers, body: json && JSON.stringify(json) });
    } catch (error) {
      throw new Unavailable(`The service does not answer: ${messageOf(error)}`);
    }
  }

  private read<Value>(what: string, { status, body }: HttpReply, schema: z.ZodType<Value>): Value {
    if (status === 401) {
      const advice = this.apiKey === undefined ? 'needs a key in' : 'does not know the key in';
      throw new Stop(`The service ${advice} SELFTEST_API_KEY.`);
    }
    if (status >= 300) {
      const mayPass = status >= 500 || status === 429 || status === 408;
      throw new (mayPass ? Unavailable : Stop)(`The service answered ${what} with HTTP ${status}: ${body}`);
    }
    const { data, error } = schema.safeParse(parseJson(body));
    if (!error) return data;
    const problems = error.issues.map(({ path, message }) => `${path.join('.') || 'body'}: ${message}`);
    throw new Unavailable(`The service's answer to ${what} is malformed (${problems.join('; ')})`);
  }
}
