import { h, type Child } from '../../kit/dom.js';
import { hash } from '../../kit/explorer.js';
import { shorten } from '../../kit/format.js';
import { pastedHex } from '../../kit/pasted.js';
import { hrefOf } from '../../kit/route.js';
import { table } from '../../kit/table.js';
import { ago, card, heading, muted, pager, searchBox } from '../../kit/widgets.js';
import { deliveryBadge, domainName } from './labels.js';
import { searchMessages, type Listing } from './search.js';

const hex = (bytea: string): string => `0x${bytea.slice(2)}`;

const link = (id: string) => h('a', { class: 'hash', title: id, href: hrefOf(`hyperlane/${id}`) }, shorten(id));

/** `message_view` gives domains as signed 32-bit integers, so they are turned back into unsigned ones. */
const route = (row: Listing): string =>
  `${domainName(row.origin_domain, row.origin_domain_id >>> 0)} → ${domainName(row.destination_domain, row.destination_domain_id >>> 0)}`;

/** A message whose dispatch was orphaned has no row, but its id still has a history. */
const historyOf = (text: string | null): Child =>
  text !== null &&
  /^0x[\da-f]{64}$/i.test(text) &&
  h('a', { href: hrefOf(`hyperlane/${text}`) }, 'Look for it among orphaned messages');

const nothingFor = (text: string): string =>
  /^0x(?:[\da-f]{40}|[\da-f]{64})$/.test(text)
    ? 'No message matches in the blocks that are indexed so far.'
    : 'No message matches. Give a whole id, transaction hash or address.';

export async function messagesView(query: URLSearchParams): Promise<Child> {
  const [q, cursor] = [pastedHex(query.get('q') ?? '') || null, query.get('cursor')];
  const { items, nextCursor } = await searchMessages(q, cursor);
  const messages = table({
    rows: items,
    compact: true,
    key: ({ msg_id }) => msg_id,
    whenEmpty: q ? nothingFor(q) : 'No messages yet.',
    columns: [
      { title: 'Message', cell: ({ msg_id }) => link(hex(msg_id)) },
      { title: 'Route', cell: route },
      { title: 'Status', cell: ({ is_delivered }) => deliveryBadge(is_delivered) },
      { title: 'Sender', cell: ({ sender }) => hash(hex(sender)) },
      { title: 'Sent', end: true, cell: ({ send_occurred_at }) => muted(ago(`${send_occurred_at}Z`)) },
    ],
  });
  const search = searchBox('hyperlane', 'Search messages', 'Message id, transaction or address', q);
  return [
    heading('Hyperlane', 'Messages from the followed chains, newest first.', search),
    card(
      q ? 'Matches' : 'Recent',
      items.length === 0 && historyOf(q),
      messages,
      pager('hyperlane', { q, cursor }, nextCursor),
    ),
  ];
}
