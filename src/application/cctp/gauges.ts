import { JOB_STATUSES } from '../../domain/cctp/job.js';
import { WAIT_CODES } from '../../domain/cctp/wait-codes.js';
import { Recent } from '../recent.js';
import type { Meter } from '../telemetry.js';
import type { CctpContext } from './context.js';
import type { WaitGroup } from './job-index.js';

/** These come from the database, so every replica reports the same: aggregate them with max. */
export function publishCctpGauges(meter: Meter, { jobs, index, deployment, clock }: CctpContext): void {
  // Shared by the gauges of one scrape, and no longer.
  const waits = new Recent(clock, 0, () => index.waits(deployment, clock.now()));
  const backlog = new Recent(clock, 0, () => index.webhookBacklog());
  const secondsSince = (at: number | null) => (at === null ? 0 : Math.max(0, clock.now() - at) / 1000);
  const byReason = (valueOf: (group: WaitGroup) => number) => async () => {
    const groups = await waits.get(null);
    return Object.keys(WAIT_CODES).map((reason) => {
      const group = groups.find(({ code }) => code === reason);
      return { labels: { reason }, value: group ? valueOf(group) : 0 };
    });
  };

  meter.gauge('xrelay_jobs', 'Jobs, by status', ['status'], async () => {
    const counts = await jobs.countByStatus();
    return JOB_STATUSES.map((status) => ({ labels: { status }, value: counts[status] ?? 0 }));
  });
  meter.gauge(
    'xrelay_waiting_jobs',
    'Unfinished jobs, by what they wait for',
    ['reason'],
    byReason((group) => group.jobs),
  );
  meter.gauge(
    'xrelay_oldest_wait_seconds',
    'The longest wait, by reason',
    ['reason'],
    byReason((group) => secondsSince(group.oldestSince)),
  );
  meter.gauge('xrelay_webhook_backlog', 'Events not yet delivered', [], async () => [
    { value: (await backlog.get(null)).events },
  ]);
  meter.gauge('xrelay_webhook_oldest_seconds', 'The age of the oldest of them', [], async () => [
    { value: secondsSince((await backlog.get(null)).oldestAt) },
  ]);
}
