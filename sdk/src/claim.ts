import { encodeCall, type Hex, isHex, type Transaction } from './abi.js';
import { addressIn, readAddress } from './address.js';
import { type AttestedBurn, readIrisReply } from './attested.js';
import { ETHEREUM_DOMAIN } from './burn.js';
import { ClaimError } from './claim-error.js';
import type { Quote, Route, RouteChain, RouterVariant } from './generated/index.js';
import { asksForAction } from './hook-data.js';
import { routerAbi } from './router.js';

/** A quote will do, even one that is not `accepting`. */
export interface ClaimOptions extends Pick<Quote, 'router' | 'routerVariant'> {
  /** The CCTP domain of the router's chain. Default: 0, which is Ethereum. */
  destinationDomain?: number;
  /** As `transfers` lists it. Needed only when the transaction holds several burns to the router. */
  transferId?: string;
}

export interface RouteClaimOptions {
  /** All that `routes()` gives. With one left out, a burn to its contract could be taken for a plain mint. */
  routes: Route[];
  /** As the route's quote gives it. Needed only for a burn to an xReserve router. */
  routerVariant?: RouterVariant | null;
  /** As `transfers` lists it. Needed only when the transaction holds several burns that the routes can deliver. */
  transferId?: string;
}

export interface Claim extends Transaction {
  /** Send the transaction on this chain. */
  chainId: number;
  /**
   * Who alone may send it: the burn's destinationCaller for a plain mint that names one, or `owner` for the account that
   * a hook wrapper's `owner()` returns. Null means anyone, unless a wrapper's own code has a rule of its own.
   */
  onlySender: Hex | 'owner' | null;
}

const RECEIVE_MESSAGE = '0x57ecfd28';

/**
 * The transaction with which anyone can relay a deposit through a router. `irisReply` is the parsed body of Iris's
 * `GET /v2/messages/{sourceDomain}?transactionHash=`. The money goes where the burn said, whoever sends it.
 */
export function buildClaim(irisReply: unknown, options: ClaimOptions): Transaction;
/** The transaction that delivers a burn on whichever route is its own, with its chain and who may send it. */
export function buildClaim(irisReply: unknown, options: RouteClaimOptions): Claim;
export function buildClaim(irisReply: unknown, options: ClaimOptions | RouteClaimOptions): Transaction | Claim {
  return 'routes' in options ? claimOnRoutes(irisReply, options) : claimAtRouter(irisReply, options);
}

function claimAtRouter(irisReply: unknown, options: ClaimOptions): Transaction {
  const encode = routerEncoder(options.routerVariant);
  const router = readAddress(options.router, (problem) => new ClaimError('invalid_router', `router ${problem}`));
  const domain = options.destinationDomain ?? ETHEREUM_DOMAIN;
  const { burn } = select(irisReply, options.transferId, `the router ${router}`, (candidate) =>
    candidate.destinationDomain === domain && canReceive('xreserve', router, candidate) ? { burn: candidate } : null,
  );
  return { to: router, data: encode(burn) };
}

function claimOnRoutes(irisReply: unknown, { routes, routerVariant, transferId }: RouteClaimOptions): Claim {
  if (!Array.isArray(routes)) throw new ClaimError('invalid_route', 'routes is not the list that routes() gives');
  const { burn, route, chain } = select(irisReply, transferId, 'these routes', (candidate) => place(candidate, routes));
  const { chainId } = chain;
  const call = (selector: Hex) => encodeCall(selector, [{ bytes: burn.message }, { bytes: burn.attestation }]);
  switch (route.kind) {
    case 'mint': {
      const to = readAddress(chain.transmitter, about(route, 'transmitter'));
      const onlySender = burn.destinationCaller === 0n ? null : addressIn(burn.destinationCaller);
      return { to, data: call(RECEIVE_MESSAGE), chainId, onlySender };
    }
    case 'wrapper':
    case 'hook-wrapper': {
      if (!isHex(route.selector, 4)) throw about(route, 'selector')('is not 0x and 8 hex digits');
      const onlySender = route.kind === 'hook-wrapper' ? 'owner' : null;
      return { to: contractOf(route), data: call(route.selector), chainId, onlySender };
    }
    case 'xreserve':
      if (!routerVariant) {
        throw new ClaimError('unknown_variant', `Route ${route.name} is a router: pass its quote's routerVariant`);
      }
      return { to: contractOf(route), data: routerEncoder(routerVariant)(burn), chainId, onlySender: null };
    default:
      throw new ClaimError('unknown_kind', `Unknown kind of route "${String(route.kind)}": update xrelay-sdk`);
  }
}

/**
 * Finds a burn's route as the service does, but without the lists that only guard the operator's gas. A burn that names
 * a route's contract never falls through to a plain mint, which would leave the money in that contract.
 */
function place(burn: AttestedBurn, routes: Route[]): { burn: AttestedBurn; route: Route; chain: RouteChain } | null {
  const here = routes.flatMap((route) =>
    route.chains.filter(({ domain }) => domain === burn.destinationDomain).map((chain) => ({ burn, route, chain })),
  );
  const named = (word: bigint) => here.find(({ route }) => route.kind !== 'mint' && BigInt(contractOf(route)) === word);
  const owner = named(burn.destinationCaller) ?? named(burn.mintRecipient);
  if (owner) return canReceive(owner.route.kind, contractOf(owner.route), burn) ? owner : null;
  if (asksForAction(burn.hookData) || addressIn(burn.destinationCaller) === null) return null;
  return here.find(({ route }) => route.kind === 'mint') ?? null;
}

function canReceive(kind: Route['kind'], contract: Hex, { destinationCaller, mintRecipient }: AttestedBurn): boolean {
  const mayCall = [0n, BigInt(contract)].includes(destinationCaller);
  return mayCall && (kind !== 'xreserve' || mintRecipient === BigInt(contract));
}

/** Picks a burn by its content, since Iris lists a transaction's messages in no dependable order. */
function select<Match extends { burn: AttestedBurn }>(
  irisReply: unknown,
  transferId: string | undefined,
  receiver: string,
  matchOf: (burn: AttestedBurn) => Match | null,
): Match {
  const { burns, isPending } = readIrisReply(irisReply);
  const wanted = transferId?.toLowerCase();
  const matches = burns
    .filter((burn) => wanted === undefined || burn.transferId === wanted)
    .map(matchOf)
    .filter((match) => match !== null);
  const [match] = matches;
  if (match && matches.length === 1) return match;
  if (match) {
    const ids = matches.map(({ burn }) => burn.transferId).join(', ');
    throw new ClaimError('ambiguous', `The transaction has several burns to ${receiver}. Pass a transferId: ${ids}`);
  }
  if (isPending) throw new ClaimError('pending', 'Circle has not attested the burn yet');
  const which = wanted === undefined ? '' : ` with transferId ${wanted}`;
  throw new ClaimError('not_ours', `The transaction has no burn${which} that ${receiver} can receive`);
}

function routerEncoder(variant: RouterVariant): (burn: AttestedBurn) => Hex {
  const abi = routerAbi(variant, (message) => new ClaimError('unknown_variant', message));
  const relayFee = abi.takesRelayFee ? [0] : [];
  return ({ message, attestation }) =>
    encodeCall(abi.receiveAndForward, [{ bytes: message }, { bytes: attestation }, ...relayFee]);
}

const about = (route: Route, field: string) => (problem: string) =>
  new ClaimError('invalid_route', `The ${field} of route ${route.name} ${problem}`);

const contractOf = (route: Route): Hex => readAddress(route.contract, about(route, 'contract'));
