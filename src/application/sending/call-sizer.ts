import { min } from '../../domain/bigint.js';
import type { Address } from '../../domain/hex.js';
import type { Call, Ending, Intent } from '../../domain/sending/intent.js';
import type { SendingPolicy } from '../../domain/sending/policy.js';
import { ahead, type Clock } from '../runtime.js';
import type { Chain, Estimate } from './chain.js';
import { rehearse, reverted, sizeCall } from './size-call.js';

/** What the last call of one shape needed. */
interface Precedent {
  gasLimit: bigint;
  /** The gas that its rehearsal used, or null if it had none that could stand for another call's. */
  gasUsed: bigint | null;
  estimatedAt: number;
  /** Whether the latest estimate has borne the limit out. */
  holds: Promise<boolean>;
}

export type Sized = { gasLimit: bigint; rollupFee: bigint } | { ending: Ending };

const MAX_SHAPES = 1000;
/** A limit is usually 120% of its estimate. A precedent's serves while it is within these percentages of a new one. */
const LIMIT_PERCENT = { least: 117n, most: 125n };
/** A call goes without an estimate of its own only if it uses within these percentages of its precedent's gas. */
const USED_PERCENT = { least: 90n, most: 102n };
/** A rollup's fee is read ahead for a limit this much above the precedent's, so that it seldom has to be read again. */
const FEE_AHEAD_PERCENT = 105n;

const isWithin = (value: bigint, of: bigint, { least, most }: typeof LIMIT_PERCENT): boolean =>
  value * 100n >= of * least && value * 100n <= of * most;

/** Calls have one shape if they name the same function, with data of about the same length. */
const shapeOf = ({ to, data }: Call): string => `${to} ${data.slice(0, 10)} ${data.length >> 7}`;

/**
 * Sizes calls in one round trip where it can. An estimate and then a rehearsal take two, but most calls are like the last:
 *
 * - A call is rehearsed at once, at the limit that the last call of its shape was given.
 * - In each interval, one call of that shape is also estimated, since an estimate alone shows the gas that Arbitrum takes
 *   for its parent chain. The others lean on that estimate if they use about as much gas.
 * - Any other call is sized from its own estimate, as the first of a shape is.
 *
 * Whichever way it goes, a call with an expectation has been rehearsed at the very limit that is signed.
 */
export class CallSizer {
  private readonly precedents = new Map<string, Precedent>();

  async size(
    ports: { chain: Chain; clock: Clock; policy: SendingPolicy },
    from: Address,
    intent: Intent,
    most: bigint,
  ): Promise<Sized> {
    const { chain, clock, policy } = ports;
    const precedent = this.precedents.get(shapeOf(intent));
    const feeLimit = ((precedent?.gasLimit ?? 0n) * FEE_AHEAD_PERCENT) / 100n;
    const feeAhead = precedent && ahead(chain.rollupFee(intent, feeLimit));
    const sized = async (gasLimit: bigint) => ({
      gasLimit,
      rollupFee: await (feeAhead && gasLimit <= feeLimit ? feeAhead : chain.rollupFee(intent, gasLimit)),
    });

    let estimating: Promise<Estimate> | undefined;
    const { expectation, maxGas } = intent;
    // The estimate is under the limit, so a limit within `maxGas` shows that the call is not too costly.
    if (precedent?.gasUsed && expectation && precedent.gasLimit <= min(most, maxGas ?? most)) {
      const { gasLimit, gasUsed } = precedent;
      const rehearsing = ahead(rehearse(chain, from, intent, expectation, gasLimit));
      if (clock.now() - precedent.estimatedAt >= policy.intervalMs) {
        estimating = ahead(chain.estimate(from, intent));
        precedent.estimatedAt = clock.now();
        precedent.holds = estimating.then(
          (estimate) => estimate.ok && isWithin(gasLimit, estimate.gas, LIMIT_PERCENT),
          () => false,
        );
      }
      const [shown, holds] = await Promise.all([rehearsing, precedent.holds]);
      if (holds && shown?.ok && shown.isMet && isWithin(shown.gasUsed ?? 0n, gasUsed, USED_PERCENT))
        return sized(gasLimit);
    }

    const estimate = await (estimating ?? chain.estimate(from, intent));
    const sizing = estimate.ok
      ? await sizeCall(chain, from, intent, estimate.gas, most)
      : reverted(estimate.revertData);
    if ('ending' in sizing) return sizing;
    if (this.precedents.size >= MAX_SHAPES) this.precedents.clear();
    const { gasLimit, gasUsed = null } = sizing;
    this.precedents.set(shapeOf(intent), { gasLimit, gasUsed, estimatedAt: clock.now(), holds: Promise.resolve(true) });
    return sized(gasLimit);
  }
}
