import { JOB_STATUSES } from '../../domain/cctp/job.js';
import { OUTCOMES } from '../../domain/cctp/outcome.js';
import { WAIT_CODES } from '../../domain/cctp/wait-codes.js';
import { Recent } from '../recent.js';
import type { Meter } from '../telemetry.js';
import type { CctpContext } from './context.js';
import type { WaitGroup } from './job-index.js';

/** From a fast block to Linea's attestations. */
const STAGE_BUCKETS = [0.1, 0.25, 0.5, 1, 2.5, 5, 15, 30, 60, 120, 300, 900, 1800, 3600, 21_600, 129_600];

export type CctpMetrics = ReturnType<typeof cctpMetrics>;

export function cctpMetrics(meter: Meter) {
  return {
    ended: meter.counter('xrelay_relays_total', 'Transfers that ended, by outcome', {
      outcome: [...OUTCOMES, 'unknown', 'failed', 'cancelled'],
    }),
    stage: meter.histogram(
      'xrelay_stage_duration_seconds',
      'From posted to attested, from attested to submitted, and from submitted to confirmed',
      { stage: ['attestation', 'submission', 'confirmation'] },
      STAGE_BUCKETS,
    ),
    iris: meter.counter('xrelay_iris_requests_total', 'Requests to Iris, by result', {
      result: ['ok', 'not_found', 'rate_limited', 'error'],
    }),
    webhook: meter.counter('xrelay_webhook_deliveries_total', 'Tries to deliver a webhook', {
      result: ['ok', 'error', 'given_up'],
    }),
  };
}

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
