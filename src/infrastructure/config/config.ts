import { parseDatabaseUrl } from '../postgres/database-url.js';
import { secretsInUrl } from '../telemetry/logger.js';
import { type CctpConfig, cctpOf } from './cctp-config.js';
import { type ChainConfig, chainsOf, type Entry, interopOf } from './chain-config.js';
import { collect, ConfigError } from './config-error.js';
import { type Environment, readValue } from './environment.js';
import { configFileWith, type LaneKey, laneValue } from './file-schema.js';
import { idleSettings } from './idle-settings.js';
import { proxySecrets, readProxies } from './proxies.js';
import { type LoadedFile, readConfigFile } from './read-config-file.js';
import { misspellingsIn, readStorageVariables, readVariables } from './read-variables.js';
import { routeWarnings } from './route-config.js';
import type { Variables } from './variables.js';

export type Config = ReturnType<typeof loadConfig>;

/** Reads the variables and `xrelay.yaml`, and groups the values by who needs them. Bad input throws ConfigError. */
export function loadConfig(environment: Environment, laneKeys: LaneKey[] = []) {
  const { env, file, cctp, proxies, idleWarnings } = readEverything(environment, laneKeys);
  const isFollowed = (chain: Entry) =>
    hasLaneBesidesCctp(chain, laneKeys) || Boolean(cctp?.discovery.some(({ source }) => source.entry === chain));
  const chains = chainsOf(file, env, cctp?.ethereum ?? null, isFollowed);
  return {
    logLevel: env.LOG_LEVEL,
    secrets: [...secretsOf(env, file, laneKeys), ...proxySecrets(proxies)],
    proxies,
    database: databaseOf(env),
    api: {
      host: env.API_HOST,
      port: env.API_PORT,
      requestsPerSecond: env.API_RATE_LIMIT_PER_SECOND,
      trustProxy: env.TRUST_PROXY,
      adminToken: env.ADMIN_TOKEN ?? null,
      clients: cctp?.clients ?? [],
      requiresKey: env.REQUIRE_API_KEY,
      opsPort: env.OPS_PORT ?? null,
    },
    retentionDays: env.RETENTION_DAYS ?? null,
    reorgRetentionDays: env.REORG_RETENTION_DAYS ?? null,
    databaseSizeAlertBytes: env.DATABASE_SIZE_ALERT_GB * 1e9,
    scraperUrl: env.SCRAPER_DATABASE_URL ?? null,
    cctp,
    chains,
    interop: interopOf(file, env),
    warnings: [...warningsAbout(env, file, environment, cctp, chains), ...idleWarnings],
  };
}

function hasLaneBesidesCctp(chain: Entry, laneKeys: LaneKey[]): boolean {
  const lanes = [chain.hyperlane, chain.interop, ...laneKeys.map((key) => laneValue(chain, key))];
  return lanes.some((lane) => lane !== undefined);
}

/** Reading goes on after a problem, so that the operator sees all problems at once. */
function readEverything(environment: Environment, laneKeys: LaneKey[]) {
  const problems: string[] = [];
  const file = collect(problems, () => readConfigFile(environment, configFileWith(laneKeys)));
  const chains = Object.values(file?.chains ?? {});
  const hasOtherLane = chains.some((chain) => hasLaneBesidesCctp(chain, laneKeys));
  const needsRouter = file !== null && (!hasOtherLane || file.clients !== undefined || chains.some(({ cctp }) => cctp));
  // A file that cannot be read may have routes, so it leaves open whether the router's variables are needed.
  const needs = !file ? 'unknown' : file.cctp ? 'key' : needsRouter ? 'router' : 'nothing';
  const env = collect(problems, () => readVariables(environment, needs));
  if (problems.some((problem) => problem.endsWith('ROUTER_ADDRESS')) && chains.length > 0 && !hasOtherLane)
    problems.push('No chain has a `hyperlane` or `interop` key, so the CCTP variables are required, or `cctp.routes`');
  if (file) problems.push(...misspellingsIn(environment, file.uses));
  const lane = env && file && collect(problems, () => ({ cctp: cctpOf(env, file) }));
  const idle = env && file && lane && idleSettings(env, file, lane.cctp, environment, laneKeys);
  if (idle) problems.push(...idle.refusals);
  const proxies = collect(problems, () => readProxies(environment));
  if (!env || !file || !lane || !idle || !proxies || problems.length > 0) throw new ConfigError(problems);
  return { env, file, ...lane, proxies, idleWarnings: idle.warnings };
}

