import { read } from '../../kit/api.js';
import { type Child, h } from '../../kit/dom.js';
import { pastedHex } from '../../kit/pasted.js';
import { hrefOf, type Query } from '../../kit/route.js';
import type { InteropMessage, InteropMessageDetail } from '../../kit/types.js';
import { card, empty, heading, notice } from '../../kit/widgets.js';
import { messageSearch, namesOf, readChains, tankHref } from './labels.js';
import { messageTable, readMessages } from './listing.js';
import { nullIfNotFound, readRelays, relayTable } from './relays.js';

interface Matches {
  title: string;
  items: InteropMessage[];
  /** A link to the whole list, or null if every match is shown. */
  more: string | null;
}

async function byFilter(title: string, filter: Query): Promise<Matches> {
  const { items, nextCursor } = await readMessages(filter);
  return { title, items, more: nextCursor && hrefOf('interop', filter) };
}

async function byHash(hash: string): Promise<Matches> {
  const found = await read<InteropMessageDetail>(`interop/messages/${hash}`).catch(nullIfNotFound);
  return { title: 'With this hash', items: found?.sendIndexed ? [found] : [], more: null };
}

const isHash = (text: string): boolean => /^0x[\da-f]{64}$/.test(text);
const isAddress = (text: string): boolean => /^0x[\da-f]{40}$/.test(text);

/** `/interop/messages` joins its filters with AND, so each possible meaning of the text needs its own request. */
function searchesFor(text: string): Promise<Matches>[] {
  if (isAddress(text))
    return [byFilter('From this sender', { sender: text }), byFilter('To this target', { target: text })];
  return isHash(text) ? [byHash(text), byFilter('Sent in this transaction', { txHash: text })] : [];
}

export async function searchView(typed: string): Promise<Child> {
  const text = pastedHex(typed);
  const [chains, relays, ...results] = await Promise.all([
    readChains(),
    isHash(text) ? readRelays(text) : [],
    ...searchesFor(text),
  ]);
  const cards = results
    .filter(({ items }) => items.length > 0)
    .map(({ title, items, more }) =>
      card(title, more && h('a', { href: more }, 'See all'), messageTable(items, namesOf(chains))),
    );
  // A message that was found by its own hash is already listed.
  const others = relays.filter(({ message }) => message?.messageHash !== text);
  if (others.length > 0) cards.push(card('Relays', null, relayTable(others, namesOf(chains))));
  const tanks = chains
    .filter(({ lanes }) => lanes.includes('interop'))
    .map(({ chainId, name }, at) => [at > 0 && ', ', h('a', { href: tankHref(chainId, text) }, name)]);
  return [
    heading('Interop', 'What matches, last indexed first.', messageSearch(typed)),
    isAddress(text) && notice('plain', 'Look for its gas tank account on ', tanks, '.'),
    cards.length > 0
      ? cards
      : card(
          'Matches',
          null,
          empty(isHash(text) || isAddress(text) ? 'No indexed message matches.' : 'Give a whole hash or address.'),
        ),
  ];
}
