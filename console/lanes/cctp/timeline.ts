import type { VNode } from 'preact';
import { h, type Child } from '../../kit/dom.js';
import { hash, onChain } from '../../kit/explorer.js';
import { dateTime, words } from '../../kit/format.js';
import type { JobTimeline, TransferStory } from '../../kit/types.js';
import { muted, quoted, type Tone } from '../../kit/widgets.js';

interface Moment {
  at: string;
  tone: Tone;
  title: string;
  detail?: Child;
}

const EVENTS: Record<JobTimeline['events'][number]['type'], Pick<Moment, 'tone' | 'title'>> = {
  'relay.pending': { tone: 'plain', title: 'Started again' },
  'relay.polling': { tone: 'plain', title: 'Asking Iris' },
  'relay.attested': { tone: 'busy', title: 'Attested' },
  'relay.submitted': { tone: 'busy', title: 'Submitted' },
  'relay.confirmed': { tone: 'good', title: 'Confirmed' },
  'relay.failed': { tone: 'bad', title: 'Failed' },
  'relay.reorged': { tone: 'warn', title: 'Undone by a reorg' },
  'relay.held': { tone: 'warn', title: 'Held' },
  'relay.finalized': { tone: 'good', title: 'Final' },
  'relay.remote_attested': { tone: 'good', title: 'Attested for the remote chain' },
};

const DONE: Record<string, string | undefined> = {
  retry: 'Retried',
  release: 'Released',
  cancel: 'Cancelled',
  resend: 'Webhook sent again',
};

/** An event names no chain, so its transaction is looked for among the transfers. */
function relayLink(txHash: string, transfers: TransferStory[]): VNode {
  const isItsOwn = ({ destinationTxHash, tries }: TransferStory) =>
    destinationTxHash === txHash || tries.some(({ attempts }) => attempts.some((attempt) => attempt.txHash === txHash));
  const transfer = transfers.length === 1 ? transfers[0] : transfers.find(isItsOwn);
  return transfer ? onChain(transfer.chainId, 'tx', txHash) : hash(txHash);
}

/** Lists the job's own events and the operators' actions together, in order of time. */
export function timeline({ createdAt, events, actions, transfers }: JobTimeline): VNode {
  const moments: Moment[] = [
    { at: createdAt, tone: 'plain', title: 'Posted' },
    // Actions are listed before events, because an action has the same time as the event that it causes.
    ...actions.map(({ at, action, from }): Moment => {
      return {
        at,
        tone: 'warn',
        title: `${DONE[action] ?? words(action)} by an operator`,
        detail: muted(`from ${from}`),
      };
    }),
    ...events.map(({ at, type, error, ethTxHash }) => ({
      at,
      ...EVENTS[type],
      detail: [ethTxHash && relayLink(ethTxHash, transfers), error && [' ', quoted(error)]],
    })),
  ];
  const item = ({ at, tone, title, detail }: Moment) =>
    h(
      'li',
      { class: tone },
      h('strong', {}, title),
      h('time', { class: 'muted', datetime: at }, dateTime(at)),
      h('div', {}, detail),
    );
  return h('ol', { class: 'timeline' }, moments.toSorted((a, b) => Date.parse(a.at) - Date.parse(b.at)).map(item));
}
