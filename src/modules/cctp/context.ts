import {
  CCTP_POOL,
  type CctpContext,
  type CctpSettings,
  type ServedContract,
  SUBMIT_LOOP,
} from '../../application/cctp/ports.js';
import { cctpMetrics } from '../../application/cctp/telemetry.js';
import type { Signer, WalletPool } from '../../application/sending/signer.js';
import { TtlCache } from '../../application/ttl-cache.js';
import { ETHEREUM_DOMAIN, KNOWN_CHAINS } from '../../domain/cctp/chains.js';
import { defaultRule, type Route, type RouteRule, versionWithWallets } from '../../domain/cctp/route.js';
import { isSameDeployment, takesFee, type Transfer } from '../../domain/cctp/transfer.js';
import { type Address, toHex, ZERO_ADDRESS } from '../../domain/hex.js';
import type { CctpChainConfig } from '../../infrastructure/config/cctp-chains.js';
import type { CctpConfig } from '../../infrastructure/config/cctp-config.js';
import type { ChainAccess } from '../../infrastructure/config/chain-config.js';
import { FORWARD_GAS } from '../../infrastructure/config/route-config.js';
import type { CctpChain } from '../../infrastructure/evm/cctp/evm-circle-state.js';
import { receiptReader } from '../../infrastructure/evm/cctp/read-receipt.js';
import { SettlementSearch } from '../../infrastructure/evm/cctp/settlement-search.js';
import { EvmChain } from '../../infrastructure/evm/evm-chain.js';
import type { Priority } from '../../infrastructure/evm/pacer.js';
import { RpcPool } from '../../infrastructure/evm/rpc-pool.js';
import { HttpIris } from '../../infrastructure/iris/http-iris.js';
import { HttpXReserveApi } from '../../infrastructure/iris/http-xreserve.js';
import { pgCctpStores, pgPriceStore } from '../../infrastructure/postgres/cctp/pg-cctp-stores.js';
import { pgOutbox, type Subscribers } from '../../infrastructure/postgres/cctp/pg-event-store.js';
import { pgTransferQueue } from '../../infrastructure/postgres/cctp/pg-transfer-store.js';
import type { Database } from '../../infrastructure/postgres/database.js';
import { firstReleaseSeenAt, heldLeases } from '../../infrastructure/postgres/pg-leases.js';
import { PgLedger } from '../../infrastructure/postgres/sending/pg-ledger.js';
import { loadSigners } from '../../infrastructure/signers/load-signers.js';
import { StandardWebhook } from '../../infrastructure/standard-webhook.js';
import type { SubmitNote, WebhookFeed } from '../../interfaces/jobs/cctp.js';
import type { Platform } from '../platform.js';
import type { ChainSender } from '../sending/chain-sender.js';
import type { Senders } from '../sending/sending.module.js';
import { type Adapters, adaptersFor, type ChainClients } from './receivers.js';

const SIGHTING_TTL_MS = 10_000;
const SIGHTING_WINDOW_MS = 60_000;

/** A relay uses this much gas on Circle's real contracts. A wrapper's is unknown, and taken to be like a router's. */
const TYPICAL_GAS = { mint: 186_000n, other: FORWARD_GAS };

export const routesTo = ({ chainId }: CctpChainConfig, { settings }: CctpConfig): Route[] =>
  settings.serving.routes.filter((route) => route.chainId === chainId);

/** The same wallets serve every chain, and each chain has a budget of its own. */
export function cctpPool(signers: Signer[], destination: CctpChainConfig, config: CctpConfig): WalletPool {
  const routes = routesTo(destination, config);
  return {
    name: CCTP_POOL,
    signers,
    dailyBudget: destination.dailyBudget,
    payerBudgets: new Map(config.clients.map(({ name, budgets }) => [name, budgets.get(destination.chainId) ?? null])),
    typicalGas: TYPICAL_GAS[routes.every(({ kind }) => kind === 'mint') ? 'mint' : 'other'],
    callerMatters: routes.some(({ policy }) => takesFee(policy)),
  };
}

export const subscribersOf = ({ webhook, clients }: CctpConfig): Subscribers => ({
  operator: webhook !== null,
  clientsWithoutWebhook: clients.filter((client) => !client.webhook).map(({ name }) => name),
});

/** Pairs each webhook, the operator's and the clients', with its outbox. */
export function webhooksOf({ database }: Platform, { webhook, clients }: CctpConfig): WebhookFeed[] {
  return [{ name: null, webhook }, ...clients].flatMap(({ name, webhook: target }) =>
    target ? { outbox: pgOutbox(database.manager, name), endpoint: new StandardWebhook(target) } : [],
  );
}