export function loadStorageConfig(environment: Environment) {
  const env = readStorageVariables(environment);
  return { database: databaseOf(env), secrets: databaseSecrets(env) };
}

type StorageVariables = ReturnType<typeof readStorageVariables>;
export type DatabaseConfig = ReturnType<typeof databaseOf>;

function databaseOf(env: StorageVariables) {
  return { url: env.DATABASE_URL, dataDir: env.DATA_DIR, leaseTtlMs: env.LEASE_TTL_MS, sqlitePath: env.DB_PATH };
}

function databaseSecrets({ DATABASE_URL, SCRAPER_DATABASE_URL }: StorageVariables): string[] {
  return [DATABASE_URL, SCRAPER_DATABASE_URL].flatMap((url) =>
    url ? [url, parseDatabaseUrl(url)?.password ?? ''] : [],
  );
}

function secretsOf(env: Variables, { chains, interop, clients = {} }: LoadedFile, laneKeys: LaneKey[]): string[] {
  const urlsInFile = Object.values(chains).flatMap(({ rpc, sending }) => [rpc, sending?.rpc]);
  const keys = [env.RELAYER_PRIVATE_KEY, interop?.relayKeys, interop?.claimKeys].flatMap((list) => list ?? []);
  const urls = [env.ETHEREUM_RPC_URL, env.ETHEREUM_SEND_RPC_URL, ...urlsInFile].flatMap((list) => list ?? []);
  return [
    ...keys.map((key) => key.slice(2)),
    // Providers put the network's name in the URL. A chain's name is no secret, and log lines need it.
    ...urls.flatMap(secretsInUrl).filter((part) => !Object.hasOwn(chains, part)),
    ...laneKeys.flatMap((key) =>
      Object.values(chains)
        .map((chain) => laneValue(chain, key))
        .flatMap((value) => (value === undefined ? [] : (key.secrets?.(value) ?? []))),
    ),
    ...databaseSecrets(env),
    ...Object.values(clients).flatMap(({ keys, webhook }) => [
      ...keys,
      ...(webhook ? [webhook.url, ...webhook.secret] : []),
    ]),
    env.ADMIN_TOKEN ?? '',
    ...(env.WEBHOOK_URL ? [env.WEBHOOK_URL] : []),
    ...(env.WEBHOOK_SECRET ?? []),
    env.RELAYER_KEYSTORE_PASSWORD ?? '',
    interop?.keystorePassword ?? '',
    ...(interop?.webhook ? [interop.webhook.url, ...interop.webhook.secret] : []),
  ];
}

function warningsAbout(
  env: Variables,
  file: LoadedFile,
  environment: Environment,
  cctp: CctpConfig | null,
  chains: ChainConfig[],
): string[] {
  const { interop } = file;
  const unguarded =
    env.MIN_AMOUNT === 0n &&
    env.RELAY_FEE === 0n &&
    !env.RELAY_FEE_PRICE_FEED &&
    !env.REQUIRE_API_KEY &&
    cctp?.destinations[0]?.dailyBudget === null;
  const warnings: string[] = [];
  // Compose and Helm pass a value that nobody gave as an empty one, so it cannot stop the start.
  if (environment.IS_TESTNET !== undefined && readValue(environment, 'IS_TESTNET', false) === undefined)
    warnings.push('IS_TESTNET is empty, which means mainnet');
  if (env.ROUTER_ADDRESS && !env.IS_TESTNET && unguarded) {
    warnings.push(
      'Mainnet with no MIN_AMOUNT, RELAY_FEE or DAILY_GAS_BUDGET_ETH: anyone can make this relayer pay for dust',
    );
  }
  if (env.ADMIN_TOKEN && env.ADMIN_TOKEN.length < 16) warnings.push('ADMIN_TOKEN is short enough to be guessed');
  if (interop?.sponsored.length === 0 && !chains.some((chain) => chain.interop?.gasTank)) {
    warnings.push('OP interop has no gas tank and sponsors nothing, so nothing will be relayed');
  }
  for (const { name, chainId, isFollowed, cctp: overrides } of chains) {
    const isDestination = cctp?.destinations.some((destination) => destination.chainId === chainId);
    if (!isFollowed && !isDestination && !overrides) warnings.push(`Chain ${name} has no lane, so it is not used`);
  }
  return [...warnings, ...(cctp ? routeWarnings(cctp.settings.serving.routes, cctp.destinations, cctp.clients) : [])];
}
