import { z } from 'zod';
import * as is from './value-types.js';

const MAX_PORT = 65_535;

/** Every variable that xrelay reads. Defaults are written as an operator would write them. */
export const variables = z.object({
  ROUTER_ADDRESS: is.address,
  TRANSMITTER_ADDRESS: is.address,
  ETHEREUM_RPC_URL: is.httpUrls,
  RELAYER_PRIVATE_KEY: is.privateKeys.optional(),
  RELAYER_KEYSTORE: is.texts.optional(),
  RELAYER_KEYSTORE_PASSWORD: is.text.optional(),
  RELAYER_KMS_KEY_ID: is.texts.optional(),

  IS_TESTNET: is.flag.prefault('false'),
  CHAIN_ID: is.integer(1, Number.MAX_SAFE_INTEGER).optional(),
  IRIS_API_URL: is.httpUrl.optional(),
  TOKEN_MESSENGER_ADDRESS: is.address.optional(),

  DATABASE_URL: is.postgresUrl.optional(),
  DATA_DIR: is.text.prefault('./data'),
  DB_PATH: is.text.prefault('./data/relay.db'),
  LEASE_TTL_MS: is.integer(100, 2 ** 31 - 1).prefault('10000'),

  API_HOST: is.text.prefault('0.0.0.0'),
  API_PORT: is.integer(0, MAX_PORT).prefault('3000'),
  API_RATE_LIMIT_PER_SECOND: is.integer(0, 1_000_000).prefault('10'),
  TRUST_PROXY: is.proxies.prefault('false'),

  POLL_CYCLE_INTERVAL_MS: is.timerMs.prefault('2000'),
  ATTESTATION_TIMEOUT_MS: is.durationMs(1).prefault('1800000'),
  PENDING_ATTESTATION_TIMEOUT_MS: is.durationMs(1).prefault('604800000'),
  IRIS_RATE_LIMIT_PER_SECOND: is.integer(1, 1_000_000).prefault('30'),
  IRIS_COOLDOWN_MS: is.durationMs(1).prefault('300000'),
  IRIS_TIMEOUT_MS: is.timerMs.prefault('10000'),

  SUBMITTER_POLL_INTERVAL_MS: is.timerMs.prefault('2000'),
  MAX_RETRIES: is.integer(1, 1_000_000).prefault('3'),
  MAX_IN_FLIGHT_PER_WALLET: is.integer(1, 1000).prefault('16'),
  CONFIRMATIONS: is.integer(1, 1_000_000).prefault('1'),
  FINALITY: is.finality.prefault('finalized'),
  FEE_BUMP_AFTER_MS: is.durationMs(1).prefault('36000'),
  REBROADCAST_AFTER_MS: is.durationMs(1).prefault('12000'),
  MAX_FEE_PER_GAS_GWEI: is.decimal(9, 1n).prefault('200'),
  RPC_TIMEOUT_MS: is.timerMs.prefault('10000'),

  RELAY_FEE: is.units.prefault('0'),
  MIN_AMOUNT: is.units.prefault('0'),
  MAX_GAS_PER_RELAY: is.integer(1, Number.MAX_SAFE_INTEGER).prefault('2000000'),
  DAILY_GAS_BUDGET_ETH: is.decimal(18, 0n).optional(),
  FALLBACK_HOLD_MS: is.durationMs(0).prefault('600000'),

  LOG_LEVEL: is.oneOf(['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent']).prefault('info'),
});

export type Variables = z.output<typeof variables>;
export type VariableName = keyof Variables;

/** Each also has a `_FILE` form, and its value is never shown. */
export const SECRETS: VariableName[] = [
  'RELAYER_PRIVATE_KEY',
  'RELAYER_KEYSTORE_PASSWORD',
  'ETHEREUM_RPC_URL',
  'DATABASE_URL',
];
