import { ACCOUNTS, CONTRACTS, UNREGISTERED_REMOTE_DOMAIN } from '../../addresses.js';
import type { Outcome } from '../../audit.js';
import type { DepositOptions } from '../../world.js';

export interface Story {
  title: string;
  burn: DepositOptions & { amount: bigint };
  posted: boolean;
  outcome: Outcome;
  /** Who must hold the money at the end. */
  holder: { name: string; address: string };
}

export const STORIES: Story[] = [
  {
    title: 'to a chain that xReserve serves',
    burn: { amount: 1_000_000_000n },
    posted: true,
    outcome: 'forwarded',
    holder: { name: 'xReserve', address: CONTRACTS.xReserve },
  },
  {
    title: 'to a chain that xReserve does not know',
    burn: { amount: 250_000_000n, forward: { remoteDomain: UNREGISTERED_REMOTE_DOMAIN } },
    posted: true,
    outcome: 'fallback',
    holder: { name: 'fallback recipient', address: ACCOUNTS.fallbackRecipient },
  },
  {
    title: 'with no forwarding instructions',
    burn: { amount: 40_000_000n, hookData: '0x' },
    posted: true,
    outcome: 'operator_routed',
    holder: { name: 'operator wallet', address: ACCOUNTS.operator },
  },
  {
    title: 'that nobody posts',
    burn: { amount: 75_000_000n },
    posted: false,
    outcome: 'forwarded',
    holder: { name: 'xReserve', address: CONTRACTS.xReserve },
  },
];
