import { h, type Child } from '../../kit/dom.js';
import { onChain } from '../../kit/explorer.js';
import { dateTime, words } from '../../kit/format.js';
import type { JobTimeline } from '../../kit/types.js';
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
};

const DONE: Record<string, string | undefined> = { retry: 'Retried', release: 'Released', cancel: 'Cancelled' };

/** The job's own events and the operators' actions, as one story. */
export function timeline({ createdAt, events, actions, chainId }: JobTimeline): HTMLElement {
  const moments: Moment[] = [
    { at: createdAt, tone: 'plain', title: 'Posted' },
    // Before the events, since an action shares its instant with the event that it causes.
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
      detail: [ethTxHash && onChain(chainId, 'tx', ethTxHash), error && [' ', quoted(error)]],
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
