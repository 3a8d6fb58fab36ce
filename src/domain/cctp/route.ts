import { type Address, addressToWord, checksummed, eventTopic, type Hex, readableWord, ZERO_WORD } from '../hex.js';
import { POOL_PAYS } from '../sending/intent.js';
import { ETHEREUM_DOMAIN } from './chains.js';
import { type Client, clientsNamed } from './client.js';
import { asksForAction } from './hook-data.js';
import {
  type Burn,
  type BurnMessage,
  type Message,
  NOT_THE_MESSENGER,
  readBurnMessage,
  type Refused,
  refused,
} from './message.js';
import {
  DEFAULT_ROUTE,
  type Deployment,
  hasUnsignedTry,
  isSameDeployment,
  type RelayPolicy,
  type RouteKind,
  type Transfer,
} from './transfer.js';
import { decodeEitherLayout } from './xreserve.js';

// A route says which burns are delivered, where, and through what. Each message finds its own, in this order:
//
// 1. A message is a contract's if it names that contract as destinationCaller or as mintRecipient. If that contract
//    cannot take it, nothing does, because a plain mint would leave the money in the contract.
// 2. Any other message goes to the first mint route that admits it, by its lists or for a client that has posted it.
//    A post never moves a burn from a route that already admits it to one that would hold it longer.
// 3. If mint routes could take it and none admits it, it stays with the first of them, and is held.

/** The addresses in an allow list are padded to 32 bytes, as in a message. */
type Allow = 'anyone' | { senders: Hex[]; recipients: Hex[] };

/** These are the parts of a route, on one chain, that decide which messages are its own. Replicas share them. */
export interface RouteRule extends Deployment {
  name: string;
  kind: RouteKind;
  /** The CCTP domain of the route's chain. */
  domain: number;
  tokenMessenger: Address;
  /** The source domains that the route serves, or null for all. */
  from: number[] | null;
  allow: Allow;
  ignoreHooks: boolean;
  /** Replicas do not share a route's policy, so only our own routes have one. */
  policy?: RelayPolicy;
}

/** One route on one chain. A route of the file with three chains makes three of these. */
export interface Route extends RouteRule {
  /** The chain's name in `xrelay.yaml`. */
  chain: string;
  transmitter: Address;
  usdc: Address | null;
  /** The selector of a wrapper's function, which takes the message and the attestation. */
  selector: Hex | null;
  discover: boolean;
  policy: RelayPolicy;
  /** Where the route is configured, for messages: a file and its line, or a variable. */
  origin: string;
}

/** Describes the route that ROUTER_ADDRESS makes, here or on a replica that does not share its rules. */
export function defaultRule({ chainId, contract }: Deployment, tokenMessenger: Address): RouteRule {
  const open = { from: null, allow: 'anyone', ignoreHooks: false } as const;
  return { name: DEFAULT_ROUTE, kind: 'xreserve', chainId, contract, domain: ETHEREUM_DOMAIN, tokenMessenger, ...open };
}

export function ruleOf(route: RouteRule): RouteRule {
  const { name, kind, chainId, contract, domain, tokenMessenger, from, allow, ignoreHooks } = route;
  return { name, kind, chainId, contract, domain, tokenMessenger, from, allow, ignoreHooks };
}

/** Gives a short name to a list of rules, which changes when any of them does. */
export const versionOf = (rules: RouteRule[]): string => shortHash(rules.map(ruleOf));

/** A mint that names its caller is ours only while that wallet is, so the wallets are part of the routes' version. */
export const versionWithWallets = (version: string, wallets: Address[]): string =>
  version && shortHash([version, ...wallets.toSorted()]);

const shortHash = (value: unknown): string => eventTopic(JSON.stringify(value)).slice(2, 14);

/** Routing needs only these fields, which a burn's log has as well as its message. */
export type BurnTerms = Pick<Message, 'sourceDomain' | 'destinationDomain' | 'destinationCaller'> &
  Pick<Burn, 'amount' | 'mintRecipient' | 'messageSender' | 'hookData'>;

