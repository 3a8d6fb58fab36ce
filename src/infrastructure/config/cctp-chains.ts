import {
  type CircleContracts,
  EDGE_DOMAIN,
  EDGE_MAINNET,
  ETHEREUM_DOMAIN,
  gasTokenOf,
  KNOWN_CHAINS,
  USUAL_CONTRACTS,
} from '../../domain/cctp/chains.js';
import type { SourceContracts } from '../../domain/cctp/domains.js';
import { accessOf, type ChainAccess, type Entry, httpUrlsOf, rpcPolicy, sendingPolicy } from './chain-config.js';
import type { ConfigFile } from './file-schema.js';
import type { Variables } from './variables.js';

/** A route may name this chain without an entry in the file, if ETHEREUM_RPC_URL describes it. */
export const ETHEREUM = 'ethereum';

/** A chain with a CCTP domain. Circle's addresses on it come from its entry, the variables and the built-in table. */
export interface CctpChainConfig extends SourceContracts {
  name: string;
  chainId: number;
  domain: number;
  access: ChainAccess;
  dailyBudget: bigint | null;
  /** The entry is missing for an Ethereum that only the variables describe. */
  entry: Entry | undefined;
}

const networkOf = (env: Variables) => (env.IS_TESTNET ? 'testnet' : 'mainnet');
const ethereumIdOf = (env: Variables): number => env.CHAIN_ID ?? (env.IS_TESTNET ? 11_155_111 : 1);

/** Lists the chains that CCTP can use. `ethereum` is null unless some route leads there. */
export function cctpChainsOf(env: Variables, file: ConfigFile) {
  const destinations = new Set(Object.values(file.cctp?.routes ?? {}).flatMap(({ chains }) => chains));
  const ethereum = ethereumOf(env, file, destinations);
  const others = Object.entries(file.chains).flatMap(([name, entry]): CctpChainConfig | [] => {
    const { chainId, cctp: own, sending } = entry;
    const known = KNOWN_CHAINS.get(chainId);
    const domain = own?.domain ?? known?.domain;
    if (domain === undefined || name === ethereum?.name) return [];
    // A chain that is only a source follows TOKEN_MESSENGER_ADDRESS, as it did before there was a table.
    const usual = destinations.has(name) && known ? known : usualContracts(env, domain);
    return {
      ...{ name, chainId, domain, entry, access: accessOf(name, entry, env, ethereum?.access ?? null) },
      transmitter: own?.transmitter ?? usual.transmitter,
      tokenMessenger: own?.tokenMessenger ?? usual.tokenMessenger,
      usdc: own?.usdc ?? known?.usdc ?? null,
      dailyBudget: sending?.dailyBudget ?? null,
    };
  });
  return { ethereum, all: ethereum ? [ethereum, ...others] : others };
}

function usualContracts(env: Variables, domain: number): CircleContracts {
  if (domain === EDGE_DOMAIN && ethereumIdOf(env) === 1) return EDGE_MAINNET;
  const usual = USUAL_CONTRACTS[networkOf(env)];
  return {
    transmitter: env.TRANSMITTER_ADDRESS ?? usual.transmitter,
    tokenMessenger: env.TOKEN_MESSENGER_ADDRESS ?? usual.tokenMessenger,
  };
}

/** Where the file has an entry for the chain of the variables, its keys win over them, except for the endpoints. */
function ethereumOf(env: Variables, file: ConfigFile, destinations: Set<string>): CctpChainConfig | null {
  const chainId = ethereumIdOf(env);
  const [name = ETHEREUM, entry] = Object.entries(file.chains).find(([, chain]) => chain.chainId === chainId) ?? [];
  const isNamed = destinations.has(ETHEREUM) && !Object.hasOwn(file.chains, ETHEREUM);
  const urls = env.ETHEREUM_RPC_URL ?? (entry && httpUrlsOf(entry));
  if (!urls || !(env.ROUTER_ADDRESS ?? (isNamed || (entry && destinations.has(name))))) return null;

  // A chain has one sender. When interop shares it, that lane's endpoints must serve it too.
  const interopUrls = entry?.interop ? httpUrlsOf(entry).filter((url) => !urls.includes(url)) : [];
  const access = {
    rpc: { chainId, urls, ...rpcPolicy(env, entry) },
    senderRpc: { urls: [...urls, ...interopUrls], privateUrls: entry?.sending?.rpc ?? env.ETHEREUM_SEND_RPC_URL ?? [] },
    finality: entry?.finality ?? env.FINALITY,
    sending: sendingPolicy(env, entry?.sending),
    gasToken: gasTokenOf(chainId),
  };
  const [own, known, usual] = [entry?.cctp, KNOWN_CHAINS.get(chainId), usualContracts(env, ETHEREUM_DOMAIN)];
  return {
    ...{ name, chainId, entry, access, domain: own?.domain ?? known?.domain ?? ETHEREUM_DOMAIN },
    transmitter: own?.transmitter ?? usual.transmitter,
    tokenMessenger: own?.tokenMessenger ?? usual.tokenMessenger,
    usdc: own?.usdc ?? known?.usdc ?? null,
    dailyBudget: entry?.sending?.dailyBudget ?? env.DAILY_GAS_BUDGET_ETH ?? null,
  };
}

/** Gives Circle's contracts on every EVM source chain, by domain: the configured chains', or else the network's. */
export function sourcesOf(env: Variables, chains: CctpChainConfig[]): Map<number, SourceContracts> {
  const network = [...KNOWN_CHAINS.values()].filter(({ isTestnet }) => isTestnet === env.IS_TESTNET);
  return new Map([
    ...network.map(({ domain, usdc }) => [domain, { ...usualContracts(env, domain), usdc }] as const),
    ...chains.map(
      ({ domain, transmitter, tokenMessenger, usdc }) => [domain, { transmitter, tokenMessenger, usdc }] as const,
    ),
  ]);
}
