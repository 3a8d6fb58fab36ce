import { act } from './action.js';
import { read, send } from './api.js';
import type { Child } from './dom.js';
import { dateTime } from './format.js';
import { table, type Table } from './table.js';
import { ago, badge, below, button, card, heading, pager, quoted } from './widgets.js';

interface Failure {
  id: string;
  type: string;
  sequence: number;
  timestamp: string;
  problem: string;
  nextTryAt: string | null;
}

interface Place<Row> {
  /** The view's path in the console. Its failures are at `admin/<path>/failures`. */
  path: string;
  /** These columns say what an event is about, and whom it is for. */
  columns: Table<Row>['columns'];
}

/** Lists a lane's failed webhook deliveries, each with a button that sends it again. */
export async function failuresView<Row extends Failure>(
  { path, columns }: Place<Row>,
  query: URLSearchParams,
): Promise<Child> {
  const cursor = query.get('cursor');
  const { items, nextCursor } = await read<{ items: Row[]; nextCursor: string | null }>(`admin/${path}/failures`, {
    cursor,
    limit: 25,
  });
  // A receiver must already expect an event twice, so the operator is not asked first.
  const resend = ({ id }: Row) =>
    act({ run: () => send('POST', `admin/${path}/failures/${id}/resend`), done: 'The event is being sent again.' });
  const failures = table({
    rows: items,
    key: ({ id }) => id,
    whenEmpty: 'No delivery has failed.',
    columns: [
      ...columns,
      { title: 'Event', cell: ({ type, sequence, timestamp }) => [type, below([`No. ${sequence}, `, ago(timestamp)])] },
      { title: 'Problem', cell: ({ problem }) => quoted(problem) },
      { title: 'Next try', cell: ({ nextTryAt }) => (nextTryAt ? dateTime(nextTryAt) : badge('bad', 'Given up')) },
      { title: 'Action', end: true, cell: (failure) => button('Send again', () => resend(failure)) },
    ],
  });
  return [
    heading('Webhooks', 'The events whose last try failed. Each leaves the list once it is delivered.'),
    card('Failed deliveries', 'Newest first', failures, pager(path, { cursor }, nextCursor)),
  ];
}
