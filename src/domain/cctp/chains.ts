import { type Address, toHex } from '../hex.js';

export const ETHEREUM_DOMAIN = 0;

/** Circle's contracts on one chain. */
export interface CircleContracts {
  transmitter: Address;
  tokenMessenger: Address;
}

/** An EVM chain that has USDC under CCTP v2. A mainnet and its testnet are two chains with one domain. */
export interface KnownChain extends CircleContracts {
  chainId: number;
  domain: number;
  /** This is the name of the mainnet, for a testnet too. */
  name: string;
  isTestnet: boolean;
  gasToken: string;
  usdc: Address;
  /** The longest that a standard attestation of a burn here usually takes; null where nobody has published it. */
  standardSeconds: number | null;
}

const MINUTE = 60;
const HOUR = 3600;
const ETHEREUM_FINALITY = 19 * MINUTE;

type Network = [chainId: number, usdc: string];
type Row = [
  domain: number,
  name: string,
  gasToken: string,
  standardSeconds: number | null,
  main: Network,
  test: Network,
];

// prettier-ignore
const ROWS: Row[] = [
  [0, 'Ethereum', 'ETH', ETHEREUM_FINALITY, [1, '0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48'], [11155111, '0x1c7D4B196Cb0C7B01d743Fbc6116a902379C7238']],
  [1, 'Avalanche', 'AVAX', 10, [43114, '0xB97EF9Ef8734C71904D8002F8b6Bc66Dd9c48a6E'], [43113, '0x5425890298aed601595a70AB815c96711a31Bc65']],
  [2, 'OP Mainnet', 'ETH', ETHEREUM_FINALITY, [10, '0x0b2C639c533813f4Aa9D7837CAf62653d097Ff85'], [11155420, '0x5fd84259d66Cd46123540766Be93DFE6D43130D7']],
  [3, 'Arbitrum', 'ETH', ETHEREUM_FINALITY, [42161, '0xaf88d065e77c8cC2239327C5EDb3A432268e5831'], [421614, '0x75faf114eafb1BDbe2F0316DF893fd58CE46AA4d']],
  [6, 'Base', 'ETH', ETHEREUM_FINALITY, [8453, '0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913'], [84532, '0x036CbD53842c5426634e7929541eC2318f3dCF7e']],
  [7, 'Polygon PoS', 'POL', 10, [137, '0x3c499c542cEF5E3811e1192ce70d8cC03d5c3359'], [80002, '0x41E94Eb019C0762f9Bfcf9Fb1E58725BfB0e7582']],
  [10, 'Unichain', 'ETH', ETHEREUM_FINALITY, [130, '0x078D782b760474a361dDA0AF3839290b0EF57AD6'], [1301, '0x31d0220469e10c4E71834a79b1f276d740d3768F']],
  [11, 'Linea', 'ETH', 32 * HOUR, [59144, '0x176211869cA2b568f2A7D4EE941E073a821EE1ff'], [59141, '0xFEce4462D57bD51A6A552365A011b95f0E16d9B7']],
  [12, 'Codex', 'ETH', ETHEREUM_FINALITY, [81224, '0xd996633a415985DBd7D6D12f4A4343E31f5037cf'], [812242, '0x6d7f141b6819C2c9CC2f818e6ad549E7Ca090F8f']],
  [13, 'Sonic', 'S', 10, [146, '0x29219dd400f2Bf60E5a23d13Be72B486D4038894'], [14601, '0x0BA304580ee7c9a980CF72e55f5Ed2E9fd30Bc51']],
  [14, 'World Chain', 'ETH', ETHEREUM_FINALITY, [480, '0x79A02482A880bCE3F13e09Da970dC34db4CD24d1'], [4801, '0x66145f38cBAC35Ca6F1Dfb4914dF98F1614aeA88']],
  [15, 'Monad', 'MON', 10, [143, '0x754704Bc059F8C67012fEd69BC8A327a5aafb603'], [10143, '0x534b2f3A21130d7a60830c2Df862319e593943A3']],
  [16, 'Sei', 'SEI', 10, [1329, '0xe15fC38F6D8c56aF07bbCBe3BAf5708A2Bf42392'], [1328, '0x4fCF1784B31630811181f670Aea7A7bEF803eaED']],
  [18, 'XDC', 'XDC', 10, [50, '0xfA2958CB79b0491CC627c1557F441eF849Ca8eb1'], [51, '0xb5AB69F7bBada22B28e79C8FFAECe55eF1c771D4']],
  [19, 'HyperEVM', 'HYPE', 10, [999, '0xb88339CB7199b77E23DB6E890353E22632Ba630f'], [998, '0x2B3370eE501B4a559b57D449569354196457D8Ab']],
  [21, 'Ink', 'ETH', 30 * MINUTE, [57073, '0x2D270e6886d130D724215A266106e6832161EAEd'], [763373, '0xFabab97dCE620294D2B0b0e46C68964e326300Ac']],
  [22, 'Plume', 'PLUME', ETHEREUM_FINALITY, [98866, '0x222365EF19F7947e5484218551B56bb3965Aa7aF'], [98867, '0xcB5f30e335672893c7eb944B374c196392C19D18']],
  [26, 'Arc', 'USDC', 6 * HOUR, [5042, '0x3600000000000000000000000000000000000000'], [5042002, '0x3600000000000000000000000000000000000000']],
  [28, 'Edge', 'ETH', null, [3343, '0x98d2919b9A214E6Fa5384AC81E6864bA686Ad74c'], [33431, '0x2d9F7CAD728051AA35Ecdc472a14cf8cDF5CFD6B']],
  [29, 'Injective', 'INJ', null, [1776, '0xa00C59fF5a080D2b954d0c75e46E22a0c371235a'], [1439, '0x0C382e685bbeeFE5d3d9C29e29E341fEE8E84C5d']],
  [30, 'Morph', 'ETH', null, [2818, '0xCfb1186F4e93D60E60a8bDd997427D1F33bc372B'], [2910, '0x7433b41C6c5e1d58D4Da99483609520255ab661B']],
  [31, 'Pharos', 'PHAROS', null, [1672, '0xC879C018dB60520F4355C26eD1a6D572cdAC1815'], [688689, '0xcfC8330f4BCAB529c625D12781b1C19466A9Fc8B']],
  [32, 'Cronos', 'CRO', null, [25, '0x3D7F2C478aAfdB65542BCB44bCeeC05849999d2D'], [338, '0xEb33dc5fac03833e132593659e1dE7256aB59794']],
  [33, 'Plasma', 'XPL', null, [9745, '0x2d661C89D812261039AF9764eceaAee884f5F67F'], [9746, '0xE67Fb267022cBA8064Dd388CC2FED724F3120D9D']],
  [37, 'X Layer', 'OKB', null, [196, '0xB6CEceAB302E2E4948951eE7843FC24E92933061'], [1952, '0xDec90b78111Ba2fc6FC6d84d8B9ec159A2d4b9B3']],
];

