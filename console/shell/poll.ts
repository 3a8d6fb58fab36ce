export interface Poll<Value> {
  everyMs: number;
  read: () => Promise<Value>;
  show: (value: Value) => void;
  fail: (error: unknown) => void;
}

/** Polls until `signal` aborts, but not while the page is hidden. It returns a function that polls again at once. */
export function poll<Value>({ everyMs, read, show, fail }: Poll<Value>, signal: AbortSignal): () => void {
  let latest = 0;
  let timer: number | undefined;

  function refresh(): void {
    clearTimeout(timer);
    if (signal.aborted) return;
    const pass = ++latest;
    // A slow answer must not replace a newer one, or the view that was opened since.
    const isCurrent = () => pass === latest && !signal.aborted;
    void read()
      .then((value) => isCurrent() && show(value))
      .catch((error: unknown) => isCurrent() && fail(error))
      .then(() => {
        if (isCurrent() && !document.hidden) timer = setTimeout(refresh, everyMs);
      });
  }

  document.addEventListener('visibilitychange', () => document.hidden || refresh(), { signal });
  refresh();
  return refresh;
}
