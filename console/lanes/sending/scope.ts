import { chainName } from '../../kit/explorer.js';
import type { SenderStatus } from '../../kit/types.js';

export const hasSeveralChains = ({ chainIds }: SenderStatus): boolean => chainIds.length > 1;

/** ` on chain 10`, or nothing where there is only one. */
export const where = (sender: SenderStatus): string =>
  hasSeveralChains(sender) ? ` on ${chainName(sender.chainId)}` : '';
