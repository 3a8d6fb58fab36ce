import { read } from '../../kit/api.js';
import type { Lane } from '../../kit/lane.js';
import type { SenderStatus } from '../../kit/types.js';
import { senderNotices } from './notices.js';
import { walletsView } from './wallets.js';

/** With no chain, the first. */
const readSender = (chainId?: string | number | null) => read<SenderStatus>('admin/wallets', { chainId });

async function notices() {
  const first = await readSender();
  const others = await Promise.all(first.chainIds.filter((chainId) => chainId !== first.chainId).map(readSender));
  return [first, ...others].map(senderNotices);
}

export const lane: Lane = {
  tabs: [
    { path: 'wallets', title: 'Wallets', render: ({ query }) => readSender(query.get('chainId')).then(walletsView) },
  ],
  notices,
};
