import type { VNode } from 'preact';
import { ApiError, read } from '../../kit/api.js';
import { type Child, h } from '../../kit/dom.js';
import { bytes, hash, onChain } from '../../kit/explorer.js';
import { dateTime, eth, shorten } from '../../kit/format.js';
import { hrefOf } from '../../kit/route.js';
import type { InteropMessageDetail } from '../../kit/types.js';
import { card, columns, facts, heading, muted } from '../../kit/widgets.js';
import { messageButtons } from './actions.js';
import { attemptTable, emissionList } from './history.js';
import { type ChainNames, messageLink, readChainNames, refundBadge, statusBadge, tankHref } from './labels.js';
import { messageTable, readMessages } from './listing.js';
import { nullIfNotFound, readRelays, relayView } from './relays.js';
import { why } from './why.js';

function details(message: InteropMessageDetail, nameOf: ChainNames): VNode {
  const { source, destination, sender, target, parentMessageHash: parent } = message;
  const filter = (query: Record<string, string | number>, content: Child) =>
    h('a', { href: hrefOf('interop', query) }, content);
  return facts({
    From: filter({ source }, nameOf(source)),
    To: filter({ destination }, nameOf(destination)),
    Sender: filter({ sender }, hash(sender, { whole: true })),
    Target: filter({ target }, hash(target, { whole: true })),
    Nonce: hash(message.nonce),
    Parent: parent && messageLink(parent),
    Root: parent && messageLink(message.rootMessageHash),
    Data: bytes(message.data),
  });
}

function payment({ destination, relay, refund, authorizations }: InteropMessageDetail, nameOf: ChainNames) {
  const account = ({ chainId, provider }: { chainId: number; provider: string }) =>
    h('div', {}, h('a', { href: tankHref(chainId, provider) }, `${shorten(provider)} on ${nameOf(chainId)}`));
  const by = relay && [relay.by === 'us' ? 'By us' : 'By someone else', muted(` at ${dateTime(relay.at)}`)];
  return facts({
    Relayed: by ?? muted('No'),
    Transaction: relay?.txHash ? onChain(Number(destination), 'tx', relay.txHash, true) : null,
    'Gas paid': relay?.costWei ? eth(relay.costWei) : null,
    'Authorized by': authorizations.length > 0 ? authorizations.map(account) : null,
    Refund: refund ? [eth(refund.amountWei), ' ', refundBadge(refund)] : muted('None is owed'),
    Provider: refund && account(refund),
    Claim: refund?.txHash ? onChain(refund.chainId, 'tx', refund.txHash, true) : null,
  });
}

export async function messageView(text: string): Promise<Child> {
  const [message, nameOf] = await Promise.all([
    read<InteropMessageDetail>(`interop/messages/${encodeURIComponent(text)}`).catch(nullIfNotFound),
    readChainNames(),
  ]);
  if (!message?.sendIndexed) {
    const relay = (await readRelays(text)).find(({ messageHash }) => messageHash === text.toLowerCase());
    if (!relay) throw new ApiError(404, 'Message not found');
    return relayView(relay, nameOf);
  }
  const { messageHash, status, rootMessageHash: root } = message;
  const { items, nextCursor } = await readMessages({ root });
  const family = items.toSorted((a, b) => a.depth - b.depth || a.sentAt.localeCompare(b.sentAt));
  const more = nextCursor && h('a', { href: hrefOf('interop', { root }) }, 'See all');
  return [
    heading(['Message ', statusBadge(status)], hash(messageHash, { whole: true }), messageButtons(message)),
    why(message),
    columns(card('Message', null, details(message, nameOf)), card('Relay and refund', null, payment(message, nameOf))),
    card('Attempts', null, attemptTable(message)),
    family.length > 1 && card('Root and children', more, messageTable(family, nameOf)),
    card('Emissions', null, emissionList(message)),
  ];
}
