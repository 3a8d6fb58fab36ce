import type { Lane } from '../../kit/lane.js';
import { messageView } from './message.js';
import { messagesView } from './messages.js';

export const lane: Lane = {
  tabs: [
    {
      path: 'hyperlane',
      title: 'Hyperlane',
      render: ({ id, query }) => (id === null ? messagesView(query) : messageView(id)),
    },
  ],
};
