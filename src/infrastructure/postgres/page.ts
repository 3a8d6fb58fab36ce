import type { Page } from '../../application/page.js';

/** From a query that asked for one row more than `limit`, in descending order of id. */
export function toPage<Row extends { id: string }>(found: Row[], limit: number): Page<Row> {
  const items = found.slice(0, limit);
  return { items, nextCursor: found.length > limit ? (items.at(-1)?.id ?? null) : null };
}
