import type { VNode } from 'preact';
import { h, type Child } from './dom.js';
import { empty } from './widgets.js';

interface Column<Row> {
  title: string;
  cell: (row: Row) => Child;
  /** Whether the column is aligned right, as figures and buttons are. */
  end?: boolean;
}

export interface Table<Row> {
  rows: Row[];
  key: (row: Row) => string;
  columns: Column<Row>[];
  whenEmpty: string;
  /** Whether the table's cells explain themselves, so that a phone need not label them. */
  compact?: boolean;
}

/** On a phone each row becomes a block, whose cells are named by `data-label`. */
export function table<Row>({ rows, key, columns, whenEmpty, compact }: Table<Row>): VNode {
  if (rows.length === 0) return empty(whenEmpty);
  const head = columns.map(({ title, end }) => h('th', { scope: 'col', class: end ? 'end' : undefined }, title));
  const cells = (row: Row) =>
    columns.map(({ title, cell, end }) =>
      h('td', { 'data-label': title, class: end ? 'end' : undefined }, h('div', {}, cell(row))),
    );
  const body = rows.map((row) => h('tr', { key: key(row), 'data-key': key(row) }, cells(row)));
  return h(
    'div',
    { class: compact ? 'table compact' : 'table' },
    h('table', {}, h('thead', {}, h('tr', {}, head)), h('tbody', {}, body)),
  );
}
