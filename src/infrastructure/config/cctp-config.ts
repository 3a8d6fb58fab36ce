import type { CctpSettings } from '../../application/cctp/context.js';
import { sendingPolicy, type ChainAccess } from './chain-config.js';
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

export type CctpConfig = NonNullable<ReturnType<typeof cctpOf>>;

/** Null when the lane is off. */
export function cctpOf(env: Variables) {
  const { ROUTER_ADDRESS: router, TRANSMITTER_ADDRESS: transmitter, ETHEREUM_RPC_URL: urls } = env;
  if (!router || !transmitter || !urls) return null;
  const network = NETWORKS[env.IS_TESTNET ? 'testnet' : 'mainnet'];
  const chainId = env.CHAIN_ID ?? network.chainId;
  return {
    ethereum: {
      rpc: { chainId, urls, timeoutMs: env.RPC_TIMEOUT_MS, intervalMs: env.SUBMITTER_POLL_INTERVAL_MS },
      finality: env.FINALITY,
      sending: sendingPolicy(env),
    } satisfies ChainAccess,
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
    transmitter,
    settings: {
      deployment: { chainId, router, tokenMessenger: env.TOKEN_MESSENGER_ADDRESS ?? network.tokenMessenger },
      ...cctpPolicies(env),
    } satisfies CctpSettings,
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
