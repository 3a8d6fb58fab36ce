import { min } from '../../domain/bigint.js';
import { type Address, checksummed } from '../../domain/hex.js';
import type { Ending, Intent } from '../../domain/sending/intent.js';
import type { Trial } from '../../domain/sending/plan-queue.js';
import { backoff, waitFor } from '../../domain/waiting.js';
import { Unavailable } from '../errors.js';
import { ignore } from '../runtime.js';
import { inSpan } from '../telemetry.js';
import { CallSizer } from './call-sizer.js';
import type { Head } from './chain.js';
import type { TendWalletPorts } from './tend-wallet.js';

export type Simulated = Trial & { intent: Intent };

type SimulationPorts = Pick<TendWalletPorts, 'sourceBlocks' | 'chain' | 'clock' | 'log' | 'policy' | 'tracer'>;

/** Gives the intent with a fresh gas limit, with its ending, or with the time at which to ask the node again. */
export async function simulateIntent(
  ports: SimulationPorts,
  head: Head,
  from: Address,
  intent: Intent,
  sizer = new CallSizer(),
): Promise<Simulated> {
  const { clock, log, policy } = ports;
  const ended = (ending: Ending) => ({ from, rollupFee: 0n, intent: { ...intent, ending } });
  try {
    const span = { parent: intent.traceparent ?? null, attributes: { 'xrelay.wallet': checksummed(from) } };
    if (intent.gasLimit === null && intent.retryAt === null)
      inSpan(ports, 'relay.queue', { ...span, startedAt: intent.queuedAt }, ignore);
    const most = min(policy.maxTransactionGas, head.gasLimit);
    const [sized, stands] = await Promise.all([
      inSpan(ports, 'relay.simulate', span, () => sizer.size(ports, from, intent, most)),
      intent.basis ? ports.sourceBlocks.stands(intent.basis) : true,
    ]);
    if (stands === null) throw new Unavailable('the block that it rests on cannot be checked');
    if (!stands) return ended({ state: 'dropped', cause: 'withdrawn' });
    if ('ending' in sized) return ended(sized.ending);
    return { from, rollupFee: sized.rollupFee, intent: { ...intent, gasLimit: sized.gasLimit, retryAt: null } };
  } catch (error) {
    if (!(error instanceof Unavailable)) throw error;
    const now = clock.now();
    const fields = { intent: intent.key, wallet: from, err: error };
    if (intent.retryAt === null) log.warn(fields, `Cannot simulate ${intent.key}: ${error.message}`);
    const waitingFor = waitFor(intent.waitingFor, 'node_unavailable', null, now);
    const ceiling = intent.basis ? ports.sourceBlocks.backoffCeiling(intent.basis) : undefined;
    const retryAt = now + backoff(now - waitingFor.since, policy.intervalMs, ceiling);
    return { from, rollupFee: 0n, intent: { ...intent, waitingFor, retryAt } };
  }
}
