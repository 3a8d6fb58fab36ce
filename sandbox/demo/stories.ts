import { ACCOUNTS, CONTRACTS, UNREGISTERED_REMOTE_DOMAIN } from '../addresses.js';
import type { Outcome } from '../audit.js';
import type { DepositOptions } from '../world.js';

export interface Story {
  title: string;
  burn: DepositOptions & { amount: bigint };
  outcome: Outcome;
  /** Who must hold the money at the end. */
  holder: { name: string; address: string };
}

export const STORIES: Story[] = [
  {
    title: 'to a chain that xReserve serves',
    burn: { amount: 1_000_000_000n },
    outcome: 'forwarded',
    holder: { name: 'xReserve', address: CONTRACTS.xReserve },
  },
  {
    title: 'to a chain that xReserve does not know',
    burn: { amount: 250_000_000n, forward: { remoteDomain: UNREGISTERED_REMOTE_DOMAIN } },
    outcome: 'fallback',
    holder: { name: 'fallback recipient', address: ACCOUNTS.fallbackRecipient },
  },
  {
    title: 'with no forwarding instructions',
    burn: { amount: 40_000_000n, hookData: '0x' },
    outcome: 'operator_routed',
    holder: { name: 'operator wallet', address: ACCOUNTS.operator },
  },
];
