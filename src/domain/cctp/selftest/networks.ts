import { chainNameOf, KNOWN_CHAINS } from '../chains.js';

type Network = 'mainnet' | 'testnet' | 'local' | 'unknown';

/** These are the ids of geth's development mode, of anvil and Hardhat, and of the development backend. */
const LOCAL_CHAIN_IDS = [1337, 31_337, 31_338, 31_339];

export function networkOf(chainId: number): Network {
  const known = KNOWN_CHAINS.get(chainId);
  if (known) return known.isTestnet ? 'testnet' : 'mainnet';
  return LOCAL_CHAIN_IDS.includes(chainId) ? 'local' : 'unknown';
}

/** Says why no burn may be made between two chains, or gives null if one may. */
export function networkRefusal(source: number, destination: number, allowMainnet: boolean): string | null {
  if (source === destination) return `The source and the destination are both ${chainNameOf(source)}.`;
  const networks = [source, destination].map(networkOf);
  if (networks.includes('mainnet') && networks.includes('testnet')) {
    return `A burn on ${chainNameOf(source)} can never arrive on ${chainNameOf(destination)}: only one is a testnet.`;
  }
  if (allowMainnet && networks[0] === 'mainnet' && networks[1] === 'local') {
    return `A burn on ${chainNameOf(source)} can never arrive on ${chainNameOf(destination)}, which is a local chain.`;
  }
  const risky = [source, destination].find((chainId) => ['mainnet', 'unknown'].includes(networkOf(chainId)));
  if (risky === undefined || allowMainnet) return null;
  const what =
    networkOf(risky) === 'mainnet'
      ? `${chainNameOf(risky)} (chain id ${risky}) is a mainnet`
      : `Chain ${risky} is not known to be a testnet or a local chain`;
  return `${what}. Pass --allow-mainnet to spend money that may be real.`;
}
