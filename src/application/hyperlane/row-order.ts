import { columnsOf, type ColumnType, type Order, type Row, type Value } from './index-reader.js';

/** The difference of two times has no months or years, and reads like `-2 days +01:00:00.5`. */
function secondsIn(interval: string): number {
  const days = Number(/(-?\d+) day/.exec(interval)?.[1] ?? 0);
  const [, sign, hours = 0, minutes = 0, seconds = 0] = /(-?)(\d+):(\d\d):([\d.]+)/.exec(interval) ?? [];
  return days * 86_400 + (sign ? -1 : 1) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
}

/** Bytes in hex, ISO times and text all order as their characters do. */
function sortKey(value: Value, type: ColumnType | undefined): Value | bigint {
  if (type === 'bigint' || type === 'numeric') return BigInt(value);
  return type === 'interval' ? secondsIn(String(value)) : value;
}

/** Compares two rows of `message_view` as PostgreSQL's ORDER BY does. The result is negative if `a` comes first. */
export function compareRows(order: Order[], a: Row, b: Row): number {
  for (const { column, descending, nullsFirst } of order) {
    const [left, right] = [a[column] ?? null, b[column] ?? null];
    if (left === right) continue;
    if (left === null || right === null) return (left === null) === nullsFirst ? -1 : 1;
    const type = columnsOf('message_view')[column];
    const [first, second] = [sortKey(left, type), sortKey(right, type)];
    if (first !== second) return first < second === descending ? 1 : -1;
  }
  return 0;
}
