import { z } from 'zod';
import * as is from './value-types.js';

const MAX_PORT = 65_535;
const MAX_COUNT = 1_000_000_000;
export const DEFAULT_DB_PATH = './data/relay.db';

// Defaults are written as an operator would write them. The configuration page is generated from this file.

const network = {
  ROUTER_ADDRESS: is.address.optional().describe('The XReserveRouter. Its ABI is detected at the start.'),
  TRANSMITTER_ADDRESS: is.address
    .optional()
    .describe("Circle's MessageTransmitterV2. If the router names another, that one is used."),
  ETHEREUM_RPC_URL: is.httpUrls.optional().describe('One endpoint, or several in failover order, separated by commas.'),
  IS_TESTNET: is.flag.prefault('false').describe("`true` for Sepolia and Iris's sandbox. It sets the next three."),
  CHAIN_ID: is
    .integer(1, Number.MAX_SAFE_INTEGER)
    .optional()
    .describe('By default 1, or 11155111 on testnet. An endpoint on another chain is never used.'),
  IRIS_API_URL: is.httpUrl
    .optional()
    .describe("Circle's attestation service. By default `https://iris-api.circle.com`, or its sandbox."),
  TOKEN_MESSENGER_ADDRESS: is.address
    .optional()
    .describe("Circle's TokenMessengerV2. By default its address on mainnet, or on testnet."),
};

const wallets = {
  RELAYER_PRIVATE_KEY: is.privateKeys
    .optional()
    .describe('Required, unless one of the next two is set. Several, separated by commas, make a pool.'),
  RELAYER_KEYSTORE: is.paths.optional().describe('Paths of version 3 keystore files, separated by commas.'),
  RELAYER_KMS_KEY_ID: is.texts
    .optional()
    .describe(
      "AWS KMS keys of spec `ECC_SECG_P256K1`, separated by commas. The AWS SDK's own variables give region and credentials.",
    ),
  RELAYER_KEYSTORE_PASSWORD: is.text.optional().describe('Opens every keystore.'),
};

const storage = {
  DATABASE_URL: is.postgresUrl
    .optional()
    .describe('PostgreSQL 15 or newer. Unset: a private cluster. The container image requires it.'),
  DATA_DIR: is.path.prefault('./data').describe('Holds the private cluster.'),
  DB_PATH: is.path
    .prefault(DEFAULT_DB_PATH)
    .describe("The SQLite indexer's file. If there is one, it is imported once and left untouched."),
  LEASE_TTL_MS: is
    .integer(100, 2 ** 31 - 1)
    .prefault('10000')
    .describe("How long a dead replica's work waits for another. It also bounds database locks."),
};

const api = {
  API_HOST: is.host.prefault('0.0.0.0').describe('The address to listen on.'),
  API_PORT: is.integer(0, MAX_PORT).prefault('3000').describe('The port to listen on.'),
  API_RATE_LIMIT_PER_SECOND: is
    .integer(0, MAX_COUNT)
    .prefault('10')
    .describe(
      'For each IP address, on each replica. 0 turns it off. Probes, metrics, the console and the admin token are exempt.',
    ),
  TRUST_PROXY: is.proxies
    .prefault('false')
    .describe(
      'Whose `X-Forwarded-For` to believe: addresses or CIDR ranges separated by commas, or `true` for anyone.',
    ),
  MAX_OPEN_JOBS: is
    .integer(1, MAX_COUNT)
    .prefault('100000')
    .describe('With this many unfinished jobs, a new one gets 503. Replicas can overshoot by a second of posts.'),
  MAX_EVENT_STREAMS: is
    .integer(0, MAX_COUNT)
    .prefault('1000')
    .describe('Open event streams on each replica. One more gets 503.'),
  WEBHOOK_URL: is.httpUrl.optional().describe("Receives every job's events."),
  WEBHOOK_SECRET: is.webhookSecrets
    .optional()
    .describe('`whsec_` and base64. Required with `WEBHOOK_URL`. Several, separated by commas, all sign.'),
};

const attestation = {
  POLL_CYCLE_INTERVAL_MS: is.timerMs.prefault('2000').describe('The shortest time between two polls for a job.'),
  ATTESTATION_TIMEOUT_MS: is
    .durationMs(1)
    .prefault('1800000')
    .describe('How long a hash that Iris has never seen is polled.'),
  PENDING_ATTESTATION_TIMEOUT_MS: is
    .durationMs(1)
    .prefault('604800000')
    .describe('How long a burn that Iris has seen is polled.'),
  IRIS_RATE_LIMIT_PER_SECOND: is
    .integer(1, MAX_COUNT)
    .prefault('30')
    .describe('Requests in any second, over all replicas. Iris blocks above 35.'),
  IRIS_COOLDOWN_MS: is.durationMs(1).prefault('300000').describe('The silence after a 429 that has no `Retry-After`.'),
  IRIS_TIMEOUT_MS: is.timerMs.prefault('10000').describe('The deadline of one request.'),
};

