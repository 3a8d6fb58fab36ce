import { z } from 'zod';
import type { Rehearsal } from '../../application/sending/chain.js';
import { systemClock } from '../system-clock.js';
import { EndpointDown, executed, isUnsupported, revertOf, RpcRefusal } from './rpc-error.js';
import type { RpcPool } from './rpc-pool.js';
import { bytes, count, log, quantity } from './rpc-schemas.js';

const simulatedCall = z.object({
  status: count,
  gasUsed: quantity,
  logs: z.array(log).nullish(),
  returnData: bytes.nullish(),
  error: z.object({ message: z.string().default(''), data: z.unknown().optional() }).nullish(),
});
const simulatedBlocks = z.tuple([z.object({ calls: z.tuple([simulatedCall]) })]);

/** Providers add methods and operators change plans, so a missing method is asked for again. */
const ASK_AGAIN_MS = 60_000;
/** `eth_simulateV1` counts as missing after this many failures in a row that have lasted this many intervals. */
const PATIENCE = { failures: 3, intervals: 5, intervalsIfItWorked: 300 };

/**
 * Runs calls through `eth_simulateV1`, and learns whether the node has it. Doing without it can cost a user a fallback,
 * so an error is an outage for as long as it could be one:
 *
 * - A node that has never answered, and names the method as missing, is believed at once.
 * - Some gateways refuse a method with an ordinary error, so an error that lasts also counts as a missing method.
 * - Once the method has worked, such an error must last far longer.
 */
export class Rehearser {
  /** Says whether the node had `eth_simulateV1` when it was last asked, and is null until it has been asked. */
  works: boolean | null = null;
  private missingUntil = 0;
  private answeredAt = -Infinity;
  private failing: { count: number; since: number } | null = null;

  constructor(private readonly rpc: RpcPool) {}

  /** Says whether the node has answered a rehearsal within the last two intervals. */
  get isAnswering(): boolean {
    return systemClock.now() - this.answeredAt < 2 * this.rpc.intervalMs;
  }

  /** Rehearses a call, given as `eth_call` takes it and with its gas. It gives null if the node cannot rehearse. */
  async run(call: object): Promise<Rehearsal | null> {
    if (systemClock.now() < this.missingUntil) return null;
    try {
      const params = [{ blockStateCalls: [{ calls: [call] }] }, 'latest'];
      const answer = await executed(this.rpc.call('eth_simulateV1', params, simulatedBlocks));
      if (!answer.ok) return answer;
      const [{ status, gasUsed, logs, error, returnData }] = answer.value[0].calls;
      this.failing = null;
      this.works = true;
      this.answeredAt = systemClock.now();
      if (status === 1) return { ok: true, gasUsed, logs: logs ?? [] };
      // Clients put the revert data in the error, in the return data, or in both.
      const revert = revertOf({ code: 3, message: error?.message ?? '', data: error?.data ?? returnData });
      return { ok: false, revertData: revert?.data ?? null };
    } catch (error) {
      if (!this.showsMissing(error)) throw error;
      this.missingUntil = systemClock.now() + ASK_AGAIN_MS;
      this.works = false;
      return null;
    }
  }

  private showsMissing(error: unknown): boolean {
    const isNamedMissing = error instanceof RpcRefusal && isUnsupported(error.body);
    if (isNamedMissing && !this.works) return true;
    if (!(error instanceof RpcRefusal) && !(error instanceof EndpointDown && !error.throttled)) return false;
    const { count: earlier, since } = this.failing ?? { count: 0, since: systemClock.now() };
    this.failing = { count: earlier + 1, since };
    const intervals = this.works && !isNamedMissing ? PATIENCE.intervalsIfItWorked : PATIENCE.intervals;
    return earlier + 1 >= PATIENCE.failures && systemClock.now() - since >= intervals * this.rpc.intervalMs;
  }
}
