import { max, min } from '../bigint.js';
import type { PriceRange } from './intent.js';

/** A transaction's fees. On a chain with no base fee, both fields hold the gas price. */
export interface Fees {
  maxFeePerGas: bigint;
  maxPriorityFeePerGas: bigint;
}

/** The next block's base fee and the going tip; with no base fee, `tip` is the gas price. */
export interface Market {
  baseFee: bigint | null;
  tip: bigint;
}

/** Gives the least fee that every node takes in a replacement: strictly more, and at least 10% more. */
export const bumped = (fee: bigint): bigint => max(fee + 1n, (fee * 110n + 99n) / 100n);

/** Says whether gas costs so much that no block would take a transaction at this price. */
export const isPricedOut = (market: Market, price: bigint): boolean => (market.baseFee ?? market.tip) > price;

/** Gives what a transaction in the next block would pay for each unit of gas. */
export const priceIn = ({ baseFee, tip }: Market): bigint => (baseFee ?? 0n) + tip;

export const isOutside = (range: PriceRange, market: Market): boolean =>
  priceIn(market) < range.least || priceIn(market) > range.most;

/** Lowers fees to what a call's earnings cover. */
export function within(range: PriceRange | null | undefined, fees: Fees): Fees {
  if (!range) return fees;
  return {
    maxFeePerGas: min(fees.maxFeePerGas, range.most),
    maxPriorityFeePerGas: min(fees.maxPriorityFeePerGas, range.most),
  };
}

export function isBelowMarket(fees: Fees, market: Market): boolean {
  return fees.maxPriorityFeePerGas < market.tip || fees.maxFeePerGas < priceIn(market);
}

/** Prices a first attempt. It offers twice the base fee, which outlasts the rise of six full blocks. */
export function openingFees(market: Market, ceiling: bigint): Fees {
  return under(ceiling, market, 2n * (market.baseFee ?? 0n) + market.tip, market.tip);
}

/** Prices a replacement, or gives null if the ceiling leaves no room for one that a node would accept. */
export function replacementFees(previous: Fees, market: Market, ceiling: bigint): Fees | null {
  const least = bumped(previous.maxFeePerGas);
  if (least > ceiling) return null;
  const opening = openingFees(market, ceiling);
  const tip = max(bumped(previous.maxPriorityFeePerGas), opening.maxPriorityFeePerGas);
  return under(ceiling, market, max(least, opening.maxFeePerGas), tip);
}

function under(ceiling: bigint, market: Market, wanted: bigint, tip: bigint): Fees {
  if (market.baseFee === null) {
    const price = min(wanted, ceiling);
    return { maxFeePerGas: price, maxPriorityFeePerGas: price };
  }
  // A fee within one bump of the ceiling could never be raised, so the ceiling is offered. The excess is not paid.
  const maxFeePerGas = bumped(wanted) > ceiling ? ceiling : wanted;
  return { maxFeePerGas, maxPriorityFeePerGas: min(tip, maxFeePerGas) };
}

/** With fewer paying blocks than this, one stranger's transaction could set the median tip. */
const FEWEST_PAYING_BLOCKS = 3;

/** Gives the median tip of recent blocks, or null if too few of them paid any tip. */
export function medianTip(blockTips: bigint[]): bigint | null {
  const paid = blockTips.filter((tip) => tip > 0n).sort((a, b) => Number(a - b));
  return paid.length < FEWEST_PAYING_BLOCKS ? null : (paid[Math.floor((paid.length - 1) / 2)] ?? null);
}

/**
 * Takes the lowest of several opinions of the tip. A tip that is too low costs a bump, and one that is too high is
 * paid in full. Zero is no opinion, since some nodes answer it for a question that they do not support.
 */
export function goingTip(opinions: (bigint | null)[]): { tip: bigint; opinions: number } {
  const given = opinions.filter((tip) => tip !== null).filter((tip) => tip > 0n);
  return { tip: given.reduce(min, given[0] ?? 0n), opinions: given.length };
}
