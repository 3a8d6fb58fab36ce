import { computeAddress, id } from 'ethers';

export const ROUTER_VARIANTS = ['forwarded', 'spec', 'relay-fee'] as const;
export type RouterVariant = (typeof ROUTER_VARIANTS)[number];

export const ETHEREUM = { chainId: 1, domain: 0 } as const;
/** The source chain plays Base. */
export const SOURCE = { chainId: 8453, domain: 6 } as const;

/** The chains that the sandbox can play, with their real ids, domains and USDC. */
export const CHAINS = {
  ethereum: { ...ETHEREUM, usdc: '0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48' },
  base: { ...SOURCE, usdc: '0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913' },
  arbitrum: { chainId: 42161, domain: 3, usdc: '0xaf88d065e77c8cC2239327C5EDb3A432268e5831' },
  polygon: { chainId: 137, domain: 7, usdc: '0x3c499c542cEF5E3811e1192ce70d8cC03d5c3359' },
  avalanche: { chainId: 43114, domain: 1, usdc: '0xB97EF9Ef8734C71904D8002F8b6Bc66Dd9c48a6E' },
  optimism: { chainId: 10, domain: 2, usdc: '0x0b2C639c533813f4Aa9D7837CAf62653d097Ff85' },
} as const;
export type ChainName = keyof typeof CHAINS;

/** The one remote domain that xReserve knows at the start. */
export const REMOTE_DOMAIN = 10001;
export const UNREGISTERED_REMOTE_DOMAIN = 7;
/** That domain is Canton, which pays a party id and never an EVM address. This party id is a published one. */
export const CANTON_PARTY =
  'decentralized-usdc-interchain-rep::12208115f1e168dd7e792320be9c4ca720c751a02a3053c7606e1c1cd3dad9bf60ef';

/** Circle's contracts are at their mainnet addresses, so that the service's defaults hold. */
export const CONTRACTS = {
  transmitter: '0x81D40F21F12A8F0E3252Bccb954D722d4c464B64',
  tokenMessenger: '0x28b5a0e9C621a5BadaA536219b3a228C8168cf5d',
  usdc: CHAINS.ethereum.usdc,
  sourceUsdc: CHAINS.base.usdc,
  xReserve: '0x8888888199b2Df864bf678259607d6D5EBb4e3Ce',
  tokenMinter: '0x0000000000000000000000000000000000001001',
  gateway: '0x0000000000000000000000000000000000001002',
  hookExecutor: '0x0000000000000000000000000000000000001003',
  vault: '0x0000000000000000000000000000000000001004',
  hookWrapper: '0x0000000000000000000000000000000000001005',
  hookTarget: '0x0000000000000000000000000000000000001006',
  priceFeed: '0x0000000000000000000000000000000000001007',
  mailbox: '0x0000000000000000000000000000000000001234',
  batch: '0x00000000000000000000000000000000000Ba7c4',
} as const;

/** They hold letters of both cases, so that a comparison which minds the case shows up. */
export const ROUTERS: Record<RouterVariant, string> = {
  forwarded: '0xABcdef00000000000000000000000000000000A1',
  spec: '0xAbcDEF00000000000000000000000000000000a2',
  'relay-fee': '0xabCdef00000000000000000000000000000000A3',
};

export const ACCOUNTS = {
  // anvil's first three accounts: funded, and it signs for them.
  deployer: '0xf39Fd6e51aad88F6F4ce6aB8827279cffFb92266',
  user: '0x70997970C51812dc3A010C7d01b50e0d17dc79C8',
  outsider: '0x3C44CdDdB6a900fa2b585dd299e03d12FA4293BC',
  // These only receive USDC.
  operator: '0x1111111111111111111111111111111111111111',
  fallbackRecipient: '0x2222222222222222222222222222222222222222',
  payee: '0x4444444444444444444444444444444444444444',
  feeRecipient: '0x3333333333333333333333333333333333333333',
} as const;

export interface Key {
  privateKey: string;
  address: string;
}

/** The same key for the same name on every run. Anyone can derive it: never fund one on a real chain. */
export function sandboxKey(name: string): Key {
  const privateKey = id(`xrelay sandbox ${name}`);
  return { privateKey, address: computeAddress(privateKey) };
}
