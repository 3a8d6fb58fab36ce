import { act, ask } from '../../kit/action.js';
import { send } from '../../kit/api.js';
import { h, type Child } from '../../kit/dom.js';
import { shorten } from '../../kit/format.js';
import type { InteropMessageDetail } from '../../kit/types.js';
import { button } from '../../kit/widgets.js';

const CANCELS =
  'It fails as “cancelled”, and the messages behind it in its root go on without it. ' +
  'A transaction already sent may still win.';

/** A button for each action that the message's state allows. */
export function messageButtons({ messageHash, allowedActions }: InteropMessageDetail): Child {
  const post = (action: string) => () => send('POST', `admin/interop/messages/${messageHash}/${action}`);
  const retry = () => act({ run: post('retry'), done: 'The message has started again.' });
  const retryRefund = () => act({ run: post('retry-refund'), done: 'The refund is being claimed again.' });
  const cancel = () =>
    ask({
      title: `Cancel ${shorten(messageHash)}?`,
      body: h('p', {}, CANCELS),
      confirm: 'Cancel message',
      danger: true,
      run: post('cancel'),
      done: 'The message is cancelled.',
    });
  const buttons = {
    retry: button('Retry', retry, 'primary'),
    retry_refund: button('Retry refund', retryRefund, 'primary'),
    cancel: button('Cancel', cancel, 'danger'),
  };
  return allowedActions.map((action) => buttons[action]);
}
