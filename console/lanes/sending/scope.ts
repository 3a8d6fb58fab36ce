import { chainName } from '../../kit/networks.js';
import type { SenderStatus } from '../../kit/types.js';

export const hasSeveralChains = ({ chainIds }: SenderStatus): boolean => chainIds.length > 1;

/** Names the sender's chain, as in ` on Base`, but only if the service sends on several. */
export const where = (sender: SenderStatus): string =>
  hasSeveralChains(sender) ? ` on ${chainName(sender.chainId)}` : '';
