import { z } from 'zod';
import * as is from './value-types.js';

// Every scalar arrives as text, so that an unquoted address stays an address. xrelay.schema.json is made from this file.

const UINT32 = 2 ** 32 - 1;

/** The message about unknown keys lists the known ones, from which the reader suggests one. */
const section = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.strictObject(shape, {
    error: ({ code }) => (code === 'unrecognized_keys' ? Object.keys(shape).join() : 'expected a mapping of keys'),
  });

/** A list, or one item; each may hold several, separated by commas. */
const several = <Item>(items: z.ZodType<Item[], string>) =>
  z
    .preprocess(
      (given) => (typeof given === 'string' ? [given] : given),
      z.array(items, 'expected a list').min(1, 'expected at least one'),
    )
    .transform((lists) => lists.flat())
    .meta({ type: ['array', 'string'] });

const sending = section({
  maxFeePerGasGwei: is.decimal(9, 1n).optional().describe('By default `MAX_FEE_PER_GAS_GWEI`.'),
  feeBumpAfterMs: is.durationMs(1).optional().describe('By default `FEE_BUMP_AFTER_MS`.'),
  rebroadcastAfterMs: is.durationMs(1).optional().describe('By default `REBROADCAST_AFTER_MS`.'),
  maxInFlightPerWallet: is.integer(1, 1000).optional().describe('By default `MAX_IN_FLIGHT_PER_WALLET`.'),
  confirmations: is.integer(1, 1_000_000).optional().describe('By default `CONFIRMATIONS`.'),
});

const cctp = section({
  domain: is.cctpDomain.describe("The chain's CCTP domain."),
  tokenMessenger: is.address
    .optional()
    .describe('By default `TOKEN_MESSENGER_ADDRESS`, which is the same on every chain.'),
});

const hyperlane = section({
  domain: is.integer(0, UINT32).describe("The chain's Hyperlane domain, which need not be its chain id."),
  mailbox: is.address.describe('Gives dispatches and deliveries.'),
  interchainGasPaymaster: is.address.optional().describe('Gives gas payments.'),
  merkleTreeHook: is.address.optional().describe('Gives merkle insertions.'),
  nativeToken: is.name.prefault('ETH').describe('For the `domain` table.'),
  testnet: is.flag.optional().describe('For the `domain` table. By default `IS_TESTNET`.'),
});

const interopContracts = section({
  gasTank: is.address.optional().describe('The GasTank. It must have one address on every chain that has it.'),
  drippie: is.address.optional().describe('The Drippie that tops up the wallets.'),
});

const chain = section({
  chainId: is.integer(1, Number.MAX_SAFE_INTEGER).describe('An endpoint on another chain is never used.'),
  rpc: several(is.rpcUrls)
    .refine((urls) => urls.some((url) => /^http/i.test(url)), 'expected at least one http(s) URL')
    .describe('http(s) endpoints in failover order. A ws(s) URL among them only announces new blocks.'),
  startBlock: is
    .integer(0, Number.MAX_SAFE_INTEGER)
    .optional()
    .describe('History is filled from here while the tip is followed. By default, the head at the first start.'),
  finality: is.finality
    .optional()
    .describe("`finalized` for the node's tag, which is the default, or a depth in blocks."),
  pollIntervalMs: is.timerMs
    .prefault('200')
    .describe('How often the head is asked for while no WebSocket is connected.'),
  sending: sending.optional().describe('For this chain, in place of the variables of the same names.'),
  cctp: cctp.optional().describe('Burns to the router become jobs with no POST.'),
  hyperlane: hyperlane.optional().describe('Index these Hyperlane contracts.'),
  interop: interopContracts.optional().describe('Joins the OP interop dependency set. It may be empty: `{}`.'),
});

const sponsorship = section({
  chain: is.text.describe("The destination's name or chain id."),
  target: is.address.describe('The contract that is called there.'),
});

const interop = section({
  relayKeys: several(is.privateKeys).describe('The wallets that relay, on every chain of the set.'),
  claimKeys: several(is.privateKeys).optional().describe('Other wallets, which claim refunds and run drips.'),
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
  topUpIntervalMs: is.timerMs
    .optional()
    .describe('How often due drips are run. By default 30 times `SUBMITTER_POLL_INTERVAL_MS`.'),
});

export const configFile = section({
  chains: z
    .record(
      z.string().regex(/^\w[\w.-]{0,63}$/),
      chain,
      'expected a mapping from names (letters, digits, _ . -) to chains',
    )
    .prefault({})
    .describe('Each chain to follow, by a name of your choice.'),
  interop: interop.optional().describe('The OP interop autorelayer.'),
});

export type ConfigFile = z.output<typeof configFile>;
