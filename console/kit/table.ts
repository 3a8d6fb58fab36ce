import { h, type Child } from './dom.js';
import { empty } from './widgets.js';

interface Column<Row> {
  title: string;
  cell: (row: Row) => Child;
  /** Aligned right, as figures and buttons are. */
  end?: boolean;
}

export interface Table<Row> {
  rows: Row[];
  key: (row: Row) => string;
  columns: Column<Row>[];
  whenEmpty: string;
  /** Its cells explain themselves, so a phone shows no labels. */
  compact?: boolean;
}

/** On a phone each row becomes a block, whose cells are named by `data-label`. */
export function table<Row>({ rows, key, columns, whenEmpty, compact }: Table<Row>): HTMLElement {
  if (rows.length === 0) return empty(whenEmpty);
  const head = columns.map(({ title, end }) => h('th', { scope: 'col', class: end && 'end' }, title));
  const cells = (row: Row) =>
    columns.map(({ title, cell, end }) =>
      h('td', { 'data-label': title, class: end && 'end' }, h('div', {}, cell(row))),
    );
  const body = rows.map((row) => h('tr', { 'data-key': key(row) }, cells(row)));
  return h(
    'div',
    { class: compact ? 'table compact' : 'table' },
    h('table', {}, h('thead', {}, h('tr', {}, head)), h('tbody', {}, body)),
  );
}
