import { decimal, dividedUp, max, min } from '../bigint.js';
import type { Address } from '../hex.js';
import type { PriceRange } from '../sending/intent.js';

/** How a route's relay fee is set. Only an XReserveRouter with the `relay-fee` ABI pays one. */
export interface FeePolicy {
  /** A Chainlink feed of the gas token's price in dollars. With one, the fee follows the cost of gas. */
  priceFeed: Address | null;
  markupPercent: number;
  /** Whether a burn that offers less than the least fee is held. */
  required: boolean;
  /** The gas that a quote expects a relay to use. */
  typicalGas: bigint;
}

/** One gas token costs `answer / 10 ** decimals` dollars, and a dollar is taken to be one USDC. */
export interface TokenPrice {
  answer: bigint;
  decimals: number;
  updatedAt: number;
}

export interface GasCost {
  gas: bigint;
  /** The wei that a rollup charges beside gas. */
  rollupFee: bigint;
  gasPrice: bigint;
}

/** A gas token has 18 decimals, and USDC has 6. */
const scaleOf = ({ decimals }: TokenPrice): bigint => 10n ** BigInt(12 + decimals);

export const costInUsdc = ({ gas, rollupFee, gasPrice }: GasCost, price: TokenPrice): bigint =>
  dividedUp((gas * gasPrice + rollupFee) * price.answer, scaleOf(price));

/** The fee that is due is the cost plus the markup, and at least `leastFee`. */
export function feeDue(cost: GasCost, price: TokenPrice, { markupPercent }: FeePolicy, leastFee: bigint): bigint {
  return max(leastFee, dividedUp(costInUsdc(cost, price) * BigInt(100 + markupPercent), 100n));
}

/** A fee is set anew if gas gets this much cheaper before the relay is signed, so that no more is taken than is due. */
const LEAST_PRICE_PERCENT = 80n;

/**
 * Prices one relay, or gives null if the most that its burn offers is under the cost. The range says at which gas prices
 * the fee holds: above it the relay would lose money, and below it the fee would be too high.
 */
export function priceRelay(
  cost: GasCost,
  price: TokenPrice,
  { policy, leastFee, offer }: { policy: FeePolicy; leastFee: bigint; offer: bigint },
): { fee: bigint; gasPrice: PriceRange } | null {
  if (offer < costInUsdc(cost, price)) return null;
  const fee = min(feeDue(cost, price, policy, leastFee), offer);
  const most = ((fee * scaleOf(price)) / price.answer - cost.rollupFee) / cost.gas;
  return { fee, gasPrice: { least: fee > leastFee ? (cost.gasPrice * LEAST_PRICE_PERCENT) / 100n : 0n, most } };
}

/** Writes an amount of USDC for people, as in `2.5 USDC`. */
export const inUsdc = (units: bigint): string => `${decimal(units, 6)} USDC`;
