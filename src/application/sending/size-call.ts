import { max, min } from '../../domain/bigint.js';
import type { Address, Hex } from '../../domain/hex.js';
import {
  type Call,
  type Ending,
  type Expectation,
  type Intent,
  isMet,
  returnsTrue,
} from '../../domain/sending/intent.js';
import { gasLimitFor } from '../../domain/sending/plan-queue.js';
import { TRANSFER_GAS } from '../../domain/sending/policy.js';
import { Unavailable } from '../errors.js';
import type { Chain } from './chain.js';

/** The search for a gas limit stops when it is within this many percent. */
const SEARCH_PRECISION = 5n;

/** `gasUsed` is set only if the estimate's own limit was rehearsed and met the expectation. */
export type Sizing = { gasLimit: bigint; gasUsed?: bigint | null } | { ending: Ending };

export const reverted = (data: Hex | null): Sizing => ({ ending: { state: 'reverted', txHash: null, data } });
const tooCostly = (gas: bigint): Sizing => ({ ending: { state: 'too_costly', gas: gas.toString() } });

/** What a call did when it was run with some gas limit. Only `eth_simulateV1` tells the gas that it used. */
type Showing = { ok: true; isMet: boolean; gasUsed: bigint | null } | { ok: false; revertData: Hex | null };

/** Runs a call to see whether it meets its expectation. Gives null if the node cannot show that. */
export async function rehearse(
  chain: Chain,
  from: Address,
  call: Call,
  expectation: Expectation,
  gasLimit: bigint,
): Promise<Showing | null> {
  if ('trueAt' in expectation) {
    const result = await chain.call(from, call, gasLimit);
    if (!result.ok) return result;
    return { ok: true, isMet: returnsTrue(expectation, result.value), gasUsed: null };
  }
  const rehearsal = await chain.rehearse(from, call, gasLimit);
  return rehearsal?.ok
    ? { ok: true, isMet: isMet(expectation, rehearsal.logs), gasUsed: rehearsal.gasUsed }
    : rehearsal;
}

/**
 * Chooses the gas limit to sign. An estimate (`eth_estimateGas`) is the least gas at which a call does not revert, and
 * a contract that catches failures does not revert when an inner call runs out of gas. So a call with an expectation
 * is also rehearsed:
 *
 * - If the expectation is met at the estimate's limit, with gas to spare, that limit stands.
 * - If it is not met even at the chain's limit, gas is not the cause.
 * - Otherwise the least limit that meets it is found by bisection, and takes the estimate's place.
 */
export async function sizeCall(
  chain: Chain,
  from: Address,
  intent: Intent,
  estimate: bigint,
  most: bigint,
): Promise<Sizing> {
  const { expectation, maxGas } = intent;
  const limitFor = (gas: bigint) => (maxGas !== null && gas > maxGas ? null : gasLimitFor(gas, most));
  const gasLimit = limitFor(estimate);
  if (gasLimit === null) return tooCostly(estimate);
  if (!expectation) return { gasLimit };

  // `eth_call` does not say how much gas was left, so a returned result must be met without the limit's margin.
  const byResult = 'trueAt' in expectation;
  const unseen = byResult ? await parentChainGas(chain, from, intent, estimate) : 0n;
  const first = await rehearse(chain, from, intent, expectation, byResult ? estimate - unseen : gasLimit);
  if (!first) {
    if (expectation.ifUnrehearsed === 'end') return { ending: { state: 'dropped', cause: 'unrehearsed' } };
    return { gasLimit: expectation.ifUnrehearsed === 'estimate' ? gasLimit : max(gasLimit, min(maxGas ?? most, most)) };
  }
  if (first.ok && first.isMet && (first.gasUsed ?? 0n) <= estimate) return { gasLimit, gasUsed: first.gasUsed };

  const runWith = async (gas: bigint) => {
    const showing = await rehearse(chain, from, intent, expectation, gas - unseen);
    if (!showing) throw new Unavailable('the node has stopped simulating');
    return showing;
  };
  const best = await runWith(most);
  if (!best.ok) return reverted(best.revertData);
  if (!best.isMet) {
    return expectation.ifUnmet === 'send' ? { gasLimit } : { ending: { state: 'dropped', cause: 'unmet' } };
  }

  const isEnough = async (gas: bigint) => {
    const showing = await runWith(gas);
    return showing.ok && showing.isMet;
  };
  const needed = await leastGas(min(best.gasUsed ?? estimate, most), most, isEnough);
  const raised = limitFor(needed);
  if (raised === null) return tooCostly(needed);
  if (!(await isEnough(raised))) throw new Unavailable('its simulations disagree');
  return { gasLimit: raised };
}

/**
 * Arbitrum charges for its parent chain in gas. An estimate includes that gas and `eth_call` does not take it, so a
 * limit that is enough in a call would be short in a block. The gap shows as a call that passes well under its estimate.
 */
async function parentChainGas(chain: Chain, from: Address, call: Call, estimate: bigint): Promise<bigint> {
  const passes = async (gas: bigint) => (await chain.call(from, call, gas)).ok;
  const wellUnder = (estimate * 9n) / 10n;
  return (await passes(wellUnder)) ? estimate - (await leastGas(TRANSFER_GAS, wellUnder, passes)) : 0n;
}

/** Finds the least gas for which `isEnough` holds. That is usually near `low`, so the search doubles, then bisects. */
async function leastGas(low: bigint, high: bigint, isEnough: (gas: bigint) => Promise<boolean>): Promise<bigint> {
  for (low = max(low, TRANSFER_GAS); (high - low) * 100n > low * SEARCH_PRECISION;) {
    const gas = min(low * 2n, (low + high) / 2n);
    if (await isEnough(gas)) high = gas;
    else low = gas;
  }
  return high;
}
