import type { Lane } from '../../kit/lane.js';
import { jobView } from './job.js';
import { jobsView } from './jobs.js';
import { overviewView } from './overview.js';
import { webhooksView } from './webhooks.js';

export const lane: Lane = {
  tabs: [
    { path: 'overview', title: 'Overview', render: overviewView },
    { path: 'jobs', title: 'Jobs', render: ({ id, query }) => (id === null ? jobsView(query) : jobView(id, query)) },
    { path: 'webhooks', title: 'Webhooks', render: ({ query }) => webhooksView(query) },
  ],
};
