/** `setTimeout` fires at once for anything longer. */
const MAX_DELAY_MS = 2 ** 31 - 1;

/** Runs `work` with a signal that aborts when `parent` does, or with `late()` after `ms`. It leaves no timer behind. */
export async function withDeadline<T>(
  { ms, late, parent }: { ms: number; late: () => Error; parent: AbortSignal | undefined },
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  parent?.throwIfAborted();
  const controller = new AbortController();
  const follow = () => controller.abort(parent?.reason);
  const timer = ms > MAX_DELAY_MS ? undefined : setTimeout(() => controller.abort(late()), ms);
  parent?.addEventListener('abort', follow);
  try {
    return await work(controller.signal);
  } catch (error) {
    controller.signal.throwIfAborted();
    throw error;
  } finally {
    clearTimeout(timer);
    parent?.removeEventListener('abort', follow);
  }
}

export async function sleep(ms: number, signal: AbortSignal): Promise<void> {
  signal.throwIfAborted();
  await new Promise<void>((resolve) => {
    const wake = () => {
      clearTimeout(timer);
      signal.removeEventListener('abort', wake);
      resolve();
    };
    const timer = setTimeout(wake, Math.min(ms, MAX_DELAY_MS));
    signal.addEventListener('abort', wake);
  });
  signal.throwIfAborted();
}
