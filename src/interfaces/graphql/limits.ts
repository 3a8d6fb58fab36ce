import { InvalidQuery } from '../../application/hyperlane/index-reader.js';

/** docs/hyperlane.md states each of these limits. The `IndexReader` limits a query's time and concurrency. */
export const LIMITS = {
  bodyBytes: 128 * 1024,
  tokens: 10_000,
  /** Brackets may nest this deep, in the query's text and in its variables. */
  nesting: 32,
  /** Fields may nest this deep. The standard introspection query needs 15 levels. */
  depth: 16,
  fields: 600,
  rootFields: 10,
  aliases: 16,
  rows: 500,
  offset: 5000,
  confirmations: 1000,
  filterDepth: 8,
  predicates: 100,
  listItems: 1000,
  /** An alias's length is limited because every row repeats it, and introspection is not measured in advance. */
  aliasLength: 128,
  replyBytes: 16 * 1024 * 1024,
  /** All the replies that a replica is building or sending may hold this many bytes together. */
  heldBytes: 32 * 1024 * 1024,
  /** A reply up to this size is served even when memory is short, so large queries cannot block small ones. */
  smallReplyBytes: 1024 * 1024,
  /** A client that takes longer than this to read its reply is disconnected. */
  sendMs: 30_000,
} as const;

export function atMost(limit: keyof typeof LIMITS, count: number, what: string): void {
  if (count > LIMITS[limit]) throw new InvalidQuery(`Over the limit of ${LIMITS[limit]} ${what}`);
}
