import { Agent, type IncomingMessage, request } from 'node:http';
import { json } from 'node:stream/consumers';

export interface Call {
  method: string;
  params: unknown[];
}

interface RpcError {
  code: number;
  message: string;
  data?: unknown;
}

export type Reply = { result: unknown } | { error: RpcError };

export type Handler = (call: Call) => Promise<Reply>;

export const quantity = (value: number | bigint): string => `0x${value.toString(16)}`;

/** geth gives nearly every error this one code. */
export const refusal = (message: string): Reply => ({ error: { code: -32000, message } });

/** The real node behind the proxy. */
export class Upstream {
  private readonly agent = new Agent({ keepAlive: true });

  constructor(private readonly url: string) {}

  async send(call: Call): Promise<Reply> {
    return bare((await this.post({ jsonrpc: '2.0', id: 1, ...call })) as Reply);
  }

  async sendBatch(calls: Call[]): Promise<Reply[]> {
    const batch = calls.map((call, id) => ({ jsonrpc: '2.0', id, ...call }));
    const replies = (await this.post(batch)) as (Reply & { id: number })[];
    return replies.sort((a, b) => a.id - b.id).map(bare);
  }

  /** A question of the proxy's own, which is expected to succeed. */
  async read<Result = string>(method: string, ...params: unknown[]): Promise<Result> {
    const reply = await this.send({ method, params });
    if ('error' in reply) throw new Error(`${method}: ${reply.error.message}`);
    return reply.result as Result;
  }

  close(): void {
    this.agent.destroy();
  }

  private async post(payload: unknown): Promise<unknown> {
    const options = { method: 'POST', agent: this.agent, headers: { 'content-type': 'application/json' } };
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      request(this.url, options, resolve).on('error', reject).end(JSON.stringify(payload));
    });
    return json(response);
  }
}

const bare = (reply: Reply): Reply => ('error' in reply ? { error: reply.error } : { result: reply.result });
