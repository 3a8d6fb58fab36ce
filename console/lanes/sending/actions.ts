import { createRef, type VNode } from 'preact';
import { act, ask } from '../../kit/action.js';
import { send } from '../../kit/api.js';
import { h, type Child } from '../../kit/dom.js';
import { shorten } from '../../kit/format.js';
import { withQuery } from '../../kit/route.js';
import type { SenderStatus, Wallet } from '../../kit/types.js';
import { button } from '../../kit/widgets.js';
import { hasSeveralChains, where } from './scope.js';

/** An admin call with no chain id acts on every chain. */
const post = (path: string, chainId: number | null) => () => send('POST', withQuery(`admin/${path}`, { chainId }));

function pauseButton(paused: boolean, object: string, place: string, chainId: number | null): VNode {
  const resume = () => act({ run: post('resume', chainId), done: `Sending resumed${place}.` });
  const pause = () =>
    ask({
      title: `Pause sending${place}?`,
      body: h(
        'p',
        {},
        'No replica signs a new relay until you resume. Those in flight finish, and work still arrives.',
      ),
      confirm: 'Pause',
      danger: true,
      run: post('pause', chainId),
      done: `Sending paused${place}.`,
    });
  return paused ? button(`Resume ${object}`, resume, 'primary') : button(`Pause ${object}`, pause, 'danger');
}

export function pauseButtons(sender: SenderStatus): Child {
  const { paused, chainId } = sender;
  const everywhere = (isPaused: boolean) => pauseButton(isPaused, 'all chains', ' on every chain', null);
  return [
    pauseButton(paused, 'sending', where(sender), chainId),
    // This chain's pause says nothing of the others, so stopping them all is always offered.
    hasSeveralChains(sender) && [paused && everywhere(true), everywhere(false)],
  ];
}

export function drainButton({ address, pool, draining }: Wallet, sender: SenderStatus): VNode {
  const run = post(`wallets/${address}/${draining ? 'resume' : 'drain'}`, sender.chainId);
  if (draining) return button('Resume', () => act({ run, done: 'The wallet is no longer drained.' }));
  const isLast = !sender.wallets.some((other) => other.address !== address && other.pool === pool && !other.draining);
  return button('Drain', () =>
    ask({
      title: `Drain ${shorten(address)}${where(sender)}?`,
      body: [
        h(
          'p',
          {},
          'It takes no new work, so that its key can be retired once nothing is in flight. Its balance stays.',
        ),
        hasSeveralChains(sender) && h('p', {}, 'To retire its key, drain it on every chain that lists it.'),
        isLast &&
          h('p', {}, h('strong', {}, "It is the last working wallet of its pool, so the pool's work will wait.")),
      ],
      confirm: 'Drain wallet',
      danger: true,
      run,
      done: 'The wallet is draining.',
    }),
  );
}

export function feeCapButton(sender: SenderStatus): VNode {
  const { chainId, maxFeePerGasGwei, configuredMaxFeePerGasGwei } = sender;
  return button('Change fee cap', () => {
    const field = createRef<HTMLInputElement>();
    const input = h('input', { ref: field, inputmode: 'decimal', autocomplete: 'off', defaultValue: maxFeePerGasGwei });
    ask({
      title: `Change the fee cap${where(sender)}`,
      body: [
        h('p', {}, 'The most that a relay may pay for each unit of gas, on every replica and across restarts.'),
        h('label', {}, 'Fee cap in gwei', input),
        h(
          'p',
          {},
          `To follow the configuration, leave it empty or give the configured ${configuredMaxFeePerGasGwei} gwei.`,
        ),
      ],
      confirm: 'Set fee cap',
      run: () =>
        send('PUT', withQuery('admin/fee-cap', { chainId }), { maxFeePerGasGwei: field.current?.value.trim() || null }),
      done: 'The fee cap is set.',
    });
    field.current?.select();
  });
}
