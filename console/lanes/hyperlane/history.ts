import type { VNode } from 'preact';
import { h } from '../../kit/dom.js';
import { onChain } from '../../kit/explorer.js';
import { count, dateTime } from '../../kit/format.js';
import type { Chain, HyperlaneHistoryEntry } from '../../kit/types.js';
import { badge, muted, type Tone } from '../../kit/widgets.js';

const EVENTS: Record<HyperlaneHistoryEntry['status'], { tone: Tone; done: string; noun: string }> = {
  dispatched: { tone: 'busy', done: 'Dispatched', noun: 'Dispatch' },
  gas_paid: { tone: 'plain', done: 'Gas paid', noun: 'Payment' },
  delivered: { tone: 'good', done: 'Delivered', noun: 'Delivery' },
};

/** Lists a message's events. An event that a reorg orphaned is followed by an entry for that reorg. */
export function history(entries: HyperlaneHistoryEntry[], chains: Chain[]): VNode {
  const items = entries.map(({ status, chainId, blockNumber, txHash, occurredAt, orphanedAt }) => {
    const { tone, done, noun } = EVENTS[status];
    const chain = chains.find((followed) => followed.chainId === chainId)?.name ?? `chain ${chainId}`;
    const when = (at: string) => h('time', { class: 'muted', datetime: at }, dateTime(at));
    const where = [onChain(chainId, 'tx', txHash), muted(` in block ${count(blockNumber)} `)];
    return [
      h(
        'li',
        { class: orphanedAt ? 'plain' : tone },
        h('strong', {}, `${done} on ${chain}`),
        when(occurredAt),
        h('div', {}, where, orphanedAt && badge('warn', 'Orphaned')),
      ),
      orphanedAt && h('li', { class: 'warn' }, h('strong', {}, `${noun} undone by a reorg`), when(orphanedAt)),
    ];
  });
  return h('ol', { class: 'timeline' }, items);
}
