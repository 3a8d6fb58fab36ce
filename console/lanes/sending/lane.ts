import { read } from '../../kit/api.js';
import type { Lane } from '../../kit/lane.js';
import type { SenderStatus } from '../../kit/types.js';
import { senderNotices } from './notices.js';
import { walletsView } from './wallets.js';

const readSender = () => read<SenderStatus>('admin/wallets');

export const lane: Lane = {
  tabs: [{ path: 'wallets', title: 'Wallets', render: () => readSender().then(walletsView) }],
  notices: () => readSender().then(senderNotices),
};
