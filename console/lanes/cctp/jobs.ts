import { read } from '../../kit/api.js';
import { h, type Child } from '../../kit/dom.js';
import { age, shorten, usdc, words } from '../../kit/format.js';
import { hrefOf } from '../../kit/route.js';
import { table } from '../../kit/table.js';
import type { JobListing, JobPage } from '../../kit/types.js';
import { ago, card, chips, heading, muted, pager, quoted, searchBox } from '../../kit/widgets.js';
import { sourceName } from './sources.js';
import { OUTCOMES, STATUS_TONES, statusBadge } from './status.js';
import { waitOf } from './waits.js';
import { explainWait } from './why.js';

type Filter = Record<'q' | 'status' | 'waitingFor', string | null>;

export const jobSearch = (text: string | null = null) =>
  searchBox('jobs', 'Search jobs', 'Hash, nonce, sender or recipient', text);

function statusChips(filter: Filter): HTMLElement {
  const chip = (status: string | null) => ({
    label: words(status ?? 'all'),
    href: hrefOf('jobs', { q: filter.q, status }),
    current: status === filter.status && filter.waitingFor === null,
  });
  return chips('Status', [null, ...Object.keys(STATUS_TONES)].map(chip));
}

function note({ waitingFor, outcome, error }: JobListing): Child {
  if (waitingFor) {
    const { tone, title } = waitOf(waitingFor.code);
    return [h('span', { class: tone !== 'busy' && `toned ${tone}` }, title), muted(` for ${age(waitingFor.since)}`)];
  }
  if (error !== null) return quoted(error);
  if (outcome === null) return null;
  const { tone, title } = OUTCOMES[outcome];
  return h('span', { class: tone === 'good' ? 'muted' : `toned ${tone}` }, title);
}

function jobLink({ txHash, sourceDomain }: JobListing): HTMLElement {
  return h('a', { class: 'hash', title: txHash, href: hrefOf(`jobs/${txHash}`, { sourceDomain }) }, shorten(txHash));
}

export async function jobsView(query: URLSearchParams): Promise<Child> {
  const filter: Filter = { q: query.get('q'), status: query.get('status'), waitingFor: query.get('waitingFor') };
  const page = { ...filter, cursor: query.get('cursor') };
  const { items, nextCursor } = await read<JobPage>('admin/jobs', { ...page, limit: 25 });
  const jobs = table({
    rows: items,
    compact: true,
    key: ({ sourceDomain, txHash }) => `${sourceDomain} ${txHash}`,
    whenEmpty: filter.q ? 'No job matches. Give a whole hash or address, or a nonce.' : 'No jobs here.',
    columns: [
      { title: 'Burn', cell: jobLink },
      { title: 'From', cell: ({ sourceDomain }) => sourceName(sourceDomain) },
      { title: 'Status', cell: ({ status }) => statusBadge(status) },
      { title: 'Why', cell: note },
      { title: 'Amount', end: true, cell: ({ amount }) => (amount === null ? muted('–') : usdc(amount)) },
      { title: 'Posted', end: true, cell: ({ createdAt }) => muted(ago(createdAt)) },
    ],
  });
  return [
    heading('Jobs', 'One for each source transaction, newest first.', jobSearch(filter.q)),
    filter.waitingFor !== null && explainWait(filter.waitingFor),
    card(filter.q ? 'Matches' : 'Recent', statusChips(filter), jobs, pager('jobs', page, nextCursor)),
  ];
}
