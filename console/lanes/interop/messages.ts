import type { VNode } from 'preact';
import { read } from '../../kit/api.js';
import { h, type Child } from '../../kit/dom.js';
import { count, plural, shorten, words } from '../../kit/format.js';
import { hrefOf, type Query } from '../../kit/route.js';
import type { InteropFailedDeliveryPage, InteropOverview } from '../../kit/types.js';
import { waitsCard } from '../../kit/waits.js';
import { card, chips, heading, notice, pager } from '../../kit/widgets.js';
import { messageSearch, readChainNames, STATUS_TONES } from './labels.js';
import { messageTable, readMessages } from './listing.js';
import { WAITS } from './waits.js';

/** These filters come from a link, and stay in force when the operator picks another status. */
const SCOPES = {
  waitingFor: 'waiting for',
  source: 'from chain',
  destination: 'to chain',
  sender: 'from sender',
  target: 'to target',
  root: 'of root',
  txHash: 'sent in',
};

function stateChips(scope: Query, { status, refund }: Query): VNode {
  const chip = (label: string, state: Query) => ({
    label,
    href: hrefOf('interop', { ...scope, ...state }),
    current: (state.status ?? null) === status && (state.refund ?? null) === refund,
  });
  return chips('Status', [
    chip('All', {}),
    ...Object.keys(STATUS_TONES).map((each) => chip(words(each), { status: each })),
    ...['pending', 'failed'].map((each) => chip(`Refund ${each}`, { refund: each })),
  ]);
}

function scopeNotice(scope: Query): Child {
  const parts = Object.entries(SCOPES).flatMap(([name, label]) =>
    scope[name] ? `${label} ${shorten(String(scope[name]))}` : [],
  );
  const all = h('a', { href: hrefOf('interop') }, 'Show all');
  return parts.length > 0 && notice('plain', `Only messages ${parts.join(', ')}. `, all);
}

export async function messagesView(query: URLSearchParams): Promise<Child> {
  const pick = (...names: string[]): Query => Object.fromEntries(names.map((name) => [name, query.get(name)]));
  const scope = pick(...Object.keys(SCOPES));
  const page = { ...scope, ...pick('status', 'refund', 'cursor') };
  const [{ items, nextCursor }, { relays, refunds, waits }, failures, nameOf] = await Promise.all([
    readMessages(page),
    read<InteropOverview>('admin/interop/overview'),
    read<InteropFailedDeliveryPage>('admin/interop/webhooks/failures', { limit: 1 }),
    readChainNames(),
  ]);
  const groups = waits.map(({ code, messages, oldestSince }) => ({
    ...WAITS[code],
    code,
    size: messages,
    oldestSince,
    href: hrefOf('interop', { waitingFor: code }),
  }));
  return [
    heading('Interop', `${count(relays)} to relay, and ${plural(refunds, 'refund')} to claim.`, messageSearch()),
    failures.items.length > 0 &&
      notice(
        'warn',
        'The webhook has not taken some events. ',
        h('a', { href: hrefOf('interop/webhooks') }, 'See failed deliveries'),
      ),
    waitsCard(groups),
    scopeNotice(scope),
    card('Messages', stateChips(scope, page), messageTable(items, nameOf), pager('interop', page, nextCursor)),
  ];
}
