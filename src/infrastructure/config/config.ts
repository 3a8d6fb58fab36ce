import { unescape } from 'node:querystring';
import type { CctpSettings } from '../../application/cctp/context.js';
import { ETHEREUM_MAX_TRANSACTION_GAS, type SendingPolicy } from '../../domain/sending/policy.js';
import { secretsInUrl } from '../telemetry/redact.js';
import type { Environment } from './environment.js';
import { readStorageVariables, readVariables } from './read-variables.js';
import type { Variables } from './variables.js';

const NETWORKS = {
  mainnet: {
    chainId: 1,
    irisUrl: 'https://iris-api.circle.com',
    tokenMessenger: '0x28b5a0e9c621a5badaa536219b3a228c8168cf5d',
  },
  testnet: {
    chainId: 11_155_111,
    irisUrl: 'https://iris-api-sandbox.circle.com',
    tokenMessenger: '0x8fe6b999dc680ccfdd5bf7eb0974218be2542daa',
  },
} as const;

export type Config = ReturnType<typeof loadConfig>;

/** The variables, grouped by who needs them. Throws ConfigError. */
export function loadConfig(environment: Environment) {
  const env = readVariables(environment);
  const network = NETWORKS[env.IS_TESTNET ? 'testnet' : 'mainnet'];
  const chainId = env.CHAIN_ID ?? network.chainId;
  return {
    logLevel: env.LOG_LEVEL,
    secrets: secretsOf(env),
    database: databaseOf(env),
    api: {
      host: env.API_HOST,
      port: env.API_PORT,
      requestsPerSecond: env.API_RATE_LIMIT_PER_SECOND,
      trustProxy: env.TRUST_PROXY,
      adminToken: env.ADMIN_TOKEN ?? null,
      opsPort: env.OPS_PORT ?? null,
    },
    ethereum: {
      rpc: {
        chainId,
        urls: env.ETHEREUM_RPC_URL,
        timeoutMs: env.RPC_TIMEOUT_MS,
        intervalMs: env.SUBMITTER_POLL_INTERVAL_MS,
      },
      finality: env.FINALITY,
      sending: sendingPolicy(env),
    },
    wallets: {
      keys: {
        privateKeys: env.RELAYER_PRIVATE_KEY ?? [],
        keystores: { paths: env.RELAYER_KEYSTORE ?? [], password: env.RELAYER_KEYSTORE_PASSWORD ?? '' },
        kms: { keyIds: env.RELAYER_KMS_KEY_ID ?? [], timeoutMs: env.RPC_TIMEOUT_MS },
      },
      dailyBudget: env.DAILY_GAS_BUDGET_ETH ?? null,
    },
    iris: { url: env.IRIS_API_URL ?? network.irisUrl, timeoutMs: env.IRIS_TIMEOUT_MS },
    webhook: env.WEBHOOK_URL ? { url: env.WEBHOOK_URL, secrets: env.WEBHOOK_SECRET ?? [] } : null,
    retentionDays: env.RETENTION_DAYS ?? null,
    transmitter: env.TRANSMITTER_ADDRESS,
    cctp: {
      deployment: {
        chainId,
        router: env.ROUTER_ADDRESS,
        tokenMessenger: env.TOKEN_MESSENGER_ADDRESS ?? network.tokenMessenger,
      },
      ...cctpPolicies(env),
    } satisfies CctpSettings,
    warnings: warningsAbout(env),
  };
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

function sendingPolicy(env: Variables): SendingPolicy {
  return {
    intervalMs: env.SUBMITTER_POLL_INTERVAL_MS,
    maxInFlight: env.MAX_IN_FLIGHT_PER_WALLET,
    confirmations: env.CONFIRMATIONS,
    bumpAfterMs: env.FEE_BUMP_AFTER_MS,
    rebroadcastAfterMs: env.REBROADCAST_AFTER_MS,
    maxFeePerGas: env.MAX_FEE_PER_GAS_GWEI,
    maxTransactionGas: ETHEREUM_MAX_TRANSACTION_GAS,
  };
}

function cctpPolicies(env: Variables): Omit<CctpSettings, 'deployment'> {
  return {
    polling: {
      intervalMs: env.POLL_CYCLE_INTERVAL_MS,
      timeoutMs: env.ATTESTATION_TIMEOUT_MS,
      pendingTimeoutMs: env.PENDING_ATTESTATION_TIMEOUT_MS,
      requestsPerSecond: env.IRIS_RATE_LIMIT_PER_SECOND,
      cooldownMs: env.IRIS_COOLDOWN_MS,
    },
    relaying: {
      intervalMs: env.SUBMITTER_POLL_INTERVAL_MS,
      maxRetries: env.MAX_RETRIES,
      confirmations: env.CONFIRMATIONS,
      relayFee: env.RELAY_FEE,
      minAmount: env.MIN_AMOUNT,
      maxGas: BigInt(env.MAX_GAS_PER_RELAY),
      fallbackHoldMs: env.FALLBACK_HOLD_MS,
    },
    limits: { openJobs: env.MAX_OPEN_JOBS, eventStreams: env.MAX_EVENT_STREAMS },
  };
}

function secretsOf(env: Variables): string[] {
  return [
    ...(env.RELAYER_PRIVATE_KEY ?? []).map((key) => key.slice(2)),
    ...env.ETHEREUM_RPC_URL.flatMap(secretsInUrl),
    ...databaseSecrets(env),
    env.ADMIN_TOKEN ?? '',
    ...(env.WEBHOOK_URL ? [env.WEBHOOK_URL] : []),
    ...(env.WEBHOOK_SECRET ?? []),
    env.RELAYER_KEYSTORE_PASSWORD ?? '',
  ];
}

function warningsAbout(env: Variables): string[] {
  const unguarded = env.MIN_AMOUNT === 0n && env.RELAY_FEE === 0n && env.DAILY_GAS_BUDGET_ETH === undefined;
  const warnings: string[] = [];
  if (!env.IS_TESTNET && unguarded) {
    warnings.push(
      'Mainnet with no MIN_AMOUNT, RELAY_FEE or DAILY_GAS_BUDGET_ETH: anyone can make this relayer pay for dust',
    );
  }
  if (env.ADMIN_TOKEN && env.ADMIN_TOKEN.length < 16) warnings.push('ADMIN_TOKEN is short enough to be guessed');
  return warnings;
}
