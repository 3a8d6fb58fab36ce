import { max } from '../bigint.js';
import type { Address } from '../hex.js';
import type { Deployment } from './deployment.js';
import { FAST_TRANSFER_SECONDS, SOURCE_DOMAINS } from './domains.js';
import type { RouterVariant } from './forward-params.js';

/** CCTP's `minFinalityThreshold` for each. */
export const SPEEDS = { fast: 1000, standard: 2000 } as const;
type Speed = keyof typeof SPEEDS;

/** Circle's fee in millionths of a basis point, which keeps its fractions exact. Null for a speed that it does not offer. */
export type FeeRates = Record<Speed, number | null>;
export const RATE_PER_BASIS_POINT = 1_000_000;

/** What would hold a deposit made now, or send it elsewhere. The codes are public interface. */
export const REFUSALS = {
  fees_exceed_amount: 'The fees would leave nothing to deposit.',
  below_minimum: 'The amount is under the minimum.',
  speed_unavailable: 'Circle does not offer this speed from this chain.',
  remote_domain_unregistered: 'xReserve does not know the remote domain, so the deposit would fall back.',
  xreserve_paused: 'xReserve, or this remote domain, is paused.',
  too_many_jobs: 'The relayer takes no new jobs for now.',
  transmitter_paused: "Circle's transmitter is paused.",
  paused: 'An operator has paused the relayer.',
  funds: 'No relayer wallet can pay for the gas.',
  fee_cap: "Gas costs more than the relayer's cap.",
  budget: "Transfers are waiting for the relayer's gas budget.",
} as const;
export type Refusal = keyof typeof REFUSALS;

export interface QuoteRequest {
  sourceDomain: number;
  amount: bigint;
  remoteDomain: number;
  speed: Speed;
}

export interface QuoteTerms {
  deployment: Deployment & { tokenMessenger: Address };
  variant: RouterVariant;
  rates: FeeRates;
  relayFee: bigint;
  minAmount: bigint;
  obstacle: Refusal | null;
}

export interface Quote extends QuoteRequest, Deployment {
  variant: RouterVariant;
  /** Null on a chain that is not EVM. */
  sourceTokenMessenger: Address | null;
  cctpFee: bigint;
  relayFee: bigint;
  minAmount: bigint;
  amountReceived: bigint;
  expectedSeconds: number | null;
  refusal: Refusal | null;
}

/** Two of Ethereum's slots. */
const RELAY_SECONDS = 24;
const RATE_SCALE = 10_000n * BigInt(RATE_PER_BASIS_POINT);

export function quoteFor(request: QuoteRequest, terms: QuoteTerms): Quote {
  const { amount, speed, sourceDomain } = request;
  const { deployment, variant, minAmount } = terms;
  const rate = terms.rates[speed];
  // Rounded up, because it becomes the burn's maxFee: one unit short would turn a fast transfer into a standard one.
  const cctpFee = (amount * BigInt(rate ?? 0) + RATE_SCALE - 1n) / RATE_SCALE;
  const relayFee = variant === 'relay-fee' ? terms.relayFee : 0n;
  const amountReceived = max(0n, amount - cctpFee - relayFee);

  const standard = SOURCE_DOMAINS.get(sourceDomain)?.standardSeconds ?? null;
  const attestation = speed === 'fast' ? Math.min(FAST_TRANSFER_SECONDS, standard ?? Infinity) : standard;
  const own: [boolean, Refusal][] = [
    [rate === null, 'speed_unavailable'],
    [amount < minAmount, 'below_minimum'],
    [amountReceived === 0n, 'fees_exceed_amount'],
  ];
  return {
    ...request,
    chainId: deployment.chainId,
    router: deployment.router,
    variant,
    sourceTokenMessenger: sourceTokenMessenger(sourceDomain, deployment),
    cctpFee,
    relayFee,
    minAmount,
    amountReceived,
    expectedSeconds: attestation === null ? null : attestation + RELAY_SECONDS,
    refusal: own.find(([applies]) => applies)?.[1] ?? terms.obstacle,
  };
}

const EDGE = { domain: 28, mainnetMessenger: '0x98706a006bc632df31cadfcbd43f38887ce2ca5c' } as const;

/** Circle's messenger has one address on every EVM chain of a network, except on Edge's mainnet. */
function sourceTokenMessenger(domain: number, { chainId, tokenMessenger }: QuoteTerms['deployment']): Address | null {
  if (SOURCE_DOMAINS.get(domain)?.hashFormat !== 'evm') return null;
  return domain === EDGE.domain && chainId === 1 ? EDGE.mainnetMessenger : tokenMessenger;
}
