import { chainNameOf, KNOWN_CHAINS, USUAL_CONTRACTS } from '../../../domain/cctp/chains.js';
import { networkOf, networkRefusal } from '../../../domain/cctp/selftest/networks.js';
import type { Address } from '../../../domain/hex.js';
import { Stop } from './journal.js';
import type { Chain, IrisWitness, RouteChain, SelftestPorts, SelftestRequest, ServedRoute, Wallet } from './ports.js';

/** This is all that a run knows before it burns or resumes. */
export interface Setting extends Pick<SelftestPorts, 'clock' | 'journal' | 'service' | 'build'> {
  route: ServedRoute;
  source: Chain;
  sourceDomain: number;
  wallet: Wallet | null;
  destination: Chain;
  target: RouteChain & { usdc: Address };
  iris: IrisWitness;
  /** A block is final at this depth, or by the node's tag if there is none. */
  depth: { blocks: number; isGuess: boolean } | null;
  isLocal: boolean;
  pause(): Promise<void>;
}

/** Two of Ethereum's epochs stand in for finality on a node that has no tag for it. */
const DEPTH_WITHOUT_TAG = 64;
const POLL_MS = { local: 250, public: 2000 };

/** Finds the route and its chains, and refuses whatever does not fit together. It sends no transaction. */
export async function survey(ports: SelftestPorts, request: SelftestRequest): Promise<Setting> {
  const { service, journal, clock } = ports;
  await service.verifyAccess();
  const route = pickRoute(await service.routes(), request.route);
  journal.facts.route = route.name;

  const candidates = pickChains(route, request.to);
  const { chain: source, wallet, domain } = await ports.openSource();
  const destination = await ports.openDestination(candidates);
  Object.assign(journal.facts, { sourceChainId: source.chainId, destinationChainId: destination.chainId });
  const refusal = networkRefusal(source.chainId, destination.chainId, request.allowMainnet ?? false);
  if (refusal) throw new Stop(refusal);
  const target = candidates.find(({ chainId }) => chainId === destination.chainId);
  if (!target) {
    throw new Stop(`The destination's node is on chain ${destination.chainId}, and not on ${listed(candidates)}.`);
  }
  const usdc = await verifyDestination(destination, route, target);
  const sourceDomain = domain ?? KNOWN_CHAINS.get(source.chainId)?.domain ?? (await askDomain(source));

  const lacksTag = (await destination.finalized()) === null;
  const blocks = request.finality ?? (lacksTag ? DEPTH_WITHOUT_TAG : null);
  if (lacksTag) {
    journal.surprise('destination node', `It has no \`finalized\` tag, so ${String(blocks)} blocks count as final`);
  }
  if ((await journal.tolerate('destination node', () => destination.canSimulate())) === false) {
    journal.surprise('destination node', 'It has no eth_simulateV1, with which the service foresees an outcome');
  }
  const isLocal = networkOf(destination.chainId) === 'local';
  return {
    ...{ ...ports, route, source, sourceDomain, wallet, destination, isLocal },
    target: { ...target, usdc },
    iris: ports.openIris(source.chainId),
    depth: blocks === null ? null : { blocks, isGuess: request.finality === undefined },
    pause: () => clock.sleep(isLocal ? POLL_MS.local : POLL_MS.public),
  };
}

const listed = (chains: RouteChain[]): string =>
  chains.map(({ name, chainId }) => `${name} (chain id ${chainId})`).join(' or ');

function pickRoute(routes: ServedRoute[], name: string | undefined): ServedRoute {
  const [route, another] = routes.filter((served) => served.name === (name ?? served.name));
  if (route && !another) return route;
  const names = routes.map((served) => served.name).join(', ') || 'none';
  throw new Stop(`${name ? `The service has no route ${name}` : 'Choose a route with --route'}. It has: ${names}.`);
}

function pickChains({ name, chains }: ServedRoute, to: string | undefined): RouteChain[] {
  const named = chains.filter((chain) => !to || [chain.name, `${chain.domain}`, `${chain.chainId}`].includes(to));
  if (named.length === 0) throw new Stop(`Route ${name} leads to ${listed(chains)}, and not to ${String(to)}.`);
  return named;
}

/** Checks the service's description of the destination against the chain, and gives its USDC. */
async function verifyDestination(chain: Chain, { contract }: ServedRoute, target: RouteChain): Promise<Address> {
  const [name, known] = [chainNameOf(chain.chainId), KNOWN_CHAINS.get(chain.chainId)];
  if ((await chain.domainOf(target.transmitter)) !== target.domain) {
    throw new Stop(`The transmitter ${target.transmitter} on ${name} does not serve domain ${target.domain}.`);
  }
  if (contract && !(await chain.hasCode(contract))) throw new Stop(`The route's ${contract} has no code on ${name}.`);
  const usdc = target.usdc ?? known?.usdc ?? (await chain.usdcOf(contract));
  if (!usdc || !(await chain.hasCode(usdc))) {
    throw new Stop(`The service names no USDC that exists on ${name}: set that chain's cctp.usdc in its xrelay.yaml.`);
  }
  return usdc;
}

async function askDomain(source: Chain): Promise<number> {
  for (const { transmitter } of Object.values(USUAL_CONTRACTS)) {
    const domain = await source.domainOf(transmitter);
    if (domain !== null) return domain;
  }
  throw new Stop(
    `Chain ${source.chainId} has no CCTP transmitter at Circle's addresses. Give it a cctp.domain in xrelay.yaml, and name it with --from.`,
  );
}
