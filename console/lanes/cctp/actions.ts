import { act, ask } from '../../kit/action.js';
import { send } from '../../kit/api.js';
import { h, type Child } from '../../kit/dom.js';
import { shorten, usdc } from '../../kit/format.js';
import { withQuery } from '../../kit/route.js';
import type { JobTimeline } from '../../kit/types.js';
import { button } from '../../kit/widgets.js';
import { sourceName } from './sources.js';

const PAYS = 'It is exempted from the spending policy and relayed now. You pay its gas.';
const FALLS_BACK =
  'xReserve is paused, so the USDC goes to the fallback recipient on Ethereum instead. That cannot be undone.';
const CANCELS =
  'It fails as “cancelled”, and the burnt USDC stays undelivered until you retry it or someone else relays it. ' +
  'A transaction already sent may still win.';

/** A button for each action that the job's state allows. */
export function jobButtons({ txHash, sourceDomain, amount, transfers, allowedActions }: JobTimeline): Child {
  const post =
    (action: string, more = {}) =>
    () =>
      send('POST', withQuery(`admin/jobs/${txHash}/${action}`, { sourceDomain, ...more }));
  const subject = `${amount === null ? 'A burn' : usdc(amount)} from ${sourceName(sourceDomain)}, ${shorten(txHash)}`;
  const body = (text: string) => [h('p', {}, h('strong', {}, subject)), h('p', {}, text)];
  const fallsBack = transfers.some(({ waitingFor }) => waitingFor?.code === 'xreserve_paused');

  const retry = () => act({ run: post('retry'), done: 'The job has started again.' });
  const release = () =>
    ask({
      title: 'Release this job?',
      body: body(fallsBack ? FALLS_BACK : PAYS),
      confirm: fallsBack ? 'Release and fall back' : 'Release job',
      danger: fallsBack,
      run: post('release', { fallBack: String(fallsBack) }),
      done: 'The job is released.',
    });
  const cancel = () =>
    ask({
      title: 'Cancel this job?',
      body: body(CANCELS),
      confirm: 'Cancel job',
      danger: true,
      run: post('cancel'),
      done: 'The job is cancelled.',
    });
  const buttons = {
    retry: button('Retry', retry, 'primary'),
    release: button('Release', release, 'primary'),
    cancel: button('Cancel', cancel, 'danger'),
  };
  return allowedActions.map((action) => buttons[action]);
}
