import type { VNode } from 'preact';
import { type Child, h } from '../../kit/dom.js';
import { count, duration, plural, words } from '../../kit/format.js';
import { table } from '../../kit/table.js';
import type { Chain } from '../../kit/types.js';
import { ago, badge, muted, type Tone } from '../../kit/widgets.js';
import { rewindButton } from './rewind.js';

const UNSEEN_MS = 120_000;
const TONES: Record<Chain['status'], Tone> = {
  starting: 'plain',
  following: 'good',
  backfilling: 'busy',
  stalled: 'warn',
  halted: 'bad',
};

export const isUnseen = ({ updatedAt }: Chain): boolean =>
  updatedAt !== null && Date.now() - Date.parse(updatedAt) > UNSEEN_MS;

const figure = (value: number | null): Child => (value === null ? muted('–') : count(value));
const over = (main: Child, note: Child): Child => [h('div', {}, main), muted(note)];

const statusBadge = (chain: Chain) =>
  chain.halted === null && isUnseen(chain) ? badge('bad', 'Not read') : badge(TONES[chain.status], words(chain.status));

function progress({ history, name }: Chain): Child {
  if (history === null) return muted('–');
  const { blocksLeft, done, fromBlock, secondsLeft, problem } = history;
  if (blocksLeft === 0) return over('Complete', `from block ${count(fromBlock)}`);
  const bar = h('progress', { value: done, 'aria-label': `History of ${name}` });
  const time = problem ? `: ${problem}` : secondsLeft !== null && `, about ${duration(secondsLeft)}`;
  return over([bar, ` ${Math.floor(done * 100)}%`], [`${plural(blocksLeft, 'block')} left`, time]);
}

const ACTION = {
  title: 'Action',
  end: true,
  cell: (chain: Chain) => (chain.halted === null ? muted('–') : rewindButton(chain)),
};

export const chainTable = (chains: Chain[]): VNode =>
  table({
    rows: chains,
    key: ({ chainId }) => String(chainId),
    whenEmpty: 'No chain is followed.',
    columns: [
      {
        title: 'Chain',
        cell: ({ name, chainId, lanes }) => over(h('strong', {}, name), [chainId, ...lanes].join(' · ')),
      },
      { title: 'Status', cell: statusBadge },
      { title: 'History', cell: progress },
      { title: 'Head', end: true, cell: ({ rpcTipHeight }) => figure(rpcTipHeight) },
      {
        title: 'Indexed',
        end: true,
        cell: ({ indexedTipHeight, indexedTipAt }) => over(figure(indexedTipHeight), indexedTipAt && ago(indexedTipAt)),
      },
      { title: 'Final', end: true, cell: ({ finalHeight }) => figure(finalHeight) },
      {
        title: 'Lag',
        end: true,
        cell: ({ lagBlocks }) => (lagBlocks === null ? muted('–') : plural(lagBlocks, 'block')),
      },
      ...(chains.some(({ halted }) => halted !== null) ? [ACTION] : []),
    ],
  });
