import type { Route } from '../../domain/cctp/route.js';
import { ConfigError } from './config-error.js';
import type { LoadedFile } from './read-config-file.js';
import type { Variables } from './variables.js';

/** Gives the clients of `xrelay.yaml`, with their budgets by chain id. Throws ConfigError, and never quotes a key. */
export function clientsOf(env: Variables, file: LoadedFile, routes: Route[]) {
  const problems: string[] = [];
  const owners = new Map<string | undefined, string>([[env.ADMIN_TOKEN, 'ADMIN_TOKEN']]);
  const routeNames = [...new Set(routes.map(({ name }) => name))];
  const clients = Object.entries(file.clients ?? {}).map(([name, entry]) => {
    const refuse = (message: string, ...keys: string[]) =>
      problems.push(`${file.locate('clients', name, ...keys)}: ${message}`);
    for (const key of entry.keys) {
      const owner = owners.get(key);
      if (owner) refuse(`a key is used twice: ${owner} has it too`, 'keys');
      owners.set(key, `client ${name}`);
    }
    if (entry.routes?.some((route) => !routeNames.includes(route)))
      refuse(`it names an unknown route; the routes are ${routeNames.join(', ')}`, 'routes');
    const own = routes.filter((route) => entry.routes?.includes(route.name) ?? true);
    const budgets = Object.entries(entry.dailyBudget ?? {}).flatMap(([chain, wei]) => {
      const chainId = own.find((route) => route.chain === chain)?.chainId;
      if (chainId !== undefined) return [[chainId, wei] as const];
      const served = [...new Set(own.map((route) => route.chain))].join(', ');
      refuse(served ? `its routes lead only to ${served}` : 'none of its routes leads there', 'dailyBudget', chain);
      return [];
    });
    return {
      name,
      keys: entry.keys,
      routes: entry.routes ?? null,
      budgets: new Map(budgets),
      requestsPerSecond: entry.rateLimitPerSecond ?? env.API_RATE_LIMIT_PER_SECOND,
      webhook: entry.webhook ? { url: entry.webhook.url, secrets: entry.webhook.secret } : null,
    };
  });
  if (env.REQUIRE_API_KEY && clients.length === 0)
    problems.push('REQUIRE_API_KEY is true, but xrelay.yaml has no `clients`');
  if (problems.length > 0) throw new ConfigError(problems);
  return clients;
}
