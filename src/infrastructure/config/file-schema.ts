import { z } from 'zod';
import { ROUTE_KINDS } from '../../domain/cctp/transfer.js';
import { DEFAULT_EXPIRY_SECONDS } from '../../domain/interop/protocol.js';
import * as is from './value-types.js';

// Every scalar arrives as text, so that an unquoted address stays an address. xrelay.schema.json is made from this file.

const UINT32 = 2 ** 32 - 1;

/** The message about unknown keys lists the known ones, from which the reader suggests one. */
export const section = <Shape extends z.ZodRawShape>(shape: Shape, expected = 'a mapping of keys') =>
  z.strictObject(shape, {
    error: ({ code }) => (code === 'unrecognized_keys' ? Object.keys(shape).join() : `expected ${expected}`),
  });

/** Accepts a list or a single item. Each item may itself hold several values, separated by commas. */
const several = <Item>(items: z.ZodType<Item[], string>) =>
  z
    .preprocess(
      (given) => (typeof given === 'string' ? [given] : given),
      z.array(items, 'expected a list').min(1, 'expected at least one'),
    )
    .transform((lists) => lists.flat())
    .meta({ type: ['array', 'string'] });

const sending = section({
  rpc: several(is.httpUrls)
    .optional()
    .describe('Private endpoints to send relays through. They override `ETHEREUM_SEND_RPC_URL`.'),
  maxFeePerGasGwei: is
    .decimal(9, 1n)
    .optional()
    .describe('The cap on the gas price. By default `MAX_FEE_PER_GAS_GWEI`.'),
  dailyBudget: is
    .decimal(18, 0n)
    .optional()
    .describe(
      "What CCTP may spend here in any 24 hours, in the chain's own token. On Ethereum, by default `DAILY_GAS_BUDGET_ETH`.",
    ),
  feeBumpAfterMs: is.durationMs(1).optional().describe('By default `FEE_BUMP_AFTER_MS`.'),
  rebroadcastAfterMs: is.durationMs(1).optional().describe('By default `REBROADCAST_AFTER_MS`.'),
  maxInFlightPerWallet: is.integer(1, 1000).optional().describe('By default `MAX_IN_FLIGHT_PER_WALLET`.'),
  confirmations: is.integer(1, 1_000_000).optional().describe('By default `CONFIRMATIONS`.'),
});

const cctp = section({
  domain: is.cctpDomain
    .optional()
    .describe('The CCTP domain. Required only if the chain is not [built in](routes.md#chains).'),
  usdc: is.address.optional().describe("USDC's address, used in quotes. By default the built-in one."),
  transmitter: is.address.optional().describe("Circle's MessageTransmitterV2. By default the built-in one."),
  tokenMessenger: is.address
    .optional()
    .describe(
      "Circle's TokenMessengerV2. By default the built-in one, or `TOKEN_MESSENGER_ADDRESS` on a chain that is only a source.",
    ),
  discover: is.flag
    .optional()
    .describe('Unless this is `false`, burns here to `ROUTER_ADDRESS` become jobs without a post.'),
});

const lists = section(
  {
    senders: several(is.parties).optional().describe('Burns from these accounts are relayed.'),
    recipients: several(is.parties).optional().describe('Burns to these accounts are relayed, whoever makes them.'),
  },
  'anyone, or a mapping with senders or recipients',
);

const fee = section({
  priceFeed: is.address
    .optional()
    .describe("Chainlink's feed of the gas token in dollars. On Ethereum, by default `RELAY_FEE_PRICE_FEED`."),
  minimum: is.units.optional().describe('By default `RELAY_FEE`.'),
  markupPercent: is.integer(0, 10_000).optional().describe('By default `RELAY_FEE_MARKUP_PERCENT`.'),
  required: is.flag.optional().describe('By default `RELAY_FEE_REQUIRED`.'),
  typicalGas: is
    .integer(21_000, 2 ** 24)
    .optional()
    .describe('The gas that a quote expects a relay to use. By default 305,000.'),
});