/** Each of Circle's contracts has one address on every EVM chain of a network, except on Edge's mainnet. */
export const USUAL_CONTRACTS = {
  mainnet: {
    transmitter: '0x81d40f21f12a8f0e3252bccb954d722d4c464b64',
    tokenMessenger: '0x28b5a0e9c621a5badaa536219b3a228c8168cf5d',
  },
  testnet: {
    transmitter: '0xe737e5cebeeba77efe34d4aa090756590b1ce275',
    tokenMessenger: '0x8fe6b999dc680ccfdd5bf7eb0974218be2542daa',
  },
} satisfies Record<string, CircleContracts>;

export const EDGE_DOMAIN = 28;
export const EDGE_MAINNET: CircleContracts = {
  transmitter: '0x5b61381fc9e58e70efc13a4a97516997019198ee',
  tokenMessenger: '0x98706a006bc632df31cadfcbd43f38887ce2ca5c',
};

/** The chains by chain id, each mainnet before its testnet. */
export const KNOWN_CHAINS: ReadonlyMap<number, KnownChain> = new Map(
  ROWS.flatMap(([domain, name, gasToken, standardSeconds, mainnet, testnet]) => {
    const chain = ([chainId, usdc]: Network, isTestnet: boolean, contracts: CircleContracts): [number, KnownChain] => [
      chainId,
      { chainId, domain, name, isTestnet, gasToken, standardSeconds, usdc: toHex(usdc), ...contracts },
    ];
    return [
      chain(mainnet, false, domain === EDGE_DOMAIN ? EDGE_MAINNET : USUAL_CONTRACTS.mainnet),
      chain(testnet, true, USUAL_CONTRACTS.testnet),
    ];
  }),
);

/** Circle's Forwarding Service does not deliver to these domains. */
export const NOT_FORWARDED_TO = [29, 30, 31, 32, 33, 37];

/** Names the token that pays for gas. A chain that is not in the table is taken to use ETH, as devnets do. */
export const gasTokenOf = (chainId: number): string => KNOWN_CHAINS.get(chainId)?.gasToken ?? 'ETH';

export function chainNameOf(chainId: number): string {
  const chain = KNOWN_CHAINS.get(chainId);
  return chain ? `${chain.name}${chain.isTestnet ? ' testnet' : ''}` : `chain ${chainId}`;
}
