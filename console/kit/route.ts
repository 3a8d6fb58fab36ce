import type { Route } from './lane.js';

export type Query = Record<string, string | number | null | undefined>;

/** Adds a query string to the path, leaving out each parameter that is empty. */
export function withQuery(path: string, query: Query = {}): string {
  const pairs = Object.entries(query).map(([name, value]) => [name, String(value ?? '')]);
  const text = new URLSearchParams(pairs.filter(([, value]) => value !== '')).toString();
  return text === '' ? path : `${path}?${text}`;
}

export const hrefOf = (path: string, query?: Query): string => withQuery(`#/${path}`, query);

export function currentRoute(): Route {
  const [, tab = '', id = '', query = ''] = /^#\/?([^/?]*)\/?([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  return { tab, id: id === '' ? null : id, query: new URLSearchParams(query) };
}
