import { z } from 'zod';
import * as is from './value-types.js';

const MAX_PORT = 65_535;
const MAX_COUNT = 1_000_000_000;
export const DEFAULT_DB_PATH = './data/relay.db';

const count = is.integer(1, MAX_COUNT);

// Defaults are written as an operator would write them. The configuration page is generated from this file.

const network = {
  ROUTER_ADDRESS: is.address
    .optional()
    .describe('The [router](concepts.md#xreserve-and-routers) of the route `default`.'),
  TRANSMITTER_ADDRESS: is.address
    .optional()
    .describe("Circle's MessageTransmitterV2. If the router names another, that one is used."),
  ETHEREUM_RPC_URL: is.httpUrls.optional().describe("Ethereum's RPC endpoints in failover order, separated by commas."),
  IS_TESTNET: is.flag
    .prefault('false')
    .describe("`true` selects testnets and Iris's sandbox, and changes the next three defaults."),
  CHAIN_ID: is
    .integer(1, Number.MAX_SAFE_INTEGER)
    .optional()
    .describe("Ethereum's chain id. By default 1, or 11155111 (Sepolia) on testnet."),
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
    .describe('The keys of the wallets that pay gas, separated by commas. Required unless one of the next two is set.'),
  RELAYER_KEYSTORE: is.paths.optional().describe('Paths of version 3 keystore files, separated by commas.'),
  RELAYER_KMS_KEY_ID: is.texts
    .optional()
    .describe(
      "AWS KMS keys of spec `ECC_SECG_P256K1`, separated by commas. The AWS SDK's own variables give region and credentials.",
    ),
  RELAYER_KEYSTORE_PASSWORD: is.text.optional().describe('The password of all the keystores.'),
};

const storage = {
  DATABASE_URL: is.postgresUrl
    .optional()
    .describe('PostgreSQL 15 or newer. If unset, xrelay runs its own server, except in the container image.'),
  DATA_DIR: is.path.prefault('./data').describe("The folder for xrelay's own PostgreSQL server."),
  DB_PATH: is.path
    .prefault(DEFAULT_DB_PATH)
    .describe('The [SQLite database](migrate-from-sqlite.md) to import, if the file exists.'),
  SCRAPER_DATABASE_URL: is.postgresUrl
    .optional()
    .describe("The database of Hyperlane's scraper. GraphQL reads it for the chains that are not `cutOver`."),
  LEASE_TTL_MS: is
    .integer(100, 2 ** 31 - 1)
    .prefault('10000')
    .describe("How soon a dead replica's work is taken over. It also limits database locks."),
};

const api = {
  API_HOST: is.host.prefault('0.0.0.0').describe('The address to listen on.'),
  API_PORT: is.integer(0, MAX_PORT).prefault('3000').describe('The port to listen on.'),
  API_RATE_LIMIT_PER_SECOND: is
    .integer(0, MAX_COUNT)
    .prefault('10')
    .describe(
      'The limit for each IP address on each replica, or 0 for none. Probes, metrics, the console and the admin token are exempt. Clients have their own limits.',
    ),
  TRUST_PROXY: is.proxies
    .prefault('false')
    .describe(
      'Whose `X-Forwarded-For` to believe: addresses or CIDR ranges separated by commas, or `true` for anyone.',
    ),
  MAX_OPEN_JOBS: count
    .prefault('100000')
    .describe(
      'Beyond this many unfinished jobs, a new one [displaces another](api.md#too-many-open-jobs) or gets 503.',
    ),
  MAX_EVENT_STREAMS: is
    .integer(0, MAX_COUNT)
    .prefault('1000')
    .describe('The most event streams that one replica serves.'),
  REQUIRE_API_KEY: is.flag
    .prefault('false')
    .describe(
      "`true` refuses a post without a [client's key](backend.md). The admin token also counts, unless `OPS_PORT` is set.",
    ),
  WEBHOOK_URL: is.httpUrl.optional().describe("Receives every job's events."),
  WEBHOOK_SECRET: is.webhookSecrets
    .optional()
    .describe(
      'Signs webhooks, and is required with `WEBHOOK_URL`. It is `whsec_` and base64. Separate several with commas.',
    ),
};

const attestation = {
  POLL_CYCLE_INTERVAL_MS: is.timerMs
    .prefault('2000')
    .describe('How often Iris is asked about each job, if its rate limit allows.'),
  ATTESTATION_TIMEOUT_MS: is
    .durationMs(1)
    .prefault('1800000')
    .describe('A job fails if Iris does not know its hash after this long.'),
  PENDING_ATTESTATION_TIMEOUT_MS: is
    .durationMs(1)
    .prefault('604800000')
    .describe('A job fails if Iris knows its burn but has not attested it after this long.'),
  IRIS_RATE_LIMIT_PER_SECOND: count
    .prefault('30')
    .describe('The most requests to Iris, over all replicas. Iris blocks callers above 35.'),
  IRIS_COOLDOWN_MS: is
    .durationMs(1)
    .prefault('300000')
    .describe('How long polling stops after a 429 without `Retry-After`.'),
  XRESERVE_API_URL: is.httpUrl
    .optional()
    .describe("The API that attests xReserve deposits. By default Circle's, or none if `IRIS_API_URL` is set."),
  IRIS_TIMEOUT_MS: is.timerMs.prefault('10000').describe('The timeout of one request to Iris.'),
};

