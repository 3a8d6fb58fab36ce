import {
  diagnoseAttesters,
  diagnoseBlacklist,
  diagnoseFees,
  diagnoseIris,
  diagnoseJobs,
} from '../../application/cctp/health.js';
import { type Diagnosis, examine } from '../../application/diagnosis.js';
import { SILENT_LOG } from '../../application/runtime.js';
import type { Signer } from '../../application/sending/signer.js';
import { DEFAULT_ROUTE } from '../../domain/cctp/transfer.js';
import type { CctpChainConfig } from '../../infrastructure/config/cctp-chains.js';
import type { CctpConfig } from '../../infrastructure/config/cctp-config.js';
import type { ChainConfig } from '../../infrastructure/config/chain-config.js';
import { diagnoseRoute } from '../../infrastructure/evm/cctp/diagnose-route.js';
import { diagnoseRouter } from '../../infrastructure/evm/cctp/diagnose-router.js';
import { SettlementSearch } from '../../infrastructure/evm/cctp/settlement-search.js';
import { diagnoseContracts, diagnoseDomain, diagnoseEndpoints } from '../../infrastructure/evm/diagnose-chain.js';
import { EvmChain } from '../../infrastructure/evm/evm-chain.js';
import { RpcPool } from '../../infrastructure/evm/rpc-pool.js';
import { HttpIris } from '../../infrastructure/iris/http-iris.js';
import { pgCctpStores } from '../../infrastructure/postgres/cctp/pg-cctp-stores.js';
import { NO_SUBSCRIBERS } from '../../infrastructure/postgres/cctp/pg-event-store.js';
import type { Database } from '../../infrastructure/postgres/database.js';
import { loadSigners } from '../../infrastructure/signers/load-signers.js';
import { systemClock } from '../../infrastructure/system-clock.js';
import { diagnoseWallets } from '../sending/doctor.js';
import { cctpPool, routesTo } from './context.js';
import { adaptersFor } from './receivers.js';

export async function diagnoseCctp(config: CctpConfig, database: Database | null): Promise<Diagnosis[]> {
  const stores = database && pgCctpStores(database, { wake: () => undefined }, NO_SUBSCRIBERS, config.settings.serving);
  const now = systemClock.now();
  const iris = new HttpIris(config.iris.url, config.iris.timeoutMs);
  const cooldown = (await stores?.cooldown.current(now)) ?? null;
  const keysRemedy = 'Check the keystore and its password, or the KMS key and its credentials.';
  let signers: Signer[] = [];
  const keys = await examine('Keys', keysRemedy, async () => {
    signers = await loadSigners(config.keys);
    return [];
  });
  const destinations = config.destinations.map((destination) => openDestination(destination, config, signers));
  const circle = destinations[0]?.routes[0]?.forQuotes.circle;
  const findings = await Promise.all([
    ...destinations.map((destination) => diagnoseDestination(destination, database)),
    diagnoseIris(iris, cooldown).then(async (finding) =>
      finding.verdict === 'ok' && circle
        ? [finding, ...(await ifAnswered(diagnoseAttesters(iris, circle)))]
        : [finding],
    ),
    stores ? diagnoseJobs(stores.index, now) : [],
  ]);
  return [...keys, ...findings.flat()];
}

/** A check that fails for want of a contract or of Iris is dropped, because their own checks report the fault. */
const ifAnswered = (check: Promise<Diagnosis[]>) => check.catch((): Diagnosis[] => []);

function openDestination(destination: CctpChainConfig, config: CctpConfig, signers: Signer[]) {
  const rpc = new RpcPool(destination.access.rpc, SILENT_LOG);
  const chain = new EvmChain(rpc, destination.access.finality);
  const wallets = signers.map(({ address }) => address);
  const clients = { rpc, chain, search: new SettlementSearch(rpc, chain), quoteRpc: rpc, sources: new Map(), wallets };
  // The doctor changes nothing, and reports the feed's own answer, so it keeps no price.
  const priceStore = () => ({ read: () => Promise.resolve(null), save: () => Promise.resolve() });
  const pricing = { priceStore, priceMaxAgeMs: config.priceMaxAgeMs };
  const routes = routesTo(destination, config).map((route) => ({
    route,
    ...adaptersFor(route, { ...clients, ...pricing }, SILENT_LOG),
  }));
  return { ...destination, rpc, routes, wallets, pool: cctpPool(signers, destination, config) };
}

async function diagnoseDestination(destination: ReturnType<typeof openDestination>, database: Database | null) {
  const { access, entry, rpc, routes, wallets, pool } = destination;
  const checkRoute = ({ route, ...adapters }: (typeof routes)[number]) =>
    route.name === DEFAULT_ROUTE
      ? examine('Router', 'Check ROUTER_ADDRESS, and that an endpoint above is OK.', () =>
          diagnoseRouter(rpc, { ...route, relayFee: route.policy.relayFee }),
        )
      : examine(
          `Route ${route.name} on ${route.chain}`,
          "Check that route, and that the chain's endpoints are OK.",
          () => diagnoseRoute(rpc, route, adapters, wallets),
        );
  const router = routes.find(({ route }) => route.kind === 'xreserve');
  // The endpoints in the file are checked with their chain.
  const hasOwnEndpoints = !entry || access.rpc.urls.some((url) => !entry.rpc.includes(url));
  const findings = await Promise.all([
    hasOwnEndpoints ? diagnoseEndpoints(access.rpc, access.finality, 'ETHEREUM_RPC_URL') : [],
    ...routes.map(checkRoute),
    ...routes.map(({ route, ...adapters }) =>
      examine(`Fee of route ${route.name}`, 'Check its fee settings.', () =>
        diagnoseFees({ ...adapters, routes: [route] }),
      ),
    ),
    wallets.length > 0 ? diagnoseWallets(access, rpc, [pool], database) : [],
    router ? ifAnswered(diagnoseBlacklist(router.forQuotes.circle, wallets, pool.callerMatters ?? false)) : [],
  ]);
  return findings.flat();
}

export async function diagnoseDiscovery(
  config: CctpConfig | null,
  { name }: ChainConfig,
  rpc: RpcPool,
): Promise<Diagnosis[]> {
  const source = config?.discovery.find((found) => found.source.name === name)?.source;
  if (!source) return [];
  const { tokenMessenger, transmitter, domain } = source;
  return [
    ...(await diagnoseContracts(rpc, name, { tokenMessenger })),
    ...(await diagnoseDomain(rpc, name, { key: 'cctp', contract: transmitter, domain })),
  ];
}
