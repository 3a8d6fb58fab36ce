import type { VNode } from 'preact';
import { read, statusOf } from '../../kit/api.js';
import { h } from '../../kit/dom.js';
import { onChain } from '../../kit/explorer.js';
import { age, count, duration, usdc } from '../../kit/format.js';
import { chainName } from '../../kit/networks.js';
import { hrefOf } from '../../kit/route.js';
import { table } from '../../kit/table.js';
import type { JobOverview, Route, RouteKind, RoutePage } from '../../kit/types.js';
import { below, card, empty, muted } from '../../kit/widgets.js';
import { sourceName } from './sources.js';
import { waitOf } from './waits.js';

export const KINDS: Record<RouteKind, { title: string; contract: string }> = {
  mint: { title: 'Plain mint', contract: 'Transmitter' },
  wrapper: { title: 'Wrapper', contract: 'Wrapper' },
  'hook-wrapper': { title: 'Hook wrapper', contract: 'Hook wrapper' },
  xreserve: { title: 'xReserve router', contract: 'Router' },
};

/** Gives null if this port does not serve the list, since every view is still of use without it. */
export async function readRoutes(): Promise<Route[] | null> {
  try {
    return (await read<RoutePage>('routes')).items;
  } catch (error) {
    if (statusOf(error) === 404) return null;
    throw error;
  }
}

/** Names a chain, as a link to the wallets that pay for gas on it. */
export const walletsLink = (chainId: number): VNode =>
  h('a', { href: hrefOf('wallets', { chainId }) }, chainName(chainId));

export function routesCard(routes: Route[] | null): VNode {
  if (routes === null) return card('Routes', null, empty('This port does not serve GET /routes. Ask API_PORT for it.'));
  const served = table({
    rows: routes.flatMap((route) => route.chains.map((chain) => ({ ...route, chain }))),
    key: ({ name, chain }) => `${name} ${chain.chainId}`,
    whenEmpty: 'No route is configured.',
    columns: [
      { title: 'Route', cell: ({ name, kind }) => [h('strong', {}, name), below(KINDS[kind].title)] },
      { title: 'To', cell: ({ chain }) => [walletsLink(chain.chainId), below(`Gas in ${chain.gasToken}`)] },
      {
        title: 'Contract',
        cell: ({ contract, chain }) => onChain(chain.chainId, 'address', contract ?? chain.transmitter),
      },
      { title: 'From', cell: ({ from }) => from?.map(sourceName).join(', ') ?? 'Any chain' },
      {
        title: 'Relays for',
        cell: ({ open, delayMs }) => [
          open ? 'Anyone' : 'Those it allows',
          delayMs > 0 && below(`After ${duration(delayMs / 1000)}`),
        ],
      },
      { title: 'Minimum', end: true, cell: ({ minAmount }) => (minAmount === '0' ? muted('None') : usdc(minAmount)) },
    ],
  });
  return card('Routes', 'One row for each route and chain', served);
}

export function routeWaitsCard(groups: JobOverview['waitingByRoute']): VNode {
  const waitLink = (code: string) => {
    const { tone, title } = waitOf(code);
    const href = hrefOf('jobs', { waitingFor: code });
    return h('a', { class: tone === 'busy' ? undefined : `toned ${tone}`, href }, title);
  };
  const waits = table({
    rows: groups,
    key: ({ route, chainId, code }) => `${route} ${chainId} ${code}`,
    whenEmpty: 'No transfer is waiting.',
    columns: [
      { title: 'Route', cell: ({ route }) => h('strong', {}, route) },
      { title: 'To', cell: ({ chainId }) => walletsLink(chainId) },
      { title: 'Why', cell: ({ code }) => waitLink(code) },
      { title: 'Transfers', end: true, cell: ({ transfers }) => count(transfers) },
      { title: 'Oldest', end: true, cell: ({ oldestSince }) => age(oldestSince) },
    ],
  });
  return card('Waiting by route', 'A burn has a route once it is attested', waits);
}
