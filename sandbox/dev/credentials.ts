import { resolve } from 'node:path';
import type { Environment } from '../service.js';

/** The one client has the same key on every run, so that a backend in development can keep it in its settings. */
export const CLIENT = { name: 'dev', key: 'xrelay-development-key' };

const HONOURED = ['WEBHOOK_URL', 'WEBHOOK_SECRET', 'ADMIN_TOKEN'];

/**
 * Picks the developer's variables that the service gets. No other is passed on, so none can lead it to a real host.
 *
 * `WEBHOOK_URL` stays the operator's webhook, which has every job's events with the first reference that a client gave.
 * The client has no webhook of its own, or the receiver would get each of its events twice.
 */
export function honouredVariables(given: Environment): Environment {
  const entries = HONOURED.flatMap((name): [string, string | undefined][] => {
    const path = given[`${name}_FILE`];
    // The service runs in another folder, where a relative path would lead nowhere.
    return [
      [name, given[name]],
      [`${name}_FILE`, path && resolve(path)],
    ];
  });
  return Object.fromEntries(entries.filter(([, value]) => value));
}