const route = section({
  kind: is.oneOf([...ROUTE_KINDS]).describe('`mint`, `wrapper`, `hook-wrapper` or `xreserve`.'),
  chains: several(is.texts).describe('The destinations, by their names under `chains`.'),
  contract: is.address.optional().describe('The wrapper or the router. Required for every kind but `mint`.'),
  function: is.wrapperFunction
    .optional()
    .describe("The signature or selector of a `wrapper`'s function, such as `settle(bytes,bytes)`."),
  allow: z
    .preprocess((given) => (given === 'anyone' ? undefined : (given ?? {})), lists.optional())
    .transform((given) => (given ? { senders: given.senders ?? [], recipients: given.recipients ?? [] } : 'anyone'))
    .prefault({})
    .meta({ type: ['object', 'string'] })
    .describe(
      '[Whose burns are relayed](routes.md#who-may-spend-your-gas): `anyone`, or the lists below. By default, only those that clients post.',
    ),
  from: several(is.cctpDomains).optional().describe('The source domains that are served. By default all.'),
  minAmount: is.units.optional().describe('A smaller burn is held. By default `MIN_AMOUNT`, whose unit it shares.'),
  maxGas: is.integer(21_000, Number.MAX_SAFE_INTEGER).optional().describe('By default `MAX_GAS_PER_RELAY`.'),
  delayMs: is.durationMs(0).prefault('0').describe('How long other relayers get to deliver a burn first.'),
  forwardingGraceMs: is
    .durationMs(0)
    .prefault('600000')
    .describe("How long Circle's Forwarding Service gets to deliver a burn first."),
  ignoreHooks: is.flag
    .optional()
    .describe('`true` lets a `mint` route take burns whose hookData asks for an action, which then never runs.'),
  fee: fee.optional().describe('For an `xreserve` router that pays a [relay fee](fees.md).'),
  discover: is.flag.prefault('false').describe('`true` makes jobs of the burns that `allow` admits, without a post.'),
});

/** A mapping by names that start with a letter. JavaScript would put a name of digits first, and order can matter. */
const named = <Value extends z.ZodType>(value: Value, things: string) =>
  z.record(
    z.string().regex(/^[A-Za-z][\w.-]{0,63}$/),
    value,
    `expected a mapping from names (a letter, then letters, digits, _ . -) to ${things}`,
  );

const client = section({
  keys: several(is.apiKeys).describe('Its API keys, each of 16 characters or more.'),
  routes: several(is.texts).optional().describe('The routes that it may use. By default all.'),
  dailyBudget: z
    .record(z.string(), is.decimal(18, 0n), "expected a mapping from chains' names to amounts")
    .optional()
    .describe(
      'A map from chain names to the gas tokens that it may spend there in any 24 hours. By default there is no limit.',
    ),
  rateLimitPerSecond: is
    .integer(0, 1_000_000_000)
    .optional()
    .describe('Its limit on each replica, or 0 for none. By default `API_RATE_LIMIT_PER_SECOND`.'),
  webhook: section({
    url: is.httpUrl.describe("Receives the events of this client's jobs."),
    secret: several(is.webhookSecrets).describe('Signs the events, like `WEBHOOK_SECRET`.'),
  })
    .optional()
    .describe('Where its events go.'),
});

const cctpLane = section({
  routes: named(route, 'routes')
    .refine((routes) => Object.keys(routes).length > 0, 'expected at least one route')
    .describe('The [routes](routes.md), under names of your choice.'),
});

const hyperlane = section({
  domain: is.integer(0, UINT32).describe("The chain's Hyperlane domain, which need not be its chain id."),
  mailbox: is.address.describe('The contract that logs dispatches and deliveries.'),
  interchainGasPaymaster: is.address.optional().describe('The contract that logs gas payments.'),
  merkleTreeHook: is.address.optional().describe('The contract that logs merkle insertions.'),
  nativeToken: is.name.prefault('ETH').describe('The gas token shown in the `domain` table.'),
  testnet: is.flag.optional().describe('Shown in the `domain` table. By default `IS_TESTNET`.'),
  cutOver: is.flag.optional().describe('`true` serves this chain from the index instead of `SCRAPER_DATABASE_URL`.'),
});

const interopContracts = section({
  gasTank: is.address.optional().describe("The gas tank's address, which must be the same on every chain."),
  drippie: is.address.optional().describe('The Drippie that tops up the wallets.'),
  dailyBudget: is
    .decimal(18, 0n)
    .optional()
    .describe("What interop's relays may spend here in any 24 hours, in the chain's own token. Claims are not held."),
});

const chain = section({
  chainId: is
    .integer(1, Number.MAX_SAFE_INTEGER)
    .describe('The EVM chain id. An endpoint that reports another is never used.'),
  rpc: several(is.rpcUrls)
    .refine((urls) => urls.some((url) => /^http/i.test(url)), 'expected at least one http(s) URL')
    .describe('http(s) endpoints in failover order. A ws(s) URL among them only announces new blocks.'),
  startBlock: is
    .integer(0, Number.MAX_SAFE_INTEGER)
    .optional()
    .describe('The first block to read. By default, the newest block at the first start.'),
  finality: is.finality
    .optional()
    .describe(
      "When a block is final: `finalized` (the node's tag), or a depth in blocks. By default `FINALITY` where it applies, or else the tag.",
    ),
  pollIntervalMs: is.timerMs
    .prefault('200')
    .describe('How often the node is polled while a new block is due, unless a WebSocket is connected.'),
  rateLimitPerSecond: is
    .integer(1, 1_000_000)
    .optional()
    .describe('The most calls that each endpoint gets in a second. By default `RPC_RATE_LIMIT_PER_SECOND`.'),
  batchSize: is
    .integer(1, 10_000_000)
    .optional()
    .describe('The most blocks of history in one `eth_getLogs`. By default, as many as the endpoint takes.'),
  concurrency: is
    .integer(1, 64)
    .prefault('3')
    .describe('How many ranges of history are read at once, over all endpoints.'),
  sending: sending.optional().describe('Overrides the variables for sending on this chain.'),
  cctp: cctp.optional().describe("Overrides Circle's addresses, and discovers burns to `ROUTER_ADDRESS`."),
  hyperlane: hyperlane.optional().describe('The Hyperlane contracts to index.'),
  interop: interopContracts
    .optional()
    .describe('Relays [OP interop](interop.md) on this chain. It may be empty: `{}`.'),
});

