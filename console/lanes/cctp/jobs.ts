import type { VNode } from 'preact';
import { read } from '../../kit/api.js';
import { h, type Child } from '../../kit/dom.js';
import { age, shorten, usdc, words } from '../../kit/format.js';
import { pastedHex } from '../../kit/pasted.js';
import { hrefOf } from '../../kit/route.js';
import { table } from '../../kit/table.js';
import type { JobListing, JobPage, Route } from '../../kit/types.js';
import { ago, below, card, chips, heading, muted, notice, pager, quoted, searchBox } from '../../kit/widgets.js';
import { readRoutes } from './routes.js';
import { sourceName } from './sources.js';
import { endingOf, isWrapper, STATUS_TONES, statusBadge } from './status.js';
import { waitOf } from './waits.js';
import { explainWait } from './why.js';

type Filter = Record<'q' | 'status' | 'waitingFor', string | null>;

const LONGEST_QUERY = 200;

/** A reference may be any text, so the service gets what was typed, unless that is a link too long for it. */
const readQuery = (typed: string): string => (typed.trim().length > LONGEST_QUERY ? pastedHex(typed) : typed.trim());

export const jobSearch = (text: string | null = null) =>
  searchBox('jobs', 'Search jobs', 'Hash, nonce, address or reference', text, readQuery);

/** Says what a search cannot find. A search that found its job by the burn's hash or a reference has missed nothing. */
function searchLimits(text: string, found: JobListing[]): Child {
  const digits = pastedHex(text).replace(/^0x/, '');
  const isExact = ({ txHash, ethTxHash, clients }: JobListing) =>
    txHash.includes(digits) ||
    ethTxHash?.includes(digits) === true ||
    clients.some(({ reference }) => reference === text);
  const link = (label: string, status: string) => h('a', { href: hrefOf('jobs', { status }) }, label);
  return (
    !found.some(isExact) &&
    notice(
      'plain',
      'Circle does not say who sent or receives a posted burn until it attests it. So an address may also have jobs that ',
      link('await attestation', 'polling'),
      ', or that ',
      link('ended without one', 'failed'),
      '. Search for those by the burn’s hash.',
    )
  );
}

function whenEmpty({ q, status, waitingFor }: Filter, cursor: string | null): string {
  if (cursor !== null) return 'No older job matches.';
  if (waitingFor !== null) return 'No job waits for this reason now.';
  if (!q) return status === null ? 'No jobs yet.' : `No job is ${status}.`;
  const none = status === null ? 'No job is known to match.' : `No ${status} job is known to match.`;
  return /…|\.\.\./.test(q) ? `${none} A hash that is shortened with dots cannot be found.` : none;
}

function amounts({ amount, amountReceived }: JobListing): Child {
  if (amount === null) return muted('–');
  return [
    usdc(amount),
    amountReceived !== null && amountReceived !== amount && below(`${usdc(amountReceived)} arrived`),
  ];
}

function statusChips(filter: Filter): VNode {
  const chip = (status: string | null) => ({
    label: words(status ?? 'all'),
    href: hrefOf('jobs', { q: filter.q, status }),
    current: status === filter.status && filter.waitingFor === null,
  });
  return chips('Status', [null, ...Object.keys(STATUS_TONES)].map(chip));
}

function note({ waitingFor, outcome, error, destinations }: JobListing, routes: Route[] | null): Child {
  if (waitingFor) {
    const { tone, title } = waitOf(waitingFor.code);
    return [
      h('span', { class: tone === 'busy' ? undefined : `toned ${tone}` }, title),
      muted(` for ${age(waitingFor.since)}`),
    ];
  }
  if (error !== null) return quoted(error);
  if (outcome === null) return null;
  // A listing has one outcome for all its transfers, so a mint is a fault only if none of them is on a plain route.
  const kinds = destinations.map(({ route }) => routes?.find(({ name }) => name === route)?.kind);
  const { tone, title } = endingOf(outcome, kinds.length > 0 && kinds.every(isWrapper));
  return h('span', { class: tone === 'good' ? 'muted' : `toned ${tone}` }, title);
}

function whereTo({ destinations }: JobListing): Child {
  if (destinations.length === 0) return muted('–');
  return destinations.map(({ route, chain }) => h('div', {}, chain, below(route)));
}

export function jobLink({ txHash, sourceDomain }: Pick<JobListing, 'txHash' | 'sourceDomain'>): VNode {
  return h('a', { class: 'hash', title: txHash, href: hrefOf(`jobs/${txHash}`, { sourceDomain }) }, shorten(txHash));
}

export async function jobsView(query: URLSearchParams): Promise<Child> {
  const filter: Filter = { q: query.get('q'), status: query.get('status'), waitingFor: query.get('waitingFor') };
  const page = { ...filter, cursor: query.get('cursor') };
  const [{ items, nextCursor }, routes] = await Promise.all([
    read<JobPage>('admin/jobs', { ...page, limit: 25 }),
    readRoutes(),
  ]);
  const jobs = table({
    rows: items,
    key: ({ sourceDomain, txHash }) => `${sourceDomain} ${txHash}`,
    whenEmpty: whenEmpty(filter, page.cursor),
    columns: [
      { title: 'Burn', cell: (job) => [jobLink(job), job.clients.map(({ client }) => below(client))] },
      { title: 'From', cell: ({ sourceDomain }) => sourceName(sourceDomain) },
      { title: 'To', cell: whereTo },
      { title: 'Status', cell: ({ status }) => statusBadge(status) },
      { title: 'Why', cell: (job) => note(job, routes) },
      { title: 'Amount', end: true, cell: amounts },
      { title: 'Posted', end: true, cell: ({ createdAt }) => muted(ago(createdAt)) },
    ],
  });
  return [
    heading('Jobs', 'One for each source transaction, newest first.', jobSearch(filter.q)),
    // The box states its cause as a fact, so it is shown only while some job still waits for it.
    filter.waitingFor !== null && items.length > 0 && explainWait(filter.waitingFor),
    filter.q && searchLimits(filter.q, items),
    card(
      filter.q || filter.waitingFor ? 'Matches' : 'Recent',
      statusChips(filter),
      jobs,
      pager('jobs', page, nextCursor),
    ),
  ];
}
