import { dividedUp, max } from '../bigint.js';
import { addressToWord, type Hex } from '../hex.js';
import { ETHEREUM_DOMAIN } from './chains.js';
import type { Client } from './client.js';
import { FAST_TRANSFER_SECONDS, SOURCE_DOMAINS, type SourceContracts, type Speed } from './domains.js';
import type { FallbackCause } from './outcomes.js';
import { admits, mayUse, type Route } from './route.js';
import type { RouterVariant } from './xreserve.js';

/** Circle's fee is kept in millionths of a basis point, so that it is exact. It is null for a speed that is not offered. */
export type FeeRates = Record<Speed, number | null>;
export const RATE_PER_BASIS_POINT = 1_000_000;

/** A refusal says what would hold a deposit made now, or send it elsewhere. The codes are part of the public API. */
export const REFUSALS = {
  fees_exceed_amount: 'The fees would leave nothing to deposit.',
  below_minimum: 'The amount is under the minimum.',
  speed_unavailable: 'Circle does not offer this speed from this chain.',
  above_burn_limit: 'The amount is more than Circle lets one message burn.',
  remote_domain_unregistered: 'xReserve does not know the remote domain, or its USDC, so the deposit would fall back.',
  xreserve_paused: "xReserve, this remote domain or Circle's gateway takes no deposits for now.",
  too_many_jobs: 'The relayer takes no new jobs for now.',
  transmitter_paused: "Circle's transmitter, minter or USDC is paused.",
  mint_allowance: "Circle's minter may not mint this much on the destination for now.",
  blacklisted:
    "USDC has blacklisted the route's contract, the recipient, or every wallet that would take the relay fee.",
  paused: 'An operator has paused the relayer.',
  funds: 'No relayer wallet can pay for the gas.',
  fee_cap: "Gas costs more than the relayer's cap.",
  budget: "Transfers are waiting for the relayer's gas budget.",
  source_not_served: 'The route does not take burns from this chain.',
  not_allowed: "The route's lists name neither the sender nor the recipient, and it is not one of the caller's routes.",
  other_route:
    'Another route would take the burn: the recipient is its contract, or it comes first and has a higher minimum.',
  bad_recipient: "The recipient is USDC's own contract or one of Circle's, where the money would be lost.",
  not_owner: "Only the wrapper's owner may call it, and that is none of the relayer's wallets.",
} as const;
export type Refusal = keyof typeof REFUSALS;

export interface QuoteRequest {
  sourceDomain: number;
  amount: bigint;
  /** Only a deposit through an XReserveRouter has a remote domain. */
  remoteDomain: number | null;
  speed: Speed;
  /** The burn's sender and mintRecipient, padded to 32 bytes. If they are given, the route's lists are checked. */
  sender?: Hex;
  recipient?: Hex;
  /** The client that asks, if the request has a key. */
  client?: Client;
}

export interface QuoteTerms {
  route: Route;
  /** The variant is null unless the route's contract is an XReserveRouter. */
  variant: RouterVariant | null;
  /** The source is null if it is not an EVM chain. */
  source: SourceContracts | null;
  rates: FeeRates;
  /** Whether any client may use the route, and so could admit a burn that its lists do not. */
  hasClients: boolean;
  /** The relay fee at the present price of gas, or null if the route's fee does not follow gas. */
  gasFee: bigint | null;
  obstacle: Refusal | null;
  /** The burn limit, the mint allowance and the fast allowance are each null if they could not be read. */
  burnLimit: bigint | null;
  mintAllowance: bigint | null;
  fastAllowance: bigint | null;
}

export interface Quote extends QuoteRequest, Pick<QuoteTerms, 'route' | 'variant' | 'source'> {
  /** The most that Circle may take, which becomes the burn's maxFee. */
  cctpFee: bigint;
  expectedCctpFee: bigint;
  /** The most that the relayer may take, which becomes relayMaxFee in hookData. */
  relayFee: bigint;
  expectedRelayFee: bigint;
  minAmount: bigint;
  amountReceived: bigint;
  expectedSeconds: number | null;
  refusal: Refusal | null;
}

/** A relay is expected to take two blocks: of 12 seconds on Ethereum, and of at most 5 on the other chains. */
const RELAY_SECONDS = { ethereum: 24, other: 10 };
const RATE_SCALE = 10_000n * BigInt(RATE_PER_BASIS_POINT);

/** Circle advises a fee margin of 10 to 20%. If its fee rises past maxFee, a fast transfer goes at standard speed. */
const FAST_MARGIN_PERCENT = 10n;
/** Circle publishes a limit of ten million USDC on one burn, for every chain. */
const USUAL_BURN_LIMIT = 10_000_000_000_000n;