const sponsorship = section({
  chain: is.text.describe("The destination's name or chain id."),
  target: is.address.describe('The contract that is called there.'),
});

const interop = section({
  relayKeys: several(is.privateKeys)
    .optional()
    .describe('Private keys of the relay wallets. Required unless one of the next two is set.'),
  relayKeystores: several(is.paths).optional().describe('Relay wallets, as paths of version 3 keystore files.'),
  relayKmsKeyIds: several(is.texts).optional().describe('Relay wallets, as AWS KMS keys.'),
  claimKeys: several(is.privateKeys)
    .optional()
    .describe('Private keys of the claim wallets, which collect refunds and run top-ups.'),
  claimKeystores: several(is.paths).optional().describe('Claim wallets, as keystore files.'),
  claimKmsKeyIds: several(is.texts).optional().describe('Claim wallets, as AWS KMS keys.'),
  keystorePassword: is.text.optional().describe('The password of all these keystores. Write it as `${NAME}`.'),
  sponsored: z
    .preprocess(
      (given) => (given === 'all' ? undefined : (given ?? [])),
      z.array(sponsorship, 'expected a list, or all').optional(),
    )
    .transform((list) => list ?? ('all' as const))
    .prefault([])
    .meta({ type: ['array', 'string'] })
    .describe('Targets that are relayed at your cost, or `all`. Everything else needs a gas tank.'),
  maxRetries: is.integer(0, 30).prefault('3').describe('Further tries after a revert.'),
  maxGas: is
    .integer(21_000, 2 ** 24)
    .prefault('5000000')
    .describe('A message that needs more gas is not relayed.'),
  expirySeconds: is
    .integer(120, 365 * 86_400)
    .prefault(String(DEFAULT_EXPIRY_SECONDS))
    .describe("The dependency set's expiry window. An older message is not relayed, and an older receipt not claimed."),
  webhook: section({
    url: is.httpUrl.describe("Receives every interop message's events."),
    secret: several(is.webhookSecrets).describe('Signs the events, like `WEBHOOK_SECRET`.'),
  })
    .optional()
    .describe("Where interop's events go. `WEBHOOK_URL` gets none of them."),
  topUpIntervalMs: is.timerMs
    .optional()
    .describe('How often wallets are checked for a top-up. By default 30 times `SUBMITTER_POLL_INTERVAL_MS`.'),
});

const fileOf = (entry: typeof chain) =>
  section({
    chains: z
      .record(
        z.string().regex(/^\w[\w.-]{0,63}$/),
        entry,
        'expected a mapping from names (letters, digits, _ . -) to chains',
      )
      .prefault({})
      .describe('Each chain to follow or to deliver to, by a name of your choice.'),
    cctp: cctpLane.optional().describe('The CCTP relay.'),
    clients: named(client, 'clients')
      .optional()
      .describe('The [backends](backend.md) that have a key, by a name of your choice.'),
    interop: interop.optional().describe('The OP interop relay.'),
  });

export const configFile = fileOf(chain);
export type ConfigFile = z.output<typeof configFile>;

/** A lane adds such a key to each chain of `xrelay.yaml`. A chain that has the key is one of that lane's. */
export interface LaneKey<Value = unknown> {
  name: string;
  schema: z.ZodType<Value>;
  /** This is true if the lane sends on such a chain, so that the chain's `sending` settings have an effect. */
  sends: boolean;
  /** Lists the texts in the value that logs must redact. */
  secrets?(value: Value): string[];
}

/** Extends the schema with the lanes' keys. The type does not show them, so `laneValue` reads them. */
export function configFileWith(keys: LaneKey[]): typeof configFile {
  const added = Object.fromEntries(keys.map(({ name, schema }) => [name, schema.optional()]));
  return fileOf(section({ ...chain.shape, ...added }));
}

/** Gives what a chain has under a lane's key, which that key's schema has already parsed. */
export const laneValue = <Value>(entry: object, { name }: LaneKey<Value>): Value | undefined =>
  (entry as Record<string, Value | undefined>)[name];
