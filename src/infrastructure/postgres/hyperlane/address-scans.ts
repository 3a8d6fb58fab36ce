import type { Filter, Selection, Value } from '../../../application/hyperlane/index-reader.js';

/** Each has an index on (column, id). */
const ADDRESS_COLUMNS = ['sender', 'recipient', 'origin_tx_sender', 'destination_tx_sender'];
/** Each scan is planned by itself, which costs more than it saves when there are many. */
const MAX_SCANS = 24;

export interface AddressScan {
  column: string;
  value: Value;
}

/**
 * Splits a page in order of id into a scan for each address that it asks for, and the rest of its filter; or null.
 * Left alone, PostgreSQL looks for a busy address from the newest message down, however long ago it was last busy.
 */
export function addressScans({ filter, order, distinctOn }: Selection): { scans: AddressScan[]; rest: Filter } | null {
  const [first] = order;
  if (first?.column !== 'id' || first.nullsFirst !== first.descending || distinctOn.length > 0) return null;
  const parts = conjuncts(filter);
  for (const [at, part] of parts.entries()) {
    const scans = scansFor(part) ?? [];
    if (scans.length > 0 && scans.length <= MAX_SCANS)
      return { scans, rest: { kind: 'and', of: parts.toSpliced(at, 1) } };
  }
  return null;
}

const conjuncts = (filter: Filter): Filter[] => (filter.kind === 'and' ? filter.of.flatMap(conjuncts) : [filter]);

/** Null unless the filter matches exactly the rows of some addresses. */
function scansFor(filter: Filter): AddressScan[] | null {
  if (filter.kind === 'or' || (filter.kind === 'and' && filter.of.length === 1)) {
    const parts = filter.of.map(scansFor);
    return parts.every((part) => part !== null) ? parts.flat() : null;
  }
  if (!('column' in filter) || !ADDRESS_COLUMNS.includes(filter.column)) return null;
  const { column } = filter;
  if (filter.kind === 'in') return filter.values.map((value) => ({ column, value }));
  return filter.kind === 'compare' && filter.operator === 'eq' ? [{ column, value: filter.value }] : null;
}
