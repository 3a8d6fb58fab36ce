import type { CctpSettings } from '../../application/cctp/ports.js';
import { KNOWN_CHAINS } from '../../domain/cctp/chains.js';
import { NO_ROUTER } from '../../domain/cctp/job.js';
import { type Route, versionOf } from '../../domain/cctp/route.js';
import { DEFAULT_ROUTE } from '../../domain/cctp/transfer.js';
import { type CctpChainConfig, cctpChainsOf, sourcesOf } from './cctp-chains.js';
import { clientsOf } from './client-config.js';
import { ConfigError } from './config-error.js';
import type { LoadedFile } from './read-config-file.js';
import { basePolicy, routesOf } from './route-config.js';
import type { Variables } from './variables.js';

const IRIS_URLS = { mainnet: 'https://iris-api.circle.com', testnet: 'https://iris-api-sandbox.circle.com' };

const XRESERVE_URLS = {
  mainnet: 'https://xreserve-api.circle.com',
  testnet: 'https://xreserve-api-testnet.circle.com',
};

export type CctpConfig = NonNullable<ReturnType<typeof cctpOf>>;

/** Gives the CCTP lane's configuration, or null when that lane is off. Bad routes throw ConfigError. */
export function cctpOf(env: Variables, file: LoadedFile) {
  const chains = cctpChainsOf(env, file);
  const routes = routesOf(env, file, chains);
  const [first] = routes;
  if (!first) return null;
  const ofFile = routes.filter(({ name }) => name !== DEFAULT_ROUTE);
  const home = first.name === DEFAULT_ROUTE ? { chainId: first.chainId, contract: first.contract } : NO_ROUTER;
  const destinations = chains.all.filter(({ chainId }) => routes.some((route) => route.chainId === chainId));
  // A mainnet and its testnet may both be in the file for another lane, and only a destination's domain is checked.
  const configured = [...chains.all.filter((chain) => chain.entry?.cctp), ...destinations];
  const clients = clientsOf(env, file, routes);
  const network = env.IS_TESTNET ? 'testnet' : 'mainnet';
  const hasLastMile = routes.some(({ kind, policy }) => kind === 'xreserve' && policy.followsLastMile);
  return {
    clients,
    xReserveUrl: hasLastMile ? (env.XRESERVE_API_URL ?? XRESERVE_URLS[network]) : null,
    priceMaxAgeMs: env.RELAY_FEE_PRICE_MAX_AGE_MS,
    ethereum: chains.ethereum?.access ?? null,
    chains: chains.all,
    destinations,
    discovery: discoveryOf(env, routes, chains.all),
    keys: {
      privateKeys: env.RELAYER_PRIVATE_KEY ?? [],
      keystores: { paths: env.RELAYER_KEYSTORE ?? [], password: env.RELAYER_KEYSTORE_PASSWORD ?? '' },
      kms: { keyIds: env.RELAYER_KMS_KEY_ID ?? [], timeoutMs: env.RPC_TIMEOUT_MS },
    },
    iris: {
      url: env.IRIS_API_URL ?? IRIS_URLS[network],
      timeoutMs: env.IRIS_TIMEOUT_MS,
    },
    webhook: env.WEBHOOK_URL ? { url: env.WEBHOOK_URL, secrets: env.WEBHOOK_SECRET ?? [] } : null,
    settings: {
      serving: {
        home,
        routes,
        clients: clients.map(({ name, routes }) => ({ name, routes })),
        routesVersion: ofFile.length > 0 ? versionOf(ofFile) : '',
      },
      sources: sourcesOf(env, configured),
      polling: {
        intervalMs: env.POLL_CYCLE_INTERVAL_MS,
        timeoutMs: env.ATTESTATION_TIMEOUT_MS,
        pendingTimeoutMs: env.PENDING_ATTESTATION_TIMEOUT_MS,
        requestsPerSecond: env.IRIS_RATE_LIMIT_PER_SECOND,
        cooldownMs: env.IRIS_COOLDOWN_MS,
      },
      relaying: basePolicy(env),
      limits: { openJobs: env.MAX_OPEN_JOBS, eventStreams: env.MAX_EVENT_STREAMS },
    } satisfies CctpSettings,
  };
}

/** Lists each source chain of the file with a route whose burns are looked for on it. Throws ConfigError. */
function discoveryOf(env: Variables, routes: Route[], chains: CctpChainConfig[]) {
  const isWanted = ({ name, domain, from, discover }: Route, source: CctpChainConfig): boolean => {
    const { entry, chainId } = source;
    if (!entry || source.domain === domain || (from && !from.includes(source.domain))) return false;
    if (name === DEFAULT_ROUTE) return entry.cctp !== undefined && entry.cctp.discover !== false;
    const isOurNetwork = KNOWN_CHAINS.get(chainId)?.isTestnet === env.IS_TESTNET;
    return discover && (isOurNetwork || entry.cctp !== undefined || env.IRIS_API_URL !== undefined);
  };
  const found = chains.flatMap((source) => {
    const names = new Set(routes.filter((route) => isWanted(route, source)).map(({ name }) => name));
    return [...names].map((route) => ({ route, source }));
  });
  const blind = routes.find(({ name, discover }) => discover && !found.some(({ route }) => route === name));
  if (blind)
    throw new ConfigError([`${blind.origin}: it has \`discover: true\`, but none of its sources is under \`chains\``]);
  return found;
}
