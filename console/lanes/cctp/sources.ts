/** A name, then its explorer on mainnet and on the testnet, where known. `*` stands for the hash. */
type Source = [name: string, mainnet?: string, testnet?: string];

const SOURCES: Record<number, Source | undefined> = {
  1: ['Avalanche', 'snowtrace.io/tx/*', 'testnet.snowtrace.io/tx/*'],
  2: ['OP Mainnet', 'optimistic.etherscan.io/tx/*', 'sepolia-optimism.etherscan.io/tx/*'],
  3: ['Arbitrum', 'arbiscan.io/tx/*', 'sepolia.arbiscan.io/tx/*'],
  5: ['Solana', 'explorer.solana.com/tx/*', 'explorer.solana.com/tx/*?cluster=devnet'],
  6: ['Base', 'basescan.org/tx/*', 'sepolia.basescan.org/tx/*'],
  7: ['Polygon PoS', 'polygonscan.com/tx/*', 'amoy.polygonscan.com/tx/*'],
  10: ['Unichain', 'uniscan.xyz/tx/*', 'sepolia.uniscan.xyz/tx/*'],
  11: ['Linea', 'lineascan.build/tx/*', 'sepolia.lineascan.build/tx/*'],
  12: ['Codex', 'explorer.codex.xyz/tx/*'],
  13: ['Sonic', 'sonicscan.org/tx/*', 'testnet.sonicscan.org/tx/*'],
  14: ['World Chain', 'worldscan.org/tx/*', 'sepolia.worldscan.org/tx/*'],
  15: ['Monad', 'monadscan.com/tx/*', 'testnet.monadscan.com/tx/*'],
  16: ['Sei', 'seiscan.io/tx/*', 'testnet.seiscan.io/tx/*'],
  18: ['XDC', 'xdcscan.com/tx/*', 'testnet.xdcscan.com/tx/*'],
  19: ['HyperEVM', 'hyperevmscan.io/tx/*'],
  21: ['Ink', 'explorer.inkonchain.com/tx/*', 'explorer-sepolia.inkonchain.com/tx/*'],
  22: ['Plume', 'explorer.plume.org/tx/*', 'testnet-explorer.plume.org/tx/*'],
  25: ['Starknet', 'voyager.online/tx/*', 'sepolia.voyager.online/tx/*'],
  26: ['Arc', undefined, 'testnet.arcscan.app/tx/*'],
  27: ['Stellar', 'stellar.expert/explorer/public/tx/*', 'stellar.expert/explorer/testnet/tx/*'],
  28: ['Edge'],
  29: ['Injective'],
  30: ['Morph'],
  31: ['Pharos'],
  32: ['Cronos'],
  33: ['Plasma', 'plasmascan.to/tx/*', 'testnet.plasmascan.to/tx/*'],
  37: ['X Layer'],
};

export const sourceName = (domain: number): string => SOURCES[domain]?.[0] ?? `Domain ${domain}`;

/** The destination's chain id tells whether the source is a mainnet or a testnet. */
export function burnUrl(domain: number, txHash: string, destinationChainId: number): string | null {
  const [, mainnet, testnet] = SOURCES[domain] ?? [];
  const pattern = { 1: mainnet, 11155111: testnet }[destinationChainId];
  return pattern ? `https://${pattern.replace('*', encodeURIComponent(txHash))}` : null;
}
