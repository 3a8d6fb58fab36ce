import type { Child } from './dom.js';

/** `#/jobs/0x12?sourceDomain=6` is the tab `jobs`, the id `0x12` and a query. */
export interface Route {
  tab: string;
  id: string | null;
  query: URLSearchParams;
}

export interface Tab {
  /** The first part of the URL's hash. Unique among all lanes. */
  path: string;
  title: string;
  /** Reads and draws the whole view. It runs at every refresh, and only what differs reaches the page. */
  render(route: Route): Promise<Child>;
}

/** What `lanes/<name>/lane.ts` exports as `lane`. */
export interface Lane {
  tabs: Tab[];
  /** Trouble to show above every view. */
  notices?(): Promise<Child>;
}
