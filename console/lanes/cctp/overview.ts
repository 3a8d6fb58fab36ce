import type { VNode } from 'preact';
import { read } from '../../kit/api.js';
import { chart, legend } from '../../kit/chart.js';
import type { Child } from '../../kit/dom.js';
import { count, duration, plural } from '../../kit/format.js';
import { chainName } from '../../kit/networks.js';
import { hrefOf } from '../../kit/route.js';
import type { JobOverview, Route } from '../../kit/types.js';
import { waitsCard } from '../../kit/waits.js';
import { card, columns, heading, stats } from '../../kit/widgets.js';
import { jobSearch } from './jobs.js';
import { readRoutes, routesCard, routeWaitsCard } from './routes.js';
import { waitOf } from './waits.js';

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

function summary({ jobs, waiting, activity, webhookBacklog }: JobOverview): VNode {
  const { pending, polling, attested, submitted, confirmed, failed } = jobs;
  const open = pending + polling + attested + submitted;
  // A job whose transfers wait for different things is in several groups.
  const held = Math.min(
    open,
    sum(waiting.filter(({ code }) => waitOf(code).tone !== 'busy').map((group) => group.jobs)),
  );
  return stats(
    {
      label: 'Open jobs',
      value: count(open),
      note: held > 0 ? `${count(held)} held up` : 'None held up',
      tone: held > 0 ? 'warn' : 'plain',
    },
    {
      label: 'Confirmed',
      value: count(confirmed),
      note: `${plural(sum(activity.map((minute) => minute.confirmed)), 'transfer')} in the last hour`,
      href: hrefOf('jobs', { status: 'confirmed' }),
    },
    {
      label: 'Failed',
      value: count(failed),
      note: failed > 0 ? 'See why, and retry' : 'Nothing to retry',
      tone: failed > 0 ? 'bad' : 'plain',
      href: hrefOf('jobs', { status: 'failed' }),
    },
    { label: 'Webhook backlog', value: count(webhookBacklog), note: 'Events to deliver' },
  );
}

function waits({ waiting }: JobOverview): VNode {
  return waitsCard(
    waiting.map(({ code, jobs, oldestSince }) => ({
      ...waitOf(code),
      code,
      size: jobs,
      oldestSince,
      href: hrefOf('jobs', { waitingFor: code }),
    })),
  );
}

function charts({ activity }: JobOverview): VNode {
  const shared = { times: activity.map(({ at }) => at), whenEmpty: 'Nothing confirmed in the last hour' };
  const confirmed = activity.map((minute) => minute.confirmed);
  const slowest = activity.map(({ p95Seconds }) => p95Seconds);
  const throughput = chart({
    ...shared,
    shape: 'bars',
    description: `${plural(sum(confirmed), 'transfer')} confirmed in the last hour`,
    series: [{ name: 'Confirmed', values: confirmed }],
    format: count,
  });
  const latency = chart({
    ...shared,
    shape: 'lines',
    description: `In the slowest minute, the 95th percentile was ${duration(Math.max(0, ...slowest.map(Number)))}`,
    series: [
      { name: 'Median', values: activity.map(({ medianSeconds }) => medianSeconds) },
      { name: 'p95', values: slowest },
    ],
    format: (seconds) => (seconds < 1 ? duration(seconds) : `${count(Number(seconds.toFixed(1)))} s`),
  });
  return columns(
    card('Throughput', 'Transfers a minute, UTC', throughput),
    card('Attested to confirmed', legend('Median', 'p95'), latency),
  );
}

function reach(routes: Route[] | null): string {
  if (routes === null) return 'CCTP transfers on every route.';
  const names = new Set(routes.flatMap(({ chains }) => chains.map(({ chainId }) => chainName(chainId))));
  const chains = names.size > 3 ? plural(names.size, 'chain') : new Intl.ListFormat('en-GB').format(names);
  return `CCTP to ${chains}, on ${plural(routes.length, 'route')}.`;
}

export async function overviewView(): Promise<Child> {
  const [overview, routes] = await Promise.all([read<JobOverview>('admin/overview'), readRoutes()]);
  return [
    heading('Overview', reach(routes), jobSearch()),
    summary(overview),
    waits(overview),
    overview.waitingByRoute.length > 0 && routeWaitsCard(overview.waitingByRoute),
    charts(overview),
    routesCard(routes),
  ];
}
