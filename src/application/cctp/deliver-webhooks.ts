import { nextDeliveryAt } from '../../domain/webhook-schedule.js';
import { allEnded } from '../all-ended.js';
import { iso } from '../iso.js';
import type { NextPass } from '../runtime.js';
import type { WebhookEndpoint } from '../webhook-endpoint.js';
import type { CctpContext } from './context.js';
import { publicJob } from './public-job.js';
import type { Undelivered } from './stores.js';

const BATCH = 64;

/** Empties the outbox, at least once for each event. It is a loop of its own, so a slow endpoint delays no relay. */
export class DeliverWebhooks {
  private lastProblem: string | null = null;

  constructor(
    private readonly context: Pick<CctpContext, 'events' | 'clock' | 'log' | 'polling' | 'metrics'>,
    private readonly endpoint: WebhookEndpoint,
  ) {}

  async run(): Promise<NextPass> {
    const { events, clock } = this.context;
    const due = await events.undelivered(clock.now(), BATCH);
    const jobIds = [...new Set(due.map(({ event }) => event.jobId))];
    const delivered = await allEnded(
      jobIds.map((id) => this.deliverInOrder(due.filter(({ event }) => event.jobId === id))),
    );
    // While the endpoint takes nothing, one batch an interval is enough.
    return due.length === BATCH && delivered.includes(true) ? 0 : null;
  }

  /** One job's events. Returns whether the endpoint took any. */
  private async deliverInOrder(deliveries: Undelivered[]): Promise<boolean> {
    let any = false;
    for (const delivery of deliveries.sort((a, b) => a.event.sequence - b.event.sequence)) {
      if (!(await this.deliver(delivery))) break;
      any = true;
    }
    return any;
  }

  private async deliver({ id, event, job }: Undelivered): Promise<boolean> {
    const { events, clock, log, polling } = this.context;
    const { type, sequence, at, summary } = event;
    const failure = await this.endpoint.deliver(id, {
      type,
      timestamp: iso(at),
      sequence,
      data: publicJob({ ...job, ...summary }),
    });

    if (failure && failure.problem !== this.lastProblem) log.warn(`Webhook delivery failed: ${failure.problem}`);
    this.lastProblem = failure?.problem ?? null;
    const next =
      failure &&
      nextDeliveryAt({ ...failure, createdAt: at, now: clock.now(), jitter: Math.random() }, polling.intervalMs);
    if (failure && next === null) log.error(`Gave up on webhook ${id}: ${type} for ${job.txHash}`);
    this.context.metrics.webhook({ result: !failure ? 'ok' : next === null ? 'given_up' : 'error' });
    await events.scheduleDelivery(event, next);
    return !failure;
  }
}
