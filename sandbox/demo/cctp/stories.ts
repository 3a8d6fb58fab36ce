import { hexlify, id, toUtf8Bytes } from 'ethers';
import { ACCOUNTS, CANTON_PARTY, CONTRACTS, UNREGISTERED_REMOTE_DOMAIN } from '../../addresses.js';
import type { Outcome } from '../../audit.js';
import type { Destination } from '../../destination.js';
import type { DepositOptions } from '../../world.js';
import type { RouteName } from './routes.js';

export interface Story {
  title: string;
  route: RouteName;
  burn: DepositOptions & { amount: bigint };
  posted: boolean;
  outcome: Outcome | 'minted' | 'executed';
  /** Who must hold the money at the end. */
  holder: { name: string; address: string };
}

const TO_CANTON = { remoteRecipient: id(CANTON_PARTY), hookData: hexlify(toUtf8Bytes(CANTON_PARTY)) };

export const storiesFor = (arbitrum: Destination): Story[] => [
  {
    title: 'to a chain that xReserve serves',
    route: 'default',
    burn: { amount: 1_000_000_000n, forward: TO_CANTON },
    posted: true,
    outcome: 'forwarded',
    holder: { name: 'xReserve', address: CONTRACTS.xReserve },
  },
  {
    title: 'to a chain that xReserve does not know',
    route: 'default',
    burn: { amount: 250_000_000n, forward: { remoteDomain: UNREGISTERED_REMOTE_DOMAIN } },
    posted: true,
    outcome: 'fallback',
    holder: { name: 'fallback recipient', address: ACCOUNTS.fallbackRecipient },
  },
  {
    title: 'with no forwarding instructions',
    route: 'default',
    burn: { amount: 40_000_000n, hookData: '0x' },
    posted: true,
    outcome: 'operator_routed',
    holder: { name: 'operator wallet', address: ACCOUNTS.operator },
  },
  {
    title: 'that nobody posts',
    route: 'default',
    burn: { amount: 75_000_000n, forward: TO_CANTON },
    posted: false,
    outcome: 'forwarded',
    holder: { name: 'xReserve', address: CONTRACTS.xReserve },
  },
  {
    title: 'to a wallet on Arbitrum',
    route: 'payouts',
    burn: { amount: 500_000_000n, ...arbitrum.burnTo('mint') },
    posted: true,
    outcome: 'minted',
    holder: { name: 'payee', address: ACCOUNTS.payee },
  },
  {
    title: 'to a vault on Arbitrum, whose own function credits the payee',
    route: 'vault',
    burn: { amount: 120_000_000n, ...arbitrum.burnTo('wrapper') },
    posted: true,
    outcome: 'executed',
    holder: { name: 'vault', address: CONTRACTS.vault },
  },
];
