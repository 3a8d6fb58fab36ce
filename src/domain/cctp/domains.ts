import type { Address } from '../hex.js';
import { type CircleContracts, KNOWN_CHAINS } from './chains.js';
import { feltSpellings, HASH_FORMATS } from './tx-hash.js';

type HashFormat = keyof typeof HASH_FORMATS;

export interface SourceDomain {
  name: string;
  hashFormat: HashFormat;
  /** The EVM chain ids of the source chain's mainnet and testnet, which people mistake for its CCTP domain. */
  chainIds: number[];
  /** The longest that a standard attestation usually takes; null where nobody has published it. */
  standardSeconds: number | null;
}

/** Each speed stands for one value of CCTP's `minFinalityThreshold`. */
export const SPEEDS = { fast: 1000, standard: 2000 } as const;
export type Speed = keyof typeof SPEEDS;

export const speedAt = (minFinalityThreshold: number): Speed =>
  minFinalityThreshold <= SPEEDS.fast ? 'fast' : 'standard';

/** A job is as slow as its slowest burn, so its speed is known to be fast only if each one's is. */
export const slowestOf = (speeds: (Speed | null)[]): Speed | null =>
  speeds.includes('standard') ? 'standard' : speeds.includes(null) ? null : (speeds[0] ?? null);

export const FAST_TRANSFER_SECONDS = 20;
const HOUR = 3600;

const nonEvm = (name: string, standardSeconds: number | null, hashFormat: HashFormat): SourceDomain => ({
  name,
  hashFormat,
  chainIds: [],
  standardSeconds,
});

const chains = [...KNOWN_CHAINS.values()];
const evmDomains = chains
  .filter(({ isTestnet }) => !isTestnet)
  .map(({ domain, name, standardSeconds }): [number, SourceDomain] => {
    const chainIds = chains.filter((chain) => chain.domain === domain).map(({ chainId }) => chainId);
    return [domain, { name, hashFormat: 'evm', chainIds, standardSeconds }];
  });

/** Every CCTP v2 domain but BNB Smart Chain, which has no USDC. */
export const SOURCE_DOMAINS: ReadonlyMap<number, SourceDomain> = new Map([
  ...evmDomains,
  [5, nonEvm('Solana', 25, 'solana')],
  [8, nonEvm('Sui', null, 'sui')],
  [9, nonEvm('Aptos', null, 'aptos')],
  [25, nonEvm('Starknet', 8 * HOUR, 'starknet')],
  [27, nonEvm('Stellar', null, 'stellar')],
]);

/** What a burn on an EVM source chain goes through. */
export interface SourceContracts extends CircleContracts {
  /** USDC's address is null on a chain that neither the table nor the operator describes. */
  usdc: Address | null;
}

/** Returns a hash in its stored form, or null if it does not fit the source chain. Only base58 keeps its case. */
export function normalizeTxHash(sourceDomain: number, text: string): string | null {
  const format = SOURCE_DOMAINS.get(sourceDomain)?.hashFormat;
  return format === undefined ? null : HASH_FORMATS[format].read(text);
}

/** Lists every stored form that names the same transaction on its chain, shortest first. */
export function spellingsOf({ sourceDomain, txHash }: { sourceDomain: number; txHash: string }): string[] {
  return SOURCE_DOMAINS.get(sourceDomain)?.hashFormat === 'starknet' ? feltSpellings(txHash) : [txHash];
}
