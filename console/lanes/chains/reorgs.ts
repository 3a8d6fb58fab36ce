import type { VNode } from 'preact';
import { hash } from '../../kit/explorer.js';
import { count, plural } from '../../kit/format.js';
import { table } from '../../kit/table.js';
import type { Chain, Reorg } from '../../kit/types.js';
import { ago, muted } from '../../kit/widgets.js';

const REASONS: Record<Reorg['reason'], string> = {
  parent_mismatch: 'A longer branch',
  hash_mismatch: 'A replaced head',
  operator_rewind: 'Rewound by an operator',
};

export function reorgTable(reorgs: Reorg[], chains: Chain[]): VNode {
  const nameOf = (id: number) => chains.find(({ chainId }) => chainId === id)?.name ?? `chain ${id}`;
  return table({
    rows: reorgs,
    key: ({ id }) => id,
    whenEmpty: 'No reorgs.',
    columns: [
      { title: 'Chain', cell: ({ chainId }) => nameOf(chainId) },
      { title: 'Cause', cell: ({ reason }) => REASONS[reason] },
      { title: 'Orphaned tip', cell: ({ oldTipHash }) => hash(oldTipHash) },
      { title: 'From block', end: true, cell: ({ fromBlock }) => count(fromBlock) },
      { title: 'Depth', end: true, cell: ({ depth }) => plural(depth, 'block') },
      { title: 'Found', end: true, cell: ({ detectedAt }) => muted(ago(detectedAt)) },
    ],
  });
}
