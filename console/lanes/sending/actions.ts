import { act, ask } from '../../kit/action.js';
import { send } from '../../kit/api.js';
import { h } from '../../kit/dom.js';
import { shorten } from '../../kit/format.js';
import type { SenderStatus, Wallet } from '../../kit/types.js';
import { button } from '../../kit/widgets.js';

const post = (path: string) => () => send('POST', `admin/${path}`);

export function pauseButton({ paused }: SenderStatus): HTMLElement {
  if (paused) return button('Resume sending', () => act({ run: post('resume'), done: 'Sending resumed.' }), 'primary');
  const pause = () =>
    ask({
      title: 'Pause sending?',
      body: h('p', {}, 'No replica signs a new relay until you resume. Those in flight finish, and jobs still arrive.'),
      confirm: 'Pause',
      danger: true,
      run: post('pause'),
      done: 'Sending paused.',
    });
  return button('Pause sending', pause, 'danger');
}

export function drainButton({ address, draining }: Wallet, { wallets }: SenderStatus): HTMLElement {
  const path = `wallets/${address}`;
  if (draining)
    return button('Resume', () => act({ run: post(`${path}/resume`), done: 'The wallet takes work again.' }));
  const isLast = !wallets.some((other) => other.address !== address && other.pool !== null && !other.draining);
  return button('Drain', () =>
    ask({
      title: `Drain ${shorten(address)}?`,
      body: [
        h('p', {}, 'It takes no new work, so that its key can be retired once nothing is in flight. No ETH is moved.'),
        isLast && h('p', {}, h('strong', {}, 'It is the last working wallet, so nothing more will be relayed.')),
      ],
      confirm: 'Drain wallet',
      danger: true,
      run: post(`${path}/drain`),
      done: 'The wallet is draining.',
    }),
  );
}

export function feeCapButton({ maxFeePerGasGwei, configuredMaxFeePerGasGwei }: SenderStatus): HTMLElement {
  return button('Change fee cap', () => {
    const input = h('input', { inputmode: 'decimal', autocomplete: 'off', value: maxFeePerGasGwei });
    ask({
      title: 'Change the fee cap',
      body: [
        h('p', {}, 'The most that a relay may pay for each unit of gas, on every replica and across restarts.'),
        h('label', {}, 'Fee cap in gwei', input),
        h('p', {}, `Leave it empty to return to the configured ${configuredMaxFeePerGasGwei} gwei.`),
      ],
      confirm: 'Set fee cap',
      run: () => send('PUT', 'admin/fee-cap', { maxFeePerGasGwei: input.value.trim() || null }),
      done: 'The fee cap is set.',
    });
    input.select();
  });
}
