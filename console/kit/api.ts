import { withQuery, type Query } from './route.js';

const KEY = 'xrelay.token';
const DEADLINE_MS = 15_000;

export const token = {
  get: () => sessionStorage.getItem(KEY),
  set: (value: string) => sessionStorage.setItem(KEY, value),
  forget: () => sessionStorage.removeItem(KEY),
};

export class ApiError extends Error {
  constructor(
    /** The HTTP status, or null if the service did not answer. */
    readonly status: number | null,
    message: string,
  ) {
    super(message);
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
export const statusOf = (error: unknown): number | null => (error instanceof ApiError ? error.status : null);

/** Calls the service. `path` has no leading slash, as in `admin/wallets`, so that it works under a proxy's prefix. */
export async function send<Answer>(method: string, path: string, body?: object, bearer = token.get()): Promise<Answer> {
  const headers = new Headers(body && { 'content-type': 'application/json' });
  // The token is sent to public routes too, because it lifts their rate limit.
  if (bearer !== null) headers.set('authorization', `Bearer ${bearer}`);
  const signal = AbortSignal.timeout(DEADLINE_MS);
  const response = await fetch(path, { method, headers, body: body && JSON.stringify(body), signal }).catch(() => {
    throw new ApiError(null, 'The service is unreachable');
  });
  // A proxy's error page is not JSON.
  const answer: unknown = await response.json().catch(() => undefined);
  if (response.ok && answer !== undefined) return answer as Answer;
  const cause = answer instanceof Object && 'error' in answer ? answer.error : null;
  throw new ApiError(response.status, typeof cause === 'string' ? cause : `Unusable answer (HTTP ${response.status})`);
}

export const read = <Answer>(path: string, query?: Query): Promise<Answer> => send('GET', withQuery(path, query));
