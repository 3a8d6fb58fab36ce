import { createRef, type VNode } from 'preact';
import { ask } from '../../kit/action.js';
import { send } from '../../kit/api.js';
import { h } from '../../kit/dom.js';
import { count } from '../../kit/format.js';
import type { Chain } from '../../kit/types.js';
import { button } from '../../kit/widgets.js';

export function rewindButton({ chainId, name, finalHeight }: Chain): VNode {
  function rewind(): void {
    const field = createRef<HTMLInputElement>();
    const input = h('input', {
      ref: field,
      inputmode: 'numeric',
      autocomplete: 'off',
      required: true,
      pattern: '[0-9]+',
    });
    ask({
      title: `Rewind ${name}?`,
      body: [
        h('p', {}, 'Only if another node confirms the reorg. If yours is on a wrong branch, replace it instead.'),
        h('label', {}, 'Last block to keep', input),
        h(
          'p',
          {},
          `Pick one below ${count(finalHeight ?? 0)}, from before the branches parted. `,
          'All after it moves into history and is read again, so too low costs only time.',
        ),
      ],
      confirm: 'Rewind chain',
      danger: true,
      run: () => send('POST', `admin/chains/${chainId}/rewind`, { toBlock: Number(field.current?.value) }),
      done: `${name} is being rewound.`,
    });
  }
  return button('Rewind', rewind, 'danger');
}
