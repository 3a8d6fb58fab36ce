import { setTimeout as sleep } from 'node:timers/promises';
import { LearnedLimit } from './learned-limit.js';
import { EndpointDown, RpcRefusal, type RpcCall } from './rpc-error.js';

const MAX_BATCH = 100;
/** A rate limit is waited out where the read stands, or one that is longer than the limit would never end. */
const THROTTLE_WAITS_MS = [250, 500, 1000];

/** Sends as many calls at once as one provider turns out to take: some take ten, and some no batch at all. */
export class RpcBatcher {
  private readonly size = new LearnedLimit(MAX_BATCH);

  constructor(
    /** Null if the batch as a whole is not taken. */
    private readonly send: (calls: RpcCall[]) => Promise<unknown[] | null>,
    private readonly wait: (ms: number) => Promise<void> = sleep,
  ) {}

  /** A result or an RpcRefusal for each call, in order. */
  async run(calls: RpcCall[]): Promise<unknown[]> {
    const results: unknown[] = [];
    // One heavy call's trouble says nothing of how many the provider takes.
    const isHeavy = calls.some(({ maxReplyBytes }) => maxReplyBytes);
    for (let most = Infinity, throttles = 0; results.length < calls.length;) {
      const some = calls.slice(results.length, results.length + Math.min(this.size.value, most));
      try {
        const answers = await this.send(some);
        if (answers) this.size.taken(some.length);
        else this.size.refused(some.length);
        results.push(...(answers ?? []));
        throttles = 0;
      } catch (error) {
        // Too many bytes, too slow or over a rate limit: each may pass in a smaller batch.
        if (some.length > 1 && !isHeavy) this.size.refused(some.length);
        if (error instanceof RpcRefusal) {
          if (some.length === 1) results.push(error);
          most = isHeavy ? 1 : most;
          continue;
        }
        const ms = error instanceof EndpointDown && error.throttled ? THROTTLE_WAITS_MS[throttles++] : undefined;
        if (ms === undefined) throw error;
        await this.wait(ms);
      }
    }
    return results;
  }
}