export interface Placement<Rule> {
  valid: true;
  route: Rule;
  /** Whether the route's lists or a client let us spend gas on the burn. */
  admitted: boolean;
  /** Who may pay for the relay, in order: the clients that admit it, and the operator if the lists do. */
  payers: string[];
}

export const mayUse = ({ routes }: Client, { name }: RouteRule): boolean => routes?.includes(name) ?? true;

/** A client that may use any of the `able` routes admits the burn, so it may pay whichever of them takes it. */
function placeOn<Rule extends RouteRule>(
  route: Rule,
  isListed: boolean,
  posters: Client[],
  able = [route],
): Placement<Rule> {
  const clients = posters.filter((client) => able.some((each) => mayUse(client, each))).map(({ name }) => name);
  const payers = isListed ? [...clients, POOL_PAYS] : clients;
  return { valid: true, route, admitted: payers.length > 0, payers };
}

/**
 * Finds the route of a message. `wallets` are ours, and a mint may name one of them as its only caller. `posters` are
 * the clients that have posted its job.
 */
export function routeMessage<Rule extends RouteRule>(
  bytes: Hex,
  routes: Rule[],
  wallets: Address[],
  posters: Client[] = [],
): (BurnMessage & Placement<Rule>) | Refused {
  const read = readBurnMessage(bytes);
  if (!read.valid) return read;
  const { message, burn } = read;
  const placed = routeBurn({ ...message, ...burn }, routes, wallets, posters);
  if (!placed.valid) return placed;
  // Any attested message can be as long as a burn, and the router's recovery path would trust its body.
  if (message.recipient !== addressToWord(placed.route.tokenMessenger)) {
    return refused(`recipient ${message.recipient} ${NOT_THE_MESSENGER}`);
  }
  return { ...read, ...placed };
}

export function routeBurn<Rule extends RouteRule>(
  burn: BurnTerms,
  routes: Rule[],
  wallets: Address[],
  posters: Client[] = [],
): Placement<Rule> | Refused {
  const here = routes.filter(({ domain }) => domain === burn.destinationDomain);
  const named = (word: Hex) => here.find(({ kind, contract }) => kind !== 'mint' && addressToWord(contract) === word);
  const owner = named(burn.destinationCaller) ?? named(burn.mintRecipient);
  const candidates = owner ? [owner] : here.filter(({ kind }) => kind === 'mint');
  const able = candidates.filter((route) => objectionOf(route, burn, wallets) === null);
  const listed = able.find((route) => admits(route, burn));
  const route = afterPosts(listed, able, burn, posters) ?? able[0];
  // A client's route may take a smaller burn than the listed one would, but only at that client's cost.
  const isListed = listed !== undefined && (listed === route || burn.amount >= (listed.policy?.minAmount ?? 0n));
  if (route) return placeOn(route, isListed, posters, able);

  // With nothing but the default route, its own reasons are given. Programs match on them.
  const isDefault = ({ name }: RouteRule) => name === DEFAULT_ROUTE;
  const objector = candidates[0] ?? (routes.every(isDefault) ? routes : here).find(isDefault);
  const unnamed = here.length > 0 ? ` for mintRecipient ${readableWord(burn.mintRecipient)}` : '';
  const noRoute = `destination domain ${burn.destinationDomain} has no route${unnamed}`;
  return refused((objector && objectionOf(objector, burn, wallets)) ?? noRoute);
}

/** Starts from the route whose lists admit the burn, and lets each post in turn move it to an earlier one. */
function afterPosts<Rule extends RouteRule>(
  listed: Rule | undefined,
  able: Rule[],
  burn: BurnTerms,
  posters: Client[],
): Rule | undefined {
  return posters.reduce(
    (present, client) =>
      able.find(
        (route) => route === present || (mayUse(client, route) && !(present && holdsLonger(route, present, burn))),
      ),
    listed,
  );
}

function holdsLonger({ policy }: RouteRule, { policy: present }: RouteRule, { amount }: BurnTerms): boolean {
  if (!policy || !present) return true;
  if (amount < present.minAmount) return false;
  const waitsLonger = policy.delayMs > present.delayMs || policy.forwardingGraceMs > present.forwardingGraceMs;
  return waitsLonger || amount < policy.minAmount || policy.maxGas < present.maxGas;
}

