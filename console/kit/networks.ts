export interface Network {
  /** The chain's CCTP domain, which a mainnet shares with its testnet. */
  domain: number;
  /** This is the name of the mainnet, for a testnet too. */
  name: string;
  isTestnet: boolean;
  /** The address of an explorer that has pages under `/tx` and `/address`, or null if none is known. */
  explorer: string | null;
}

type Entry = [chainId: number, explorer?: string];

const ROWS: [domain: number, name: string, mainnet: Entry, testnet: Entry][] = [
  [0, 'Ethereum', [1, 'etherscan.io'], [11155111, 'sepolia.etherscan.io']],
  [1, 'Avalanche', [43114, 'snowtrace.io'], [43113, 'testnet.snowtrace.io']],
  [2, 'OP Mainnet', [10, 'optimistic.etherscan.io'], [11155420, 'sepolia-optimism.etherscan.io']],
  [3, 'Arbitrum', [42161, 'arbiscan.io'], [421614, 'sepolia.arbiscan.io']],
  [6, 'Base', [8453, 'basescan.org'], [84532, 'sepolia.basescan.org']],
  [7, 'Polygon PoS', [137, 'polygonscan.com'], [80002, 'amoy.polygonscan.com']],
  [10, 'Unichain', [130, 'uniscan.xyz'], [1301, 'sepolia.uniscan.xyz']],
  [11, 'Linea', [59144, 'lineascan.build'], [59141, 'sepolia.lineascan.build']],
  [12, 'Codex', [81224, 'explorer.codex.xyz'], [812242, 'explorer.codex-stg.xyz']],
  [13, 'Sonic', [146, 'sonicscan.org'], [14601, 'testnet.sonicscan.org']],
  [14, 'World Chain', [480, 'worldscan.org'], [4801, 'sepolia.worldscan.org']],
  [15, 'Monad', [143, 'monadscan.com'], [10143, 'testnet.monadscan.com']],
  [16, 'Sei', [1329, 'seiscan.io'], [1328, 'testnet.seiscan.io']],
  [18, 'XDC', [50, 'xdcscan.com'], [51, 'testnet.xdcscan.com']],
  [19, 'HyperEVM', [999, 'hyperevmscan.io'], [998]],
  [21, 'Ink', [57073, 'explorer.inkonchain.com'], [763373, 'explorer-sepolia.inkonchain.com']],
  [22, 'Plume', [98866, 'explorer.plume.org'], [98867, 'testnet-explorer.plume.org']],
  [26, 'Arc', [5042, 'explorer.arc.io'], [5042002, 'testnet.arcscan.app']],
  [28, 'Edge', [3343], [33431, 'edge-testnet.explorer.alchemy.com']],
  [29, 'Injective', [1776], [1439]],
  [30, 'Morph', [2818, 'explorer.morph.network'], [2910, 'explorer-hoodi.morphl2.io']],
  [31, 'Pharos', [1672, 'pharos.socialscan.io'], [688689, 'atlantic.pharosscan.xyz']],
  [32, 'Cronos', [25, 'cronoscan.com'], [338, 'explorer.cronos.org/testnet']],
  [33, 'Plasma', [9745, 'plasmascan.to'], [9746, 'testnet.plasmascan.to']],
  [37, 'X Layer', [196, 'www.oklink.com/xlayer'], [1952, 'web3.okx.com/explorer/x-layer-testnet']],
];

/** The EVM chains that the console can name and link to, by chain id. */
export const NETWORKS: ReadonlyMap<number, Network> = new Map(
  ROWS.flatMap(([domain, name, mainnet, testnet]) => {
    const network = ([chainId, host]: Entry, isTestnet: boolean): [number, Network] => [
      chainId,
      { domain, name, isTestnet, explorer: host ? `https://${host}` : null },
    ];
    return [network(mainnet, false), network(testnet, true)];
  }),
);

export function chainName(chainId: number): string {
  const network = NETWORKS.get(chainId);
  return network ? `${network.name}${network.isTestnet ? ' testnet' : ''}` : `chain ${chainId}`;
}
