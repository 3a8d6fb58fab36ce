import { LearnedLimit } from './learned-limit.js';
import { EndpointDown, RpcRefusal, type RpcCall } from './rpc-error.js';

const MAX_BATCH = 100;

/** Sends as many calls at once as one provider turns out to take: some take ten, and some no batch at all. */
export class RpcBatcher {
  private readonly size = new LearnedLimit(MAX_BATCH);

  constructor(
    /** Null if the batch as a whole is not taken. */
    private readonly send: (calls: RpcCall[]) => Promise<unknown[] | null>,
  ) {}

  /** A result or an RpcRefusal for each call, in order. */
  async run(calls: RpcCall[]): Promise<unknown[]> {
    const results: unknown[] = [];
    while (results.length < calls.length) {
      results.push(...(await this.some(calls.slice(results.length, results.length + this.size.value))));
    }
    return results;
  }

  private async some(calls: RpcCall[]): Promise<unknown[]> {
    try {
      const results = await this.send(calls);
      if (results) this.size.taken(calls.length);
      else this.size.refused(calls.length);
      return results ?? [];
    } catch (error) {
      // Too many bytes, too slow or over a rate limit: each may pass in a smaller batch.
      if (calls.length > 1 && (error instanceof RpcRefusal || error instanceof EndpointDown))
        this.size.refused(calls.length);
      if (!(error instanceof RpcRefusal)) throw error;
      return calls.length > 1 ? [] : [error];
    }
  }
}
