import { read, statusOf } from '../../kit/api.js';
import type { Child } from '../../kit/dom.js';
import { hash, onChain } from '../../kit/explorer.js';
import { count, dateTime, eth } from '../../kit/format.js';
import { table } from '../../kit/table.js';
import type { InteropIndexedRelay, InteropIndexedRelays } from '../../kit/types.js';
import { callout, line, nextStep } from '../../kit/waits.js';
import { ago, card, facts, heading, muted } from '../../kit/widgets.js';
import { messageLink, refundBadge, statusBadge, type ChainNames } from './labels.js';

export function nullIfNotFound(error: unknown): null {
  if (statusOf(error) !== 404) throw error;
  return null;
}

/** Finds relays by the hash of their message or of their transaction. */
export async function readRelays(text: string): Promise<InteropIndexedRelay[]> {
  const found = await read<InteropIndexedRelays>(`interop/relays/${encodeURIComponent(text)}`).catch(nullIfNotFound);
  return found?.items ?? [];
}

const sourceOf = ({ source }: InteropIndexedRelay, nameOf: ChainNames) =>
  source === null ? 'Unknown' : nameOf(source);

export function relayTable(rows: InteropIndexedRelay[], nameOf: ChainNames) {
  return table({
    rows,
    whenEmpty: 'No relays here.',
    compact: true,
    key: ({ messageHash }) => messageHash,
    columns: [
      { title: 'Message', cell: ({ messageHash }) => messageLink(messageHash) },
      { title: 'Route', cell: (row) => `${sourceOf(row, nameOf)} → ${nameOf(row.destination)}` },
      { title: 'Send', cell: ({ message }) => muted(message ? 'Send indexed' : 'Send not indexed') },
      { title: 'Relayed', end: true, cell: ({ relay }) => muted(ago(relay.at)) },
    ],
  });
}

/** Shows a message of which only the relay is known. */
export function relayView(found: InteropIndexedRelay, nameOf: ChainNames): Child {
  const { messageHash, destination, nonce, blockNumber, relay, refund } = found;
  const cause =
    "It was sent before the source's startBlock, in a block not yet read, or on a chain that is not followed.";
  const next = 'Nothing. To see its sender, target and data, follow the source from an earlier block.';
  return [
    heading(['Message ', statusBadge('relayed')], hash(messageHash, { whole: true })),
    callout('plain', 'Its send is not indexed', line(cause), nextStep(next)),
    card(
      'Relay',
      null,
      facts({
        From: sourceOf(found, nameOf),
        To: nameOf(destination),
        Nonce: nonce && hash(nonce),
        Relayed: [relay.by === 'us' ? 'By us' : 'By someone else', muted(` at ${dateTime(relay.at)}`)],
        Transaction: relay.txHash && onChain(destination, 'tx', relay.txHash, true),
        Block: count(blockNumber),
        'Gas paid': relay.costWei && eth(relay.costWei),
        Refund: refund && [eth(refund.amountWei), ' ', refundBadge(refund)],
      }),
    ),
  ];
}
