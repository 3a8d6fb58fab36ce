import { act, ask } from '../../kit/action.js';
import { send } from '../../kit/api.js';
import { h, type Child } from '../../kit/dom.js';
import { hash } from '../../kit/explorer.js';
import { plural } from '../../kit/format.js';
import { withQuery } from '../../kit/route.js';
import type { JobTimeline, TransferStory } from '../../kit/types.js';
import { button } from '../../kit/widgets.js';
import { isWrapper } from './status.js';
import { titleOf } from './title.js';

const EXEMPTS = 'No limit, list, delay or budget will hold it back any more. You pay its gas.';
const ADMITS =
  'It needs no list and is left to nobody else. The route’s limits and budgets still apply. You pay its gas.';
const TRIES_AGAIN =
  'If it is held for its reverts, it gets three more tries within the route’s limits. Otherwise no limit or budget will hold it back any more. You pay its gas.';
const CANCELS =
  'It fails as “cancelled”, and the burnt USDC stays undelivered until you retry it or someone else relays it. ' +
  'A transaction already sent may still win.';

/** Says what a release would do to the transfer that cannot be undone, or gives null if it would only cost gas. */
function harmTo({ waitingFor, chain }: TransferStory): string | null {
  if (waitingFor?.code === 'hook_fails') {
    return `Its hook fails, so the USDC is minted on ${chain} without it. The hook will never run. That cannot be undone.`;
  }
  return waitingFor?.code === 'xreserve_paused'
    ? `xReserve is paused, so the USDC goes to the fallback recipient on ${chain} instead. That cannot be undone.`
    : null;
}

function effectOfRelease(transfer: TransferStory): string {
  const code = transfer.waitingFor?.code;
  if (code === 'gas_limit' && isWrapper(transfer.kind)) return TRIES_AGAIN;
  return harmTo(transfer) ?? (code === 'not_allowed' || code === 'forwarding' ? ADMITS : EXEMPTS);
}

/** A button for each action that the job's state allows. */
export function jobButtons(job: JobTimeline): Child {
  const { txHash, sourceDomain, transfers, allowedActions } = job;
  const post =
    (action: string, more = {}) =>
    () =>
      send('POST', withQuery(`admin/jobs/${txHash}/${action}`, { sourceDomain, ...more }));
  const changedBy = (action: 'release' | 'cancel') => transfers.filter(({ changedBy }) => changedBy.includes(action));
  const [held, open] = [changedBy('release'), changedBy('cancel')];
  const body = (changed: TransferStory[], texts: string[]) => {
    const spared = transfers.length - changed.length;
    return [
      h('p', {}, h('strong', {}, titleOf(job, changed)), h('br', {}), hash(txHash)),
      [...new Set(texts)].map((text) => h('p', {}, text)),
      spared > 0 &&
        h(
          'p',
          {},
          `This does not affect the job’s ${spared === 1 ? 'other transfer' : plural(spared, 'other transfer')}.`,
        ),
    ];
  };
  const fallsBack = held.some(harmTo);
  const skipsHook = held.some(({ waitingFor }) => waitingFor?.code === 'hook_fails');

  const retry = () => act({ run: post('retry'), done: 'The job has started again.' });
  const release = () =>
    ask({
      title: 'Release this job?',
      body: body(held, held.map(effectOfRelease)),
      confirm: skipsHook ? 'Mint without the hook' : fallsBack ? 'Release and fall back' : 'Release job',
      danger: fallsBack,
      run: post('release', { fallBack: String(fallsBack) }),
      done: 'The job is released.',
    });
  const cancel = () =>
    ask({
      title: 'Cancel this job?',
      body: body(open, [CANCELS]),
      confirm: 'Cancel job',
      danger: true,
      run: post('cancel'),
      done: open.length < transfers.length ? 'The rest of the job is cancelled.' : 'The job is cancelled.',
    });
  const buttons = {
    retry: button('Retry', retry, 'primary'),
    release: button('Release', release, 'primary'),
    cancel: button('Cancel', cancel, 'danger'),
  };
  return allowedActions.map((action) => buttons[action]);
}
