import { unescape } from 'node:querystring';
import { secretsInUrl } from '../telemetry/redact.js';
import { cctpOf } from './cctp-config.js';
import { chainsOf, interopOf } from './chain-config.js';
import { ConfigError } from './config-error.js';
import { readValue, type Environment } from './environment.js';
import { misspellingsIn } from './misspellings.js';
import { readConfigFile, type LoadedFile } from './read-config-file.js';
import { readStorageVariables, readVariables } from './read-variables.js';
import type { Variables } from './variables.js';

export type Config = ReturnType<typeof loadConfig>;

/** The variables and `xrelay.yaml`, grouped by who needs them. Throws ConfigError. */
export function loadConfig(environment: Environment) {
  const { env, file } = readEverything(environment);
  return {
    logLevel: env.LOG_LEVEL,
    secrets: secretsOf(env, file),
    database: databaseOf(env),
    api: {
      host: env.API_HOST,
      port: env.API_PORT,
      requestsPerSecond: env.API_RATE_LIMIT_PER_SECOND,
      trustProxy: env.TRUST_PROXY,
      adminToken: env.ADMIN_TOKEN ?? null,
      opsPort: env.OPS_PORT ?? null,
    },
    retentionDays: env.RETENTION_DAYS ?? null,
    cctp: cctpOf(env),
    chains: chainsOf(file, env),
    interop: interopOf(file, env),
    warnings: warningsAbout(env, file, environment),
  };
}

/** Reads on after a problem, so that all are listed at once. */
function readEverything(environment: Environment): { env: Variables; file: LoadedFile } {
  const problems: string[] = [];
  const collect = <Value>(read: () => Value): Value | null => {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      problems.push(...error.problems);
      return null;
    }
  };
  const file = collect(() => readConfigFile(environment));
  const chains = Object.values(file?.chains ?? {});
  const hasOtherLane = chains.some(({ hyperlane, interop }) => hyperlane ?? interop);
  const needsCctp = file !== null && (!hasOtherLane || chains.some(({ cctp }) => cctp));
  const env = collect(() => readVariables(environment, needsCctp));
  if (problems.some((problem) => problem.endsWith('ROUTER_ADDRESS')) && chains.length > 0 && !hasOtherLane)
    problems.push('No chain has a `hyperlane` or `interop` key, so the CCTP variables are required');
  if (file) problems.push(...misspellingsIn(environment, file.uses));
  if (!env || !file || problems.length > 0) throw new ConfigError(problems);
  return { env, file };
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

function databaseSecrets({ DATABASE_URL: url }: StorageVariables): string[] {
  return url ? [url, unescape(new URL(url).password)] : [];
}

function secretsOf(env: Variables, { chains, interop }: LoadedFile): string[] {
  return [
    ...[env.RELAYER_PRIVATE_KEY, interop?.relayKeys, interop?.claimKeys]
      .flatMap((keys) => keys ?? [])
      .map((key) => key.slice(2)),
    ...[...(env.ETHEREUM_RPC_URL ?? []), ...Object.values(chains).flatMap(({ rpc }) => rpc)]
      .flatMap(secretsInUrl)
      // Providers put the network in the URL, and our log lines name chains too.
      .filter((part) => !Object.hasOwn(chains, part)),
    ...databaseSecrets(env),
    env.ADMIN_TOKEN ?? '',
    ...(env.WEBHOOK_URL ? [env.WEBHOOK_URL] : []),
    ...(env.WEBHOOK_SECRET ?? []),
    env.RELAYER_KEYSTORE_PASSWORD ?? '',
  ];
}

function warningsAbout(env: Variables, { chains, interop }: LoadedFile, environment: Environment): string[] {
  const unguarded = env.MIN_AMOUNT === 0n && env.RELAY_FEE === 0n && env.DAILY_GAS_BUDGET_ETH === undefined;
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
  if (interop?.sponsored.length === 0 && !Object.values(chains).some((chain) => chain.interop?.gasTank)) {
    warnings.push('OP interop has no gas tank and sponsors nothing, so nothing will be relayed');
  }
  for (const [name, chain] of Object.entries(chains)) {
    if (!(chain.cctp ?? chain.hyperlane ?? chain.interop))
      warnings.push(`Chain ${name} has no lane, so only its head is followed`);
  }
  return warnings;
}
