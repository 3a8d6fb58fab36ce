import { gasTokenOf } from '../../domain/cctp/chains.js';
import type { Finality } from '../../domain/chain/cursor.js';
import { ETHEREUM_MAX_TRANSACTION_GAS, type SendingPolicy } from '../../domain/sending/policy.js';
import type { ConfigFile } from './file-schema.js';
import type { Variables } from './variables.js';

export type Entry = ConfigFile['chains'][string];

type RpcPolicy = { timeoutMs: number; intervalMs: number; ratePerSecond?: number };

/** These settings are all that it takes to read a chain and to send on it. */
export interface ChainAccess {
  rpc: RpcPolicy & { chainId: number; urls: string[]; name?: string };
  /** The sender's endpoints are kept out of `rpc`, so that a follower or `doctor` can never call a private one. */
  senderRpc: { urls: string[]; privateUrls: string[] };
  finality: Finality;
  sending: SendingPolicy;
  gasToken: string;
}

/** This is a chain of `xrelay.yaml`, with the defaults that the variables give it. */
export type ChainConfig = ReturnType<typeof chainsOf>[number];
export type InteropConfig = NonNullable<ReturnType<typeof interopOf>>;

export function sendingPolicy(env: Variables, own: Entry['sending'] = {}): SendingPolicy {
  return {
    intervalMs: env.SUBMITTER_POLL_INTERVAL_MS,
    maxInFlight: own.maxInFlightPerWallet ?? env.MAX_IN_FLIGHT_PER_WALLET,
    confirmations: own.confirmations ?? env.CONFIRMATIONS,
    bumpAfterMs: own.feeBumpAfterMs ?? env.FEE_BUMP_AFTER_MS,
    rebroadcastAfterMs: own.rebroadcastAfterMs ?? env.REBROADCAST_AFTER_MS,
    maxFeePerGas: own.maxFeePerGasGwei ?? env.MAX_FEE_PER_GAS_GWEI,
    maxTransactionGas: ETHEREUM_MAX_TRANSACTION_GAS,
  };
}

export const rpcPolicy = (env: Variables, entry: Entry | undefined) => ({
  timeoutMs: env.RPC_TIMEOUT_MS,
  intervalMs: env.SUBMITTER_POLL_INTERVAL_MS,
  ratePerSecond: entry?.rateLimitPerSecond ?? env.RPC_RATE_LIMIT_PER_SECOND,
});

export const httpUrlsOf = ({ rpc }: Entry): string[] => rpc.filter((url) => /^http/i.test(url));

/** Fills in a chain's defaults. `ethereum` is the chain that the variables describe, or null if CCTP does not use it. */
export function accessOf(name: string, chain: Entry, env: Variables, ethereum: ChainAccess | null) {
  const { chainId } = chain;
  const urls = httpUrlsOf(chain);
  const isEthereum = chainId === ethereum?.rpc.chainId;
  return {
    rpc: { name, chainId, urls, ...rpcPolicy(env, chain) },
    senderRpc: isEthereum ? ethereum.senderRpc : { urls, privateUrls: chain.sending?.rpc ?? [] },
    // With Ethereum in use, FINALITY is a depth in its blocks, which would be far too shallow on a faster chain.
    finality: chain.finality ?? (isEthereum || !ethereum ? env.FINALITY : 'finalized'),
    sending: sendingPolicy(env, chain.sending),
    gasToken: gasTokenOf(chainId),
  } satisfies ChainAccess;
}

/** `isFollowed` says whether some lane subscribes to a chain's logs. No other chain is polled. */
export function chainsOf(
  file: ConfigFile,
  env: Variables,
  ethereum: ChainAccess | null,
  isFollowed: (chain: Entry) => boolean,
) {
  return Object.entries(file.chains).map(([name, chain]) => ({
    ...chain,
    ...accessOf(name, chain, env, ethereum),
    name,
    isFollowed: isFollowed(chain),
    webSockets: chain.rpc.filter((url) => /^ws/i.test(url)),
    startBlock: chain.startBlock ?? null,
    hyperlane: chain.hyperlane && { ...chain.hyperlane, testnet: chain.hyperlane.testnet ?? env.IS_TESTNET },
  }));
}

export function interopOf({ interop, chains }: ConfigFile, env: Variables) {
  if (!interop) return null;
  const { sponsored, relayKeys = [], claimKeys = [], maxGas, topUpIntervalMs, webhook } = interop;
  const chainIdOf = (chain: string) => chains[chain]?.chainId ?? Number(chain);
  return {
    ...interop,
    relayKeys,
    claimKeys,
    kmsTimeoutMs: env.RPC_TIMEOUT_MS,
    webhook: webhook ? { url: webhook.url, secrets: webhook.secret } : null,
    sponsored:
      sponsored === 'all' ? sponsored : sponsored.map(({ chain, target }) => ({ chainId: chainIdOf(chain), target })),
    maxGas: BigInt(maxGas),
    intervalMs: env.SUBMITTER_POLL_INTERVAL_MS,
    topUpIntervalMs: topUpIntervalMs ?? Math.min(30 * env.SUBMITTER_POLL_INTERVAL_MS, 3_600_000),
  };
}
