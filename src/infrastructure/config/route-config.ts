import { KNOWN_CHAINS } from '../../domain/cctp/chains.js';
import type { Client } from '../../domain/cctp/client.js';
import { defaultRule, mayUse, type Route } from '../../domain/cctp/route.js';
import { DEFAULT_ROUTE, isSameDeployment, type RelayPolicy, takesFee } from '../../domain/cctp/transfer.js';
import type { Address } from '../../domain/hex.js';
import { type CctpChainConfig, type cctpChainsOf, ETHEREUM } from './cctp-chains.js';
import { ConfigError } from './config-error.js';
import type { ConfigFile } from './file-schema.js';
import type { LoadedFile } from './read-config-file.js';
import type { Variables } from './variables.js';

/** Circle's CCTPHookWrapper has the function `relay(bytes,bytes)`. */
const HOOK_WRAPPER_SELECTOR = '0x564a5158';

/** One forwarded transfer uses this much gas on Circle's real contracts. */
export const FORWARD_GAS = 305_000n;

type Chains = ReturnType<typeof cctpChainsOf>;

/** Gives the policy that the variables set. A route's own settings are laid over it. */
export function basePolicy(env: Variables): RelayPolicy {
  return {
    intervalMs: env.SUBMITTER_POLL_INTERVAL_MS,
    maxRetries: env.MAX_RETRIES,
    confirmations: env.CONFIRMATIONS,
    relayFee: env.RELAY_FEE,
    fee: {
      priceFeed: env.RELAY_FEE_PRICE_FEED ?? null,
      markupPercent: env.RELAY_FEE_MARKUP_PERCENT,
      required: env.RELAY_FEE_REQUIRED,
      typicalGas: FORWARD_GAS,
    },
    minAmount: env.MIN_AMOUNT,
    maxGas: BigInt(env.MAX_GAS_PER_RELAY),
    fallbackHoldMs: env.FALLBACK_HOLD_MS,
    delayMs: 0,
    forwardingGraceMs: 0,
    // An Iris of the operator's own means a test network, whose deposits Circle has never heard of.
    followsLastMile: env.XRESERVE_API_URL !== undefined || env.IRIS_API_URL === undefined,
  };
}

/** Makes one Route for each route and chain: the default route first, then the file's in order. Throws ConfigError. */
export function routesOf(env: Variables, file: LoadedFile, chains: Chains): Route[] {
  const routes = env.ROUTER_ADDRESS && chains.ethereum ? [defaultRoute(env, env.ROUTER_ADDRESS, chains.ethereum)] : [];
  const problems: string[] = [];
  for (const [name, entry] of Object.entries(file.cctp?.routes ?? {})) {
    const at = (...keys: string[]) => file.locate('cctp', 'routes', name, ...keys);
    const isEthereum = (chain: string) => chain === ETHEREUM && !Object.hasOwn(file.chains, ETHEREUM);
    for (const chainName of new Set(entry.chains)) {
      const chain = isEthereum(chainName) ? chains.ethereum : chains.all.find((known) => known.name === chainName);
      const problem = chain ? networkFault(env, chain, routes) : missingChain(file, chainName);
      if (problem) problems.push(`${at('chains')}: ${problem}`);
      if (!chain || problem) continue;
      const route = routeOn(chain, { name, origin: at() }, entry, basePolicy(env), chain === chains.ethereum);
      const clash = contractFault(route, routes);
      if (clash) problems.push(`${at('contract')}: ${clash}`);
      else routes.push(route);
    }
  }
  for (const { origin, policy } of routes) {
    if (policy.fee.required && !takesFee(policy))
      problems.push(`${origin}: a fee is required, but RELAY_FEE is 0 and there is no feed`);
  }
  if (problems.length > 0) throw new ConfigError(problems);
  return routes;
}

function defaultRoute(env: Variables, router: Address, ethereum: CctpChainConfig): Route {
  const { name, chainId, transmitter, tokenMessenger, usdc, access } = ethereum;
  return {
    ...defaultRule({ chainId, contract: router }, tokenMessenger),
    ...{ chain: name, transmitter, usdc, selector: null, discover: false, origin: 'ROUTER_ADDRESS' },
    policy: { ...basePolicy(env), confirmations: access.sending.confirmations },
  };
}

type RouteEntry = NonNullable<ConfigFile['cctp']>['routes'][string];