/** Gas can double while Circle attests, so a fee that follows gas may be up to this many times the expected one. */
const FEE_ROOM = 2n;

export function refusalFor(cause: FallbackCause): Refusal {
  return cause === 'unregistered' || cause === 'no_token' ? 'remote_domain_unregistered' : 'xreserve_paused';
}

export function quoteFor(request: QuoteRequest, terms: QuoteTerms): Quote {
  const { amount, speed, sourceDomain } = request;
  const { route, variant, source } = terms;
  const { minAmount, delayMs } = route.policy;
  const rate = terms.rates[speed];
  const expectedCctpFee = dividedUp(amount * BigInt(rate ?? 0), RATE_SCALE);
  const cctpFee = expectedCctpFee + (speed === 'fast' ? dividedUp(expectedCctpFee * FAST_MARGIN_PERCENT, 100n) : 0n);
  const expectedRelayFee = variant === 'relay-fee' ? (terms.gasFee ?? route.policy.relayFee) : 0n;
  const relayFee = route.policy.fee.priceFeed ? FEE_ROOM * expectedRelayFee : expectedRelayFee;
  const amountReceived = max(0n, amount - cctpFee - relayFee);

  const standard = SOURCE_DOMAINS.get(sourceDomain)?.standardSeconds ?? null;
  const isFast = speed === 'fast' && amount <= (terms.fastAllowance ?? amount);
  const attestation = isFast ? Math.min(FAST_TRANSFER_SECONDS, standard ?? Infinity) : standard;
  const relaySeconds =
    RELAY_SECONDS[route.domain === ETHEREUM_DOMAIN ? 'ethereum' : 'other'] + Math.ceil(delayMs / 1000);
  const own: [boolean, Refusal][] = [
    [route.from !== null && !route.from.includes(sourceDomain), 'source_not_served'],
    [isUnlisted(route, request, terms.hasClients), 'not_allowed'],
    [isCirclesOwn(route, request.recipient), 'bad_recipient'],
    [rate === null, 'speed_unavailable'],
    [amount < minAmount, 'below_minimum'],
    [amountReceived === 0n, 'fees_exceed_amount'],
    [amount > (terms.burnLimit ?? USUAL_BURN_LIMIT), 'above_burn_limit'],
    [amount > (terms.mintAllowance ?? amount), 'mint_allowance'],
  ];
  return {
    ...request,
    route,
    variant,
    source,
    cctpFee,
    expectedCctpFee,
    relayFee,
    expectedRelayFee,
    minAmount,
    amountReceived,
    expectedSeconds: attestation === null ? null : attestation + relaySeconds,
    refusal: own.find(([applies]) => applies)?.[1] ?? terms.obstacle,
  };
}

/** Says whether a burn that is quoted for a mint route would go to a contract, or be held by an earlier mint route. */
export function isForAnotherRoute(route: Route, routes: Route[], request: QuoteRequest): boolean {
  const { sender = '0x', recipient = '0x', sourceDomain, amount, client } = request;
  const burn = { messageSender: sender, mintRecipient: recipient, hookData: '0x' } as const;
  const here = routes.filter(({ chainId }) => chainId === route.chainId);
  const isRecipient = ({ kind, contract }: Route) => kind !== 'mint' && addressToWord(contract) === recipient;
  const takes = (other: Route) =>
    other.kind === 'mint' &&
    (other.from?.includes(sourceDomain) ?? true) &&
    (admits(other, burn) || (client !== undefined && mayUse(client, other) && !admits(route, burn)));
  const earlier = here.slice(0, here.indexOf(route)).find(takes);
  return route.kind === 'mint' && (here.some(isRecipient) || amount < (earlier?.policy.minAmount ?? 0n));
}

const isCirclesOwn = ({ kind, usdc, transmitter, tokenMessenger }: Route, recipient: Hex | undefined): boolean =>
  kind !== 'xreserve' && [usdc, transmitter, tokenMessenger].some((own) => own && addressToWord(own) === recipient);

/** Says whether the parties that a request names are sure not to be admitted. A party that is left out may be. */
function isUnlisted(route: Route, { sender, recipient, client }: QuoteRequest, hasClients: boolean): boolean {
  const { allow } = route;
  // A front end may ask without a key for a burn that its backend will post with one.
  if (allow === 'anyone' || (client ? mayUse(client, route) : hasClients && !sender && !recipient)) return false;
  const mayBeIn = (list: Hex[], party?: Hex) => (party ? list.includes(party) : list.length > 0);
  return !mayBeIn(allow.senders, sender) && !mayBeIn(allow.recipients, recipient);
}
