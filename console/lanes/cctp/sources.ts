import { NETWORKS } from '../../kit/networks.js';

/** A source chain's name, and its explorer on mainnet and on the testnet. `*` stands for the hash. */
type Source = [name: string, mainnet: string, testnet: string];

const NOT_EVM: Record<number, Source | undefined> = {
  5: ['Solana', 'explorer.solana.com/tx/*', 'explorer.solana.com/tx/*?cluster=devnet'],
  8: ['Sui', 'suiscan.xyz/mainnet/tx/*', 'suiscan.xyz/testnet/tx/*'],
  9: ['Aptos', 'explorer.aptoslabs.com/txn/*?network=mainnet', 'explorer.aptoslabs.com/txn/*?network=testnet'],
  25: ['Starknet', 'voyager.online/tx/*', 'sepolia.voyager.online/tx/*'],
  27: ['Stellar', 'stellar.expert/explorer/public/tx/*', 'stellar.expert/explorer/testnet/tx/*'],
};

const networksOf = (domain: number) => [...NETWORKS.values()].filter((network) => network.domain === domain);

export const sourceName = (domain: number): string =>
  NOT_EVM[domain]?.[0] ?? networksOf(domain)[0]?.name ?? `Domain ${domain}`;

/** The destination's chain id tells whether the source is a mainnet or a testnet. */
export function burnUrl(domain: number, txHash: string, destinationChainId: number): string | null {
  const destination = NETWORKS.get(destinationChainId);
  if (!destination) return null;
  const encoded = encodeURIComponent(txHash);
  const pattern = NOT_EVM[domain]?.[destination.isTestnet ? 2 : 1];
  if (pattern) return `https://${pattern.replace('*', encoded)}`;
  const explorer = networksOf(domain).find(({ isTestnet }) => isTestnet === destination.isTestnet)?.explorer;
  return explorer ? `${explorer}/tx/${encoded}` : null;
}
