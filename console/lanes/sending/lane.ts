import { read } from '../../kit/api.js';
import type { Lane } from '../../kit/lane.js';
import type { SenderStatus } from '../../kit/types.js';
import { senderNotices } from './notices.js';
import { walletsView } from './wallets.js';

/** With no chain id, the service answers for its first chain. */
const readSender = (chainId?: string | number | null) => read<SenderStatus>('admin/wallets', { chainId });

async function notices() {
  const first = await readSender();
  // A chain that cannot be read must not hide the notices of the others.
  const noticesOf = (chainId: number) => readSender(chainId).then(senderNotices, () => null);
  const others = await Promise.all(first.chainIds.filter((chainId) => chainId !== first.chainId).map(noticesOf));
  return [senderNotices(first), ...others];
}

export const lane: Lane = {
  tabs: [
    { path: 'wallets', title: 'Wallets', render: ({ query }) => readSender(query.get('chainId')).then(walletsView) },
  ],
  notices,
};
