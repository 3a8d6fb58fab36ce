import type { InteropFailedDelivery } from '../../kit/types.js';
import { failuresView } from '../../kit/webhooks.js';
import { messageLink } from './labels.js';

const columns = [{ title: 'Message', cell: ({ messageHash }: InteropFailedDelivery) => messageLink(messageHash) }];

export const webhooksView = (query: URLSearchParams) => failuresView({ path: 'interop/webhooks', columns }, query);
