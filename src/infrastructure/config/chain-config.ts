import type { Finality } from '../../domain/chain/finality.js';
import type { Address, Hex } from '../../domain/hex.js';
import { ETHEREUM_MAX_TRANSACTION_GAS, type SendingPolicy } from '../../domain/sending/policy.js';
import type { ConfigFile } from './file-schema.js';
import type { Variables } from './variables.js';

type Entry = ConfigFile['chains'][string];

/** What it takes to read a chain and to send on it. */
export interface ChainAccess {
  rpc: { chainId: number; urls: string[]; timeoutMs: number; intervalMs: number; name?: string };
  finality: Finality;
  sending: SendingPolicy;
}

/** A chain of `xrelay.yaml`. */
export interface ChainConfig extends ChainAccess, Pick<Entry, 'chainId' | 'cctp' | 'interop' | 'pollIntervalMs'> {
  name: string;
  webSockets: string[];
  startBlock: number | null;
  hyperlane?: NonNullable<Entry['hyperlane']> & { testnet: boolean };
}

export interface InteropConfig {
  relayKeys: Hex[];
  claimKeys: Hex[];
  sponsored: 'all' | { chainId: number; target: Address }[];
  maxRetries: number;
  maxGas: bigint;
  intervalMs: number;
  topUpIntervalMs: number;
}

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

export function chainsOf(file: ConfigFile, env: Variables): ChainConfig[] {
  return Object.entries(file.chains).map(([name, { rpc, hyperlane, ...chain }]) => ({
    ...chain,
    name,
    rpc: {
      name,
      chainId: chain.chainId,
      urls: rpc.filter((url) => /^http/i.test(url)),
      timeoutMs: env.RPC_TIMEOUT_MS,
      intervalMs: env.SUBMITTER_POLL_INTERVAL_MS,
    },
    webSockets: rpc.filter((url) => /^ws/i.test(url)),
    startBlock: chain.startBlock ?? null,
    finality: chain.finality ?? 'finalized',
    sending: sendingPolicy(env, chain.sending),
    hyperlane: hyperlane && { ...hyperlane, testnet: hyperlane.testnet ?? env.IS_TESTNET },
  }));
}

export function interopOf({ interop, chains }: ConfigFile, env: Variables): InteropConfig | null {
  if (!interop) return null;
  const { sponsored, claimKeys = [], maxGas, topUpIntervalMs } = interop;
  const chainIdOf = (chain: string) => chains[chain]?.chainId ?? Number(chain);
  return {
    ...interop,
    claimKeys,
    sponsored:
      sponsored === 'all' ? 'all' : sponsored.map(({ chain, target }) => ({ chainId: chainIdOf(chain), target })),
    maxGas: BigInt(maxGas),
    intervalMs: env.SUBMITTER_POLL_INTERVAL_MS,
    topUpIntervalMs: topUpIntervalMs ?? Math.min(30 * env.SUBMITTER_POLL_INTERVAL_MS, 3_600_000),
  };
}
