import type { Child } from './dom.js';

/** `#/jobs/0x12?sourceDomain=6` is the tab `jobs`, the id `0x12` and a query. */
export interface Route {
  tab: string;
  id: string | null;
  query: URLSearchParams;
}

export interface Tab {
  /** The first part of the URL's hash, which no other tab of any lane may use. */
  path: string;
  title: string;
  /** Reads the data and describes the whole view. It runs at every refresh, and Preact applies only what differs. */
  render(route: Route): Promise<Child>;
}

/** What `lanes/<name>/lane.ts` exports as `lane`. */
export interface Lane {
  tabs: Tab[];
  /** Gives the lane's warnings, which are shown above every view. */
  notices?(): Promise<Child>;
}
