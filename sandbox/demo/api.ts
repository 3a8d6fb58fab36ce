import { setTimeout as sleep } from 'node:timers/promises';
import type { z } from 'zod';

/** Keeps under the API's limit of ten requests a second. */
const POLL_MS = 150;
const DEADLINE_MS = 60_000;

/** Throws on any failure but 404. */
export async function request(url: string, init: RequestInit = {}): Promise<{ status: number; body: unknown }> {
  const response = await fetch(url, { ...init, signal: AbortSignal.timeout(10_000) });
  const { ok, status } = response;
  if (!ok && status !== 404) throw new Error(`${url} answered ${status}: ${await response.text()}`);
  return { status, body: await response.json() };
}

/** Asks until the resource exists and `isDone` takes it. Throws if that is late. */
export async function watch<Body>(
  url: string,
  schema: z.ZodType<Body>,
  signal: AbortSignal,
  isDone: (body: Body) => boolean,
): Promise<Body> {
  for (const deadline = Date.now() + DEADLINE_MS; Date.now() < deadline;) {
    await sleep(POLL_MS, undefined, { signal });
    const { status, body } = await request(url);
    if (status === 404) continue;
    const parsed = schema.parse(body);
    if (isDone(parsed)) return parsed;
  }
  throw new Error(`${url} did not show the next step within ${DEADLINE_MS / 1000} s`);
}
