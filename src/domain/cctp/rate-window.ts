/** A request that counts against the limit. */
export interface Grant {
  startedAt: number;
  endedAt: number | null;
}

const WINDOW_MS = 1000;
/** The longest that a request is assumed to take on its way out. Without it, hung requests would hold the window. */
const TRAVEL_MS = 300;

/** The server counts a request when it arrives, which can be as late as its reply. So the second starts there. */
export function expiryOf({ startedAt, endedAt }: Grant): number {
  return Math.min(endedAt ?? Infinity, startedAt + TRAVEL_MS) + WINDOW_MS + 1;
}

/** The longest that a request can count. */
export const RATE_MEMORY_MS = expiryOf({ startedAt: 0, endedAt: null });
