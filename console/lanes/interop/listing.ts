import { read } from '../../kit/api.js';
import { h, type Child } from '../../kit/dom.js';
import { age } from '../../kit/format.js';
import type { Query } from '../../kit/route.js';
import { table } from '../../kit/table.js';
import type { InteropMessage, InteropMessagePage } from '../../kit/types.js';
import { ago, muted, quoted } from '../../kit/widgets.js';
import { messageLink, refundBadge, statusBadge, type ChainNames } from './labels.js';
import { WAITS } from './waits.js';

export const readMessages = (filter: Query) => read<InteropMessagePage>('interop/messages', { ...filter, limit: 25 });

function note({ waitingFor, error, refund, relay }: InteropMessage): Child {
  if (waitingFor) {
    const { tone, title } = WAITS[waitingFor.code];
    const isTrouble = tone === 'bad' || tone === 'warn';
    return [
      h('span', { class: isTrouble ? `toned ${tone}` : undefined }, title),
      muted(` for ${age(waitingFor.since)}`),
    ];
  }
  if (error !== null) return quoted(error);
  if (refund) return refundBadge(refund);
  return relay && muted(relay.by === 'us' ? 'By us' : 'By someone else');
}

export function messageTable(rows: InteropMessage[], nameOf: ChainNames, whenEmpty = 'No messages here.') {
  return table({
    rows,
    whenEmpty,
    compact: true,
    key: ({ messageHash }) => messageHash,
    columns: [
      { title: 'Message', cell: ({ messageHash }) => messageLink(messageHash) },
      { title: 'Status', cell: ({ status }) => statusBadge(status) },
      { title: 'Route', cell: ({ source, destination }) => `${nameOf(source)} → ${nameOf(destination)}` },
      { title: 'Nesting', cell: ({ depth }) => muted(depth === 0 ? 'Root' : `Depth ${depth}`) },
      { title: 'Why', cell: note },
      { title: 'Sent', end: true, cell: ({ sentAt }) => muted(ago(sentAt)) },
    ],
  });
}