const sending = {
  SUBMITTER_POLL_INTERVAL_MS: is.timerMs
    .prefault('2000')
    .describe('How often the chain is looked at while there is work.'),
  MAX_RETRIES: is
    .integer(1, MAX_COUNT)
    .prefault('3')
    .describe('A transfer fails at this many unexplained reverts. Outages never count.'),
  MAX_IN_FLIGHT_PER_WALLET: is
    .integer(1, 1000)
    .prefault('16')
    .describe('Unmined transactions for each wallet. An EIP-7702 account has one.'),
  CONFIRMATIONS: is
    .integer(1, MAX_COUNT)
    .prefault('1')
    .describe('Blocks before `confirmed`, counting the one that holds the transaction.'),
  FINALITY: is.finality
    .prefault('finalized')
    .describe("The node's `finalized` tag, or a depth in blocks for a node without it."),
  FEE_BUMP_AFTER_MS: is
    .durationMs(1)
    .prefault('36000')
    .describe('The least time before a transaction that blocks pass over gets a higher fee.'),
  REBROADCAST_AFTER_MS: is.durationMs(1).prefault('12000').describe('How often an unmined transaction is sent again.'),
  MAX_FEE_PER_GAS_GWEI: is
    .decimal(9, 1n)
    .prefault('200')
    .describe(
      'No relay is signed above this. The tip is cut to fit, and work waits while the base fee alone is higher.',
    ),
  RPC_TIMEOUT_MS: is.timerMs.prefault('10000').describe('The deadline of one call to a node, or to KMS.'),
};

const spending = {
  RELAY_FEE: is.units
    .prefault('0')
    .describe("In USDC's smallest unit. Taken only on the `relay-fee` router, and only up to the user's maximum."),
  MIN_AMOUNT: is.units.prefault('0').describe("In USDC's smallest unit. A smaller burn is held."),
  MAX_GAS_PER_RELAY: is
    .integer(1, Number.MAX_SAFE_INTEGER)
    .prefault('2000000')
    .describe('A relay with a higher estimate is held.'),
  DAILY_GAS_BUDGET_ETH: is
    .decimal(18, 0n)
    .optional()
    .describe('For any 24 hours, over all replicas. An unmined relay counts at its worst cost; fee bumps may pass it.'),
  FALLBACK_HOLD_MS: is
    .durationMs(0)
    .prefault('600000')
    .describe('How long a transfer waits for a paused xReserve before it falls back.'),
};

const operations = {
  CONFIG_FILE: is.path.optional().describe('Chains and the other lanes. By default `./xrelay.yaml`, if it is there.'),
  ADMIN_TOKEN: is.token
    .optional()
    .describe('The bearer token of `/admin` and the console. Unset, `/admin` does not exist.'),
  OPS_PORT: is
    .integer(1, MAX_PORT)
    .optional()
    .describe('Moves `/admin`, `/console` and `/metrics` to a port of their own.'),
  RETENTION_DAYS: is
    .integer(1, 36_500)
    .optional()
    .describe('Prunes junk jobs and final signed bytes after this long. Never a transfer. Unset keeps all.'),
  LOG_LEVEL: is
    .oneOf(['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent'])
    .prefault('info')
    .describe('Logs are JSON lines on stdout, or readable ones on a terminal.'),
};

export const VARIABLE_GROUPS = { network, wallets, storage, api, attestation, sending, spending, operations };

export const variables = z.object({
  ...network,
  ...wallets,
  ...storage,
  ...api,
  ...attestation,
  ...sending,
  ...spending,
  ...operations,
});

export type Variables = z.output<typeof variables>;
export type VariableName = keyof Variables;

/** Each also has a `_FILE` form, and its value is never shown. */
export const SECRETS: VariableName[] = [
  'RELAYER_PRIVATE_KEY',
  'RELAYER_KEYSTORE_PASSWORD',
  'ETHEREUM_RPC_URL',
  'DATABASE_URL',
  'WEBHOOK_URL',
  'WEBHOOK_SECRET',
  'ADMIN_TOKEN',
];

export const VARIABLE_NAMES = [...Object.keys(variables.shape), ...SECRETS.map((name) => `${name}_FILE`)];

/** With a key, unless `xrelay.yaml` has only other lanes. */
export const CCTP_REQUIRED: VariableName[] = ['ROUTER_ADDRESS', 'TRANSMITTER_ADDRESS', 'ETHEREUM_RPC_URL'];
