import { read, statusOf } from '../../kit/api.js';
import { h, type Child } from '../../kit/dom.js';
import { hrefOf, type Query } from '../../kit/route.js';
import type { InteropMessage } from '../../kit/types.js';
import { card, empty, heading, notice } from '../../kit/widgets.js';
import { messageSearch, namesOf, readChains, tankHref } from './labels.js';
import { messageTable, readMessages } from './listing.js';

interface Matches {
  title: string;
  items: InteropMessage[];
  /** The whole list, if there is more. */
  more: string | null;
}

async function byFilter(title: string, filter: Query): Promise<Matches> {
  const { items, nextCursor } = await readMessages(filter);
  return { title, items, more: nextCursor && hrefOf('interop', filter) };
}

async function byHash(hash: string): Promise<Matches> {
  const found = await read<InteropMessage>(`interop/messages/${hash}`).catch((error: unknown) => {
    if (statusOf(error) !== 404) throw error;
    return null;
  });
  return { title: 'With this hash', items: found ? [found] : [], more: null };
}

const isAddress = (text: string): boolean => /^0x[\da-f]{40}$/.test(text);

/** The route's filters must all hold, so each meaning of the text is asked for apart. */
function searchesFor(text: string): Promise<Matches>[] {
  if (isAddress(text))
    return [byFilter('From this sender', { sender: text }), byFilter('To this target', { target: text })];
  return /^0x[\da-f]{64}$/.test(text) ? [byHash(text), byFilter('Sent in this transaction', { txHash: text })] : [];
}

export async function searchView(typed: string): Promise<Child> {
  const text = typed.toLowerCase();
  const [chains, ...results] = await Promise.all([readChains(), ...searchesFor(text)]);
  const cards = results
    .filter(({ items }) => items.length > 0)
    .map(({ title, items, more }) =>
      card(title, more && h('a', { href: more }, 'See all'), messageTable(items, namesOf(chains))),
    );
  const tanks = chains
    .filter(({ lanes }) => lanes.includes('interop'))
    .map(({ chainId, name }, at) => [at > 0 && ', ', h('a', { href: tankHref(chainId, text) }, name)]);
  return [
    heading('Interop', 'What matches, last indexed first.', messageSearch(typed)),
    isAddress(text) && notice('plain', 'Look for its gas tank account on ', tanks, '.'),
    cards.length > 0 ? cards : card('Matches', null, empty('No message matches. Give a whole hash or address.')),
  ];
}
