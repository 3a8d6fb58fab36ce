import type { Iris, IrisFailure } from '../../application/cctp/iris.js';
import { messageOf } from '../../application/errors.js';
import type { BurnTx } from '../../domain/cctp/job.js';
import type { Hex } from '../../domain/hex.js';
import { HttpClient, type HttpReply } from '../http-client.js';
import { readFees, readMessages, readReattestation } from './iris-reply.js';

/** Room for about a thousand burns in one transaction. */
const MAX_IRIS_REPLY_BYTES = 4 * 1024 * 1024;

export class HttpIris implements Iris {
  private readonly http: HttpClient;

  constructor(
    private readonly baseUrl: string,
    timeoutMs: number,
  ) {
    this.http = new HttpClient({ timeoutMs, maxReplyBytes: MAX_IRIS_REPLY_BYTES });
  }

  messages({ sourceDomain, txHash }: BurnTx) {
    return this.ask('GET', `/v2/messages/${sourceDomain}`, readMessages, { transactionHash: txHash });
  }

  fees(sourceDomain: number) {
    return this.ask('GET', `/v2/burn/USDC/fees/${sourceDomain}/0`, readFees);
  }

  reattest(nonce: Hex) {
    return this.ask('POST', `/v2/reattest/${nonce}`, readReattestation);
  }

  close(): Promise<void> {
    return this.http.close();
  }

  private async ask<Answer>(
    method: 'GET' | 'POST',
    path: string,
    read: (reply: HttpReply) => Answer,
    query: Record<string, string> = {},
  ): Promise<Answer | IrisFailure> {
    const url = new URL(this.baseUrl);
    url.pathname = url.pathname.replace(/\/+$/, '') + path;
    for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
    try {
      return read(await this.http.send({ method, url, headers: { accept: 'application/json' } }));
    } catch (error) {
      return { kind: 'error', status: null, detail: messageOf(error) };
    }
  }
}
