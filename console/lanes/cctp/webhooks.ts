import type { FailedDelivery } from '../../kit/types.js';
import { failuresView } from '../../kit/webhooks.js';
import { muted } from '../../kit/widgets.js';
import { jobLink } from './jobs.js';

const columns = [
  { title: 'Burn', cell: jobLink },
  { title: 'To', cell: ({ client }: FailedDelivery) => client ?? muted('The operator') },
];

export const webhooksView = (query: URLSearchParams) =>
  failuresView<FailedDelivery>({ path: 'webhooks', columns }, query);
