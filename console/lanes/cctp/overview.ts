import { read } from '../../kit/api.js';
import { chart, legend } from '../../kit/chart.js';
import type { Child } from '../../kit/dom.js';
import { chainName, onChain } from '../../kit/explorer.js';
import { count, duration, plural } from '../../kit/format.js';
import { hrefOf } from '../../kit/route.js';
import type { JobOverview } from '../../kit/types.js';
import { waitsCard } from '../../kit/waits.js';
import { card, columns, heading, stats } from '../../kit/widgets.js';
import { jobSearch } from './jobs.js';
import { waitOf } from './waits.js';

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

function summary({ jobs, waiting, activity, webhookBacklog }: JobOverview): HTMLElement {
  const { pending = 0, polling = 0, attested = 0, submitted = 0, confirmed = 0, failed = 0 } = jobs;
  const held = sum(waiting.filter(({ code }) => waitOf(code).tone !== 'busy').map((group) => group.jobs));
  return stats(
    {
      label: 'Open jobs',
      value: count(pending + polling + attested + submitted),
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

function waits({ waiting }: JobOverview): HTMLElement {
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

function charts({ activity }: JobOverview): HTMLElement {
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

export async function overviewView(): Promise<Child> {
  const overview = await read<JobOverview>('admin/overview');
  const { chainId, router } = overview;
  return [
    heading('Overview', [`CCTP to ${chainName(chainId)}, router `, onChain(chainId, 'address', router)], jobSearch()),
    summary(overview),
    waits(overview),
    charts(overview),
  ];
}