/** Says why a route cannot deliver a burn, whoever made it, or gives null if it can. */
function objectionOf(route: RouteRule, burn: BurnTerms, wallets: Address[]): string | null {
  const { name, kind, contract, domain, from } = route;
  const { sourceDomain, destinationDomain, destinationCaller, mintRecipient } = burn;
  // Only the default route is ever asked about another domain's burn.
  if (destinationDomain !== domain) return `destination domain ${destinationDomain} != ${domain} (Ethereum)`;
  const callers = kind === 'mint' ? wallets : [contract];
  if (destinationCaller !== ZERO_WORD && !callers.map(addressToWord).includes(destinationCaller)) {
    const expected =
      kind === 'mint' ? "a route's contract, a relayer wallet" : kind === 'xreserve' ? 'router' : 'wrapper';
    return `destinationCaller ${destinationCaller} != ${expected} or zero`;
  }
  if (kind === 'xreserve' && mintRecipient !== addressToWord(contract)) {
    return `mintRecipient ${readableWord(mintRecipient)} != router ${checksummed(contract)}`;
  }
  if (kind === 'mint' && !route.ignoreHooks && asksForAction(burn.hookData)) {
    return 'hookData asks for an action, which a plain mint would never run';
  }
  return from && !from.includes(sourceDomain) ? `route ${name} does not serve source domain ${sourceDomain}` : null;
}

export function admits(
  { allow, kind }: RouteRule,
  burn: Pick<BurnTerms, 'messageSender' | 'mintRecipient' | 'hookData'>,
): boolean {
  if (allow === 'anyone') return true;
  // Every burn to a router names the router as its mintRecipient, so the deposit's recipient counts too.
  const remote = kind === 'xreserve' ? decodeEitherLayout(burn.hookData)?.remoteRecipient : undefined;
  const isListed = (recipient: Hex) => recipient === burn.mintRecipient || recipient === remote;
  return allow.senders.includes(burn.messageSender) || allow.recipients.some(isListed);
}

/** Looks anew for the route of a stored transfer among those of its chain, since the file may have changed. */
export function reroute<Rule extends RouteRule>(
  transfer: Transfer,
  configured: { routes: Rule[]; clients: Client[] },
  wallets: Address[],
): Placement<Rule> | Refused {
  const routes = configured.routes.filter(({ chainId }) => chainId === transfer.chainId);
  const posters = clientsNamed(transfer.clients, configured.clients);
  const open = routes.find((route) => route.name === DEFAULT_ROUTE && isSameDeployment(route, transfer));
  if (open) return placeOn(open, true, posters);
  const placed = routeMessage(transfer.message, routes, wallets, posters);
  // A replica that lacks a contract's route would take the contract's burn for a plain mint, and strand the money.
  if (placed.valid && placed.route.kind === 'mint' && transfer.routeKind !== 'mint')
    return refused(`no route is named ${transfer.route}`);
  if (!placed.valid || placed.admitted) return placed;
  if (transfer.approved) return placeOn(placed.route, true, []);
  const isOrphan = transfer.admitted && !routes.some(({ name }) => name === transfer.route);
  return isOrphan ? refused(`no route is named ${transfer.route}`) : placed;
}

/** Says whether the routes or the clients now say something else of an unsigned try than when it was started. */
export function isOutdatedTry(
  transfer: Transfer,
  serving: { routes: Route[]; clients: Client[] },
  wallets: Address[],
): boolean {
  if (!hasUnsignedTry(transfer)) return false;
  const placed = reroute(transfer, serving, wallets);
  if (!placed.valid) return true;
  const isTooSmall = transfer.amount < placed.route.policy.minAmount && !transfer.released;
  const hasOtherPayers = JSON.stringify(placed.payers) !== JSON.stringify(transfer.payers);
  return isTooSmall || hasOtherPayers || placed.route.name !== transfer.route;
}

/** Ethereum is a source only when some route leads elsewhere. */
export const takesBurnsFromEthereum = (routes: RouteRule[]): boolean =>
  routes.some(({ domain }) => domain !== ETHEREUM_DOMAIN);
