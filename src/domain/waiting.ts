/** A wait says why work stands still. Times in the domain are milliseconds since the epoch. */
export interface Waiting<Code extends string = string> {
  code: Code;
  detail: string | null;
  since: number;
}

/** The same cause keeps its `since`, so that its age shows and its backoff grows. */
export function waitFor<Code extends string>(
  current: Waiting | null,
  code: Code,
  detail: string | null,
  now: number,
): Waiting<Code> {
  return { code, detail, since: current?.code === code ? current.since : now };
}

/** The pause is a tenth of the time already waited, so a short wait's end is soon seen and a long wait costs little. */
export function backoff(waitedMs: number, intervalMs: number, ceilingMs = 60_000): number {
  return Math.max(intervalMs, Math.min(Math.round(waitedMs / 10), ceilingMs));
}
