import type { Lane, Route } from '../../kit/lane.js';
import { messageView } from './message.js';
import { messagesView } from './messages.js';
import { searchView } from './search.js';
import { tankView } from './tank.js';
import { webhooksView } from './webhooks.js';

function render({ id, query }: Route) {
  if (id === 'tank') return tankView(query);
  if (id === 'webhooks') return webhooksView(query);
  if (id !== null) return messageView(id);
  const text = query.get('q');
  return text === null ? messagesView(query) : searchView(text);
}

export const lane: Lane = { tabs: [{ path: 'interop', title: 'Interop', render }] };
