import type { VNode } from 'preact';
import { h } from '../../kit/dom.js';
import { hash, onChain } from '../../kit/explorer.js';
import { count, dateTime, words } from '../../kit/format.js';
import { table } from '../../kit/table.js';
import type { InteropAttempt, InteropMessageDetail } from '../../kit/types.js';
import { ago, badge, empty, muted, quoted, type Tone } from '../../kit/widgets.js';

const RESULT_TONES: Record<InteropAttempt['result'], Tone> = {
  queued: 'busy',
  sent: 'busy',
  succeeded: 'good',
  reverted: 'bad',
  too_costly: 'warn',
  dropped: 'plain',
};

export function attemptTable({ attempts }: InteropMessageDetail): VNode {
  return table({
    rows: attempts,
    key: ({ kind, number }) => `${kind} ${number}`,
    whenEmpty: 'We have not tried it.',
    columns: [
      { title: 'Try', cell: ({ kind, number }) => `${words(kind)} ${number}` },
      { title: 'Result', cell: ({ result }) => badge(RESULT_TONES[result], words(result)) },
      { title: 'Transaction', cell: ({ txHash }) => (txHash === null ? muted('None') : hash(txHash)) },
      { title: 'Wallet', cell: ({ relayer }) => relayer && hash(relayer) },
      { title: 'Error', cell: ({ error }) => error && quoted(error) },
      { title: 'When', end: true, cell: ({ at }) => muted(ago(at)) },
    ],
  });
}

export function emissionList({ source, emissions }: InteropMessageDetail): VNode {
  if (emissions.length === 0) return empty('None is on the chain.');
  const items = emissions.map(({ txHash, blockNumber, at }, index) =>
    h(
      'li',
      { class: 'busy' },
      h('strong', {}, index === 0 ? 'Sent' : 'Resent'),
      h('time', { class: 'muted', datetime: at }, dateTime(at)),
      h('div', {}, onChain(source, 'tx', txHash), muted(` in block ${count(blockNumber)}`)),
    ),
  );
  return h('ol', { class: 'timeline' }, items);
}
