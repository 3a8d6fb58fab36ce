import { InvalidQuery } from '../../application/hyperlane/index-reader.js';

/** Each is stated in docs/hyperlane.md. Time and concurrency are the reader's to limit. */
export const LIMITS = {
  bodyBytes: 128 * 1024,
  tokens: 10_000,
  /** Of brackets, in the query's text and in its variables. */
  nesting: 32,
  /** Introspection needs 15. */
  depth: 16,
  fields: 600,
  rootFields: 10,
  aliases: 16,
  rows: 500,
  offset: 5000,
  filterDepth: 8,
  predicates: 100,
  listItems: 1000,
} as const;

export function atMost(limit: keyof typeof LIMITS, count: number, what: string): void {
  if (count > LIMITS[limit]) throw new InvalidQuery(`Over the limit of ${LIMITS[limit]} ${what}`);
}
