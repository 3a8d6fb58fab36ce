import { setTimeout as sleep } from 'node:timers/promises';
import { LearnedLimit } from './learned-limit.js';
import { isThrottled, type RpcCall, RpcRefusal, THROTTLE_STEPS } from './rpc-error.js';

const MAX_BATCH = 100;
const THROTTLE_STEP_MS = 250;

/**
 * Sends as many calls at once as one provider turns out to take: some take ten, and some no batch at all.
 * Only throttled calls are sent again, or a read with more calls than the rate limit allows would never end.
 */
export class RpcBatcher {
  private readonly size = new LearnedLimit(MAX_BATCH);

  constructor(
    /** Sends one batch, and gives null if the provider refuses the batch as a whole. */
    private readonly send: (calls: RpcCall[]) => Promise<unknown[] | null>,
    private readonly wait: (ms: number) => Promise<void> = sleep,
    private readonly largestBatch = () => MAX_BATCH,
  ) {}

  /** Gives a result or an RpcRefusal for each call, in order. */
  async run(calls: RpcCall[]): Promise<unknown[]> {
    const results = new Array<unknown>(calls.length);
    const open = calls.map((call, index) => ({ call, index }));
    // The failure of a call with a large reply says nothing of how many calls the provider takes at once.
    const isHeavy = calls.some(({ maxReplyBytes }) => maxReplyBytes);
    for (let most = Infinity, throttles = 0; open.length > 0;) {
      const some = open.splice(0, Math.min(this.size.value, this.largestBatch(), most));
      let answers: unknown[] | null = null;
      try {
        answers = await this.send(some.map(({ call }) => call));
        if (answers) this.size.taken(some.length);
        else this.size.refused(some.length);
      } catch (error) {
        // A batch that was too large, too slow or over a rate limit may pass when it is smaller.
        if (some.length > 1 && !isHeavy) this.size.refused(some.length);
        if (!(error instanceof RpcRefusal) && !isThrottled(error)) throw error;
        if (isHeavy && (error instanceof RpcRefusal || throttles > 1)) most = 1;
        if (some.length === 1 || isThrottled(error)) answers = some.map(() => error);
      }

      const again = some.filter((_, at) => !answers || isThrottled(answers[at]));
      for (const [at, { index }] of some.entries()) results[index] = answers?.[at];
      open.unshift(...again);
      if (again.length < some.length) throttles = 0;
      const throttle = answers?.find(isThrottled);
      if (!throttle) continue;
      const steps = THROTTLE_STEPS[throttles++];
      if (steps === undefined) throw throttle;
      await this.wait(steps * THROTTLE_STEP_MS);
    }
    return results;
  }
}
