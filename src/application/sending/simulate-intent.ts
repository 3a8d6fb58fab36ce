import { min } from '../../domain/bigint.js';
import type { Address } from '../../domain/hex.js';
import type { Intent } from '../../domain/sending/intent.js';
import { gasLimitFor } from '../../domain/sending/plan-queue.js';
import { backoff, waitFor } from '../../domain/waiting.js';
import { Unavailable } from '../errors.js';
import type { Head } from './chain.js';
import type { SenderContext } from './context.js';

/** The intent with a fresh gas limit, with its ending, or with the time at which to ask the node again. */
export async function simulateIntent(
  context: SenderContext,
  head: Head,
  from: Address,
  intent: Intent,
): Promise<Intent> {
  const { chain, clock, log, policy } = context;
  try {
    const [estimate, stands] = await Promise.all([
      chain.estimate(from, intent),
      intent.basis ? context.bases.stands(intent.basis) : true,
    ]);
    if (stands === null) throw new Unavailable('the block that it rests on cannot be checked');
    if (!stands) return { ...intent, ending: { state: 'dropped', cause: 'withdrawn' } };
    if (!estimate.ok) return { ...intent, ending: { state: 'reverted', txHash: null, data: estimate.revertData } };
    const gasLimit = gasLimitFor(estimate.gas, min(policy.maxTransactionGas, head.gasLimit));
    if (gasLimit === null || (intent.maxGas !== null && estimate.gas > intent.maxGas)) {
      return { ...intent, ending: { state: 'too_costly', gas: estimate.gas.toString() } };
    }
    return { ...intent, gasLimit, retryAt: null };
  } catch (error) {
    if (!(error instanceof Unavailable)) throw error;
    const now = clock.now();
    if (intent.retryAt === null) log.warn(`Cannot simulate ${intent.key}: ${error.message}`);
    const waitingFor = waitFor(intent.waitingFor, 'node_unavailable', null, now);
    const ceiling = intent.basis ? context.bases.backoffCeiling(intent.basis) : undefined;
    return { ...intent, waitingFor, retryAt: now + backoff(now - waitingFor.since, policy.intervalMs, ceiling) };
  }
}