function routeOn(
  chain: CctpChainConfig,
  named: Pick<Route, 'name' | 'origin'>,
  entry: RouteEntry,
  base: RelayPolicy,
  isEthereum: boolean,
): Route {
  const { chainId, domain, transmitter, tokenMessenger, usdc } = chain;
  const { kind, allow, discover, delayMs, forwardingGraceMs } = entry;
  return {
    ...{ ...named, kind, allow, discover, chain: chain.name, chainId, domain, transmitter, tokenMessenger, usdc },
    contract: entry.contract ?? transmitter,
    selector: kind === 'hook-wrapper' ? HOOK_WRAPPER_SELECTOR : (entry.function ?? null),
    from: entry.from ?? null,
    ignoreHooks: entry.ignoreHooks ?? false,
    policy: {
      ...{ ...base, delayMs, forwardingGraceMs },
      confirmations: chain.access.sending.confirmations,
      minAmount: entry.minAmount ?? base.minAmount,
      maxGas: BigInt(entry.maxGas ?? base.maxGas),
      ...(kind === 'xreserve' ? feeOf(entry, base, isEthereum) : noFee(base)),
      ...(kind !== 'xreserve' && { fallbackHoldMs: Infinity }),
    },
  };
}

const noFee = ({ fee }: RelayPolicy) => ({ relayFee: 0n, fee: { ...fee, priceFeed: null, required: false } });

function feeOf(
  { fee: own = {} }: RouteEntry,
  base: RelayPolicy,
  isEthereum: boolean,
): Pick<RelayPolicy, 'relayFee' | 'fee'> {
  const fee = {
    priceFeed: own.priceFeed ?? (isEthereum ? base.fee.priceFeed : null),
    markupPercent: own.markupPercent ?? base.fee.markupPercent,
    required: own.required ?? base.fee.required,
    typicalGas: BigInt(own.typicalGas ?? base.fee.typicalGas),
  };
  return { relayFee: own.minimum ?? base.relayFee, fee };
}

function missingChain({ chains }: ConfigFile, name: string): string {
  const entry = Object.hasOwn(chains, name) ? chains[name] : undefined;
  if (entry) return `chain ${entry.chainId} is not in the built-in table: set chains.${name}.cctp.domain`;
  // A misplaced URL or key must not be quoted.
  const quoted = /^[\w.-]{1,30}$/.test(name) ? ` ${name}` : '';
  const known = Object.keys(chains);
  const hint =
    name === ETHEREUM ? ', or set ETHEREUM_RPC_URL' : known.length > 0 ? `, or name one of ${known.join(', ')}` : '';
  return `unknown chain${quoted}: add it under \`chains\`${hint}`;
}

/** A burn names only a domain, and a mainnet shares its domain with its testnet, while each has an Iris of its own. */
function networkFault(env: Variables, { name, chainId, domain }: CctpChainConfig, earlier: Route[]): string | null {
  const twin = earlier.find((route) => route.domain === domain && route.chainId !== chainId);
  if (twin) return `${name} and ${twin.chain} both have domain ${domain}`;
  const isTestnet = KNOWN_CHAINS.get(chainId)?.isTestnet ?? env.IS_TESTNET;
  if (isTestnet === env.IS_TESTNET || env.IRIS_API_URL) return null;
  return `${name} is a ${isTestnet ? 'testnet' : 'mainnet'}, but IS_TESTNET is ${String(env.IS_TESTNET)}`;
}

function contractFault(route: Route, earlier: Route[]): string | null {
  if (route.kind === 'mint') return null;
  if (route.contract === route.transmitter) return 'this is the transmitter: use the kind mint, with no contract';
  const twin = earlier.find((other) => isSameDeployment(other, route));
  if (!twin) return null;
  return `${twin.name === DEFAULT_ROUTE ? 'ROUTER_ADDRESS' : `route ${twin.name}`} has the same contract on ${route.chain}`;
}

/** Warns of routes on which a stranger could spend the operator's gas without limit, or which would relay nothing. */
export function routeWarnings(routes: Route[], destinations: CctpChainConfig[], clients: Client[]): string[] {
  const warnings = routes.flatMap((route) => {
    const { name, allow, policy, chain, chainId } = route;
    if (name === DEFAULT_ROUTE) return [];
    if (allow !== 'anyone' && allow.recipients.length === 0) {
      const isUsed = allow.senders.length > 0 || clients.some((client) => mayUse(client, route));
      return isUsed ? [] : `Route ${name} has no \`allow\` and no client, so it holds every burn`;
    }
    const hasBudget = destinations.some((known) => known.chainId === chainId && known.dailyBudget !== null);
    if (hasBudget || policy.minAmount > 0n || policy.fee.required || policy.fee.priceFeed) return [];
    const remedy = `set its minAmount, or chains.${chain}.sending.dailyBudget`;
    return `Route ${name} has no minAmount and no budget on ${chain}, so anyone can make it pay for dust: ${remedy}`;
  });
  return [...new Set(warnings)];
}