const sending = {
  ETHEREUM_SEND_RPC_URL: is.httpUrls
    .optional()
    .describe('[Private endpoints](operate.md#private-sending) to send relays through, separated by commas.'),
  SUBMITTER_POLL_INTERVAL_MS: is.timerMs
    .prefault('2000')
    .describe('How often a destination chain is polled while there is work.'),
  MAX_RETRIES: count
    .prefault('3')
    .describe('A transfer fails after this many unexplained reverts. Outages never count.'),
  MAX_IN_FLIGHT_PER_WALLET: is
    .integer(1, 1000)
    .prefault('16')
    .describe('The most unmined transactions per wallet. An EIP-7702 account is limited to one.'),
  CONFIRMATIONS: count.prefault('1').describe("The blocks needed for `confirmed`, counting the transaction's own."),
  FINALITY: is.finality
    .prefault('finalized')
    .describe(
      "When a block is final: `finalized` (the node's tag), or a depth in blocks. It applies to Ethereum, or to every chain if no route leads to Ethereum.",
    ),
  FEE_BUMP_AFTER_MS: is
    .durationMs(1)
    .prefault('36000')
    .describe('How long an unmined transaction waits, at least, before its fee is raised.'),
  REBROADCAST_AFTER_MS: is.durationMs(1).prefault('12000').describe('How often an unmined transaction is sent again.'),
  MAX_FEE_PER_GAS_GWEI: is
    .decimal(9, 1n)
    .prefault('200')
    .describe('The cap on the gas price. Relays wait while the base fee is higher.'),
  RPC_RATE_LIMIT_PER_SECOND: is
    .integer(1, 1_000_000)
    .optional()
    .describe('The most calls from one replica to each endpoint. If unset, xrelay slows down when refused.'),
  RPC_TIMEOUT_MS: is.timerMs.prefault('10000').describe('The timeout of one call to a node or KMS.'),
};

const spending = {
  RELAY_FEE: is.units
    .prefault('0')
    .describe("Your [fee](fees.md) per relay, in USDC's smallest unit. Only a `relay-fee` router pays it."),
  RELAY_FEE_REQUIRED: is.flag.prefault('false').describe('`true` holds a burn that offers less than `RELAY_FEE`.'),
  RELAY_FEE_PRICE_FEED: is.address
    .optional()
    .describe(
      "The address of Chainlink's ETH / USD feed. With it the fee follows gas, and `RELAY_FEE` is the minimum.",
    ),
  RELAY_FEE_MARKUP_PERCENT: is
    .integer(0, 10_000)
    .prefault('20')
    .describe('What a fee that follows gas adds to the cost.'),
  RELAY_FEE_PRICE_MAX_AGE_MS: is
    .durationMs(1)
    .prefault('90000000')
    .describe('An older price counts as stale. The default of 25 hours suits a daily feed.'),
  MIN_AMOUNT: is.units.prefault('0').describe("A smaller burn is held. The amount is in USDC's smallest unit."),
  MAX_GAS_PER_RELAY: is
    .integer(1, Number.MAX_SAFE_INTEGER)
    .prefault('2000000')
    .describe('A relay that needs more gas is held.'),
  DAILY_GAS_BUDGET_ETH: is
    .decimal(18, 0n)
    .optional()
    .describe(
      'What CCTP may spend on Ethereum in any 24 hours, over all replicas. An unmined relay counts at its highest cost. Fee bumps may exceed the budget.',
    ),
  FALLBACK_HOLD_MS: is
    .durationMs(0)
    .prefault('600000')
    .describe('How long a transfer waits for a paused xReserve before it goes to its fallback recipient.'),
};

const operations = {
  CONFIG_FILE: is.path
    .optional()
    .describe('The path of [`xrelay.yaml`](chains.md). By default `./xrelay.yaml`, if it exists.'),
  ADMIN_TOKEN: is.token
    .optional()
    .describe('The bearer token for `/admin` and the console. If unset, `/admin` is off.'),
  OPS_PORT: is
    .integer(1, MAX_PORT)
    .optional()
    .describe('Moves `/admin`, `/console` and `/metrics` to a port of their own.'),
  RETENTION_DAYS: is
    .integer(1, 36_500)
    .optional()
    .describe(
      'Turns on [pruning](operate.md#retention) of old data, but never of admitted transfers. If unset, it is kept.',
    ),
  REORG_RETENTION_DAYS: is
    .integer(1, 36_500)
    .optional()
    .describe('Deletes reorg history after this many days. If unset, it is kept.'),
  DATABASE_SIZE_ALERT_GB: is
    .integer(1, 1_000_000)
    .prefault('50')
    .describe('A larger database raises [an alert](runbook.md#xrelaydatabaselarge). Set it to about 70% of its disk.'),
  LOG_LEVEL: is
    .oneOf(['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent'])
    .prefault('info')
    .describe('Logs are JSON lines on stdout, or readable ones on a terminal. `debug` explains each decision.'),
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

/** Each of these variables also has a `_FILE` form, and its value is never shown. */
export const SECRETS: VariableName[] = [
  'RELAYER_PRIVATE_KEY',
  'RELAYER_KEYSTORE_PASSWORD',
  'ETHEREUM_RPC_URL',
  'ETHEREUM_SEND_RPC_URL',
  'DATABASE_URL',
  'SCRAPER_DATABASE_URL',
  'WEBHOOK_URL',
  'WEBHOOK_SECRET',
  'ADMIN_TOKEN',
];

export const VARIABLE_NAMES = [...Object.keys(variables.shape), ...SECRETS.map((name) => `${name}_FILE`)];

/** The default route needs these variables and a key. It is optional once `xrelay.yaml` has routes or another lane. */
export const CCTP_REQUIRED: VariableName[] = ['ROUTER_ADDRESS', 'TRANSMITTER_ADDRESS', 'ETHEREUM_RPC_URL'];