export async function createContext(platform: Platform, config: CctpConfig, senders: Senders): Promise<CctpContext> {
  const { database, runtime, log, meter } = platform;
  const { settings } = config;
  const signers = await loadSigners(config.keys);
  const wallets = signers.map(({ address }) => address);
  const sources = new Map<number, CctpChain>();
  for (const { entry, domain, tokenMessenger, access } of config.chains) {
    if (entry?.cctp)
      sources.set(domain, { tokenMessenger, rpc: new RpcPool({ ...access.rpc, priority: 'quote' }, log) });
  }
  const served = config.destinations.flatMap((destination) => {
    const sender = senders.on(destination.access);
    sender.sendFrom(cctpPool(signers, destination, config));
    return serve(
      routesTo(destination, config),
      { sources, wallets, priceMaxAgeMs: config.priceMaxAgeMs },
      destination.access,
      sender,
      platform,
    );
  });
  const transmitterOf = (transfer: Transfer) =>
    served.find(({ routes }) => isSameDeployment(routes[0], transfer))?.transmitter() ??
    [...config.chains, ...KNOWN_CHAINS.values()].find(({ chainId }) => chainId === transfer.chainId)?.transmitter ??
    null;
  const live = new TtlCache(runtime.clock, Math.min(settings.polling.intervalMs, 1000), () =>
    liveRoutes(database, settings),
  );
  const sightings = new TtlCache(
    runtime.clock,
    SIGHTING_TTL_MS,
    () => firstReleaseSeenAt(database, Math.max(SIGHTING_WINDOW_MS, 3 * settings.polling.intervalMs)),
    { keepsFailures: false },
  );
  return {
    ...runtime,
    ...settings,
    serving: { ...settings.serving, routesVersion: versionWithWallets(settings.serving.routesVersion, wallets) },
    ...pgCctpStores(database, runtime.wakeups, subscribersOf(config), settings.serving),
    metrics: cctpMetrics(meter, settings.serving),
    ledger: new PgLedger(database.manager),
    iris: new HttpIris(config.iris.url, config.iris.timeoutMs),
    xReserveApi: config.xReserveUrl === null ? null : new HttpXReserveApi(config.xReserveUrl, config.iris.timeoutMs),
    served,
    receipts: receiptReader(transmitterOf),
    wallets,
    liveRoutes: () => live.get(null),
    mayHaveOldSender: async () => (await sightings.get(null)) !== undefined,
  };
}

/** Wires each contract that the routes of one chain call. */
function serve(
  routes: Route[],
  shared: Pick<ChainClients, 'sources' | 'wallets' | 'priceMaxAgeMs'>,
  access: ChainAccess,
  sender: ChainSender,
  { database, log, meter }: Platform,
): (ServedContract & Adapters)[] {
  const poolAt = (priority: Priority) =>
    new RpcPool({ ...access.rpc, urls: access.senderRpc.urls, meter, priority }, log);
  const searchRpc = poolAt('history');
  const search = new SettlementSearch(searchRpc, new EvmChain(searchRpc, access.finality));
  const priceStore = (feed: Address) => pgPriceStore(database.manager, sender.chainId, feed);
  const clients = { ...shared, priceStore, rpc: sender.rpc, chain: sender.chain, search, quoteRpc: poolAt('quote') };
  return routes
    .filter((route) => routes.find((first) => isSameDeployment(first, route)) === route)
    .map((first) => ({
      ...adaptersFor(first, clients, log),
      routes: [first, ...routes.filter((route) => route !== first && isSameDeployment(route, first))],
      queue: pgTransferQueue(database.manager, first),
      senderObstacle: (from) => sender.wallets.obstacleFor(CCTP_POOL, from),
    }));
}

/** Each submitter's lease names its contract and holds its routes. Version 0.1.0 leaves none, and has only the default. */
async function liveRoutes(database: Database, { serving, sources }: CctpSettings): Promise<RouteRule[]> {
  const leases: { name: string; note: SubmitNote | null }[] = await heldLeases(database, `${SUBMIT_LOOP}:`);
  const others = leases.flatMap(({ name, note }) => {
    const [chainId, contract = ''] = name.split(':');
    const messenger = sources.get(ETHEREUM_DOMAIN)?.tokenMessenger ?? ZERO_ADDRESS;
    return note?.routes ?? defaultRule({ chainId: Number(chainId), contract: toHex(contract) }, messenger);
  });
  const isOurs = (other: RouteRule) =>
    serving.routes.some((route) => route.name === other.name && isSameDeployment(route, other));
  return [...serving.routes, ...others.filter((other) => !isOurs(other))];
}
