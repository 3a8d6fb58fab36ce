import { computeAddress, id } from 'ethers';

export const ROUTER_VARIANTS = ['forwarded', 'spec', 'relay-fee'] as const;
export type RouterVariant = (typeof ROUTER_VARIANTS)[number];

export const ETHEREUM = { chainId: 1, domain: 0 } as const;
/** The source chain plays Base. */
export const SOURCE = { chainId: 8453, domain: 6 } as const;

/** The one remote domain that xReserve knows at the start. */
export const REMOTE_DOMAIN = 10001;
export const UNREGISTERED_REMOTE_DOMAIN = 7;

/** Circle's contracts are at their mainnet addresses, so that the service's defaults hold. */
export const CONTRACTS = {
  transmitter: '0x81D40F21F12A8F0E3252Bccb954D722d4c464B64',
  tokenMessenger: '0x28b5a0e9C621a5BadaA536219b3a228C8168cf5d',
  usdc: '0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48',
  sourceUsdc: '0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913',
  xReserve: '0x8888888199b2Df864bf678259607d6D5EBb4e3Ce',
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
