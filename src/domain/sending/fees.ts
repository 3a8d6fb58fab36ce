import { max, min } from '../bigint.js';

/** On a chain with no base fee both fields hold the gas price. */
export interface Fees {
  maxFeePerGas: bigint;
  maxPriorityFeePerGas: bigint;
}

/** The next block's base fee and the going tip; with no base fee, `tip` is the gas price. */
export interface Market {
  baseFee: bigint | null;
  tip: bigint;
}

/** The least that every client takes as a replacement: strictly more, and 10% more. */
export const bumped = (fee: bigint): bigint => max(fee + 1n, (fee * 110n + 99n) / 100n);

/** Whether no block would take a transaction at this price. */
export const isPricedOut = (market: Market, price: bigint): boolean => (market.baseFee ?? market.tip) > price;

export function isBelowMarket(fees: Fees, market: Market): boolean {
  return fees.maxPriorityFeePerGas < market.tip || fees.maxFeePerGas < (market.baseFee ?? 0n) + market.tip;
}

/** Twice the base fee outlasts six full blocks. */
export function openingFees(market: Market, ceiling: bigint): Fees {
  return under(ceiling, market, 2n * (market.baseFee ?? 0n) + market.tip, market.tip);
}

/** Null when the ceiling leaves no room for a replacement that a node would accept. */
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
  // Within one bump of the ceiling the rest could never be reached, and unused headroom costs nothing.
  const maxFeePerGas = bumped(wanted) > ceiling ? ceiling : wanted;
  return { maxFeePerGas, maxPriorityFeePerGas: min(tip, maxFeePerGas) };
}

/** The median of what recent blocks paid; null if they were all empty. */
export function goingTip(blockTips: bigint[]): bigint | null {
  const paid = blockTips.filter((tip) => tip > 0n).sort((a, b) => Number(a - b));
  return paid[Math.floor((paid.length - 1) / 2)] ?? null;
}
