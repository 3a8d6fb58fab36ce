import { read } from '../../kit/api.js';
import { h, type Child } from '../../kit/dom.js';
import { hash } from '../../kit/explorer.js';
import { dateTime, words } from '../../kit/format.js';
import type { Lane, Route } from '../../kit/lane.js';
import { table } from '../../kit/table.js';
import type { AdminActionPage } from '../../kit/types.js';
import { ago, card, heading, muted, pager } from '../../kit/widgets.js';

async function render({ query }: Route): Promise<Child> {
  const cursor = query.get('cursor');
  const { items, nextCursor } = await read<AdminActionPage>('admin/actions', { cursor });
  const actions = table({
    rows: items,
    key: ({ at, action, target, detail }) => `${at} ${action} ${target} ${detail}`,
    whenEmpty: 'No operator has acted yet.',
    columns: [
      { title: 'Action', cell: ({ action }) => h('strong', {}, words(action)) },
      { title: 'Target', cell: ({ target }) => (target.includes(' ') ? target : hash(target, { whole: true })) },
      { title: 'Detail', cell: ({ detail }) => detail },
      { title: 'From', cell: ({ from }) => from },
      { title: 'When', end: true, cell: ({ at }) => [ago(at), h('small', {}, muted(dateTime(at)))] },
    ],
  });
  return [
    heading('Admin log', 'What operators have done, here or through the API.'),
    card('Actions', 'Newest first', actions, pager('log', { cursor }, nextCursor)),
  ];
}

export const lane: Lane = { tabs: [{ path: 'log', title: 'Admin log', render }] };
