import { nextDeliveryAt } from '../../domain/webhook-schedule.js';
import type { LogFields, NextPass, Runtime } from '../runtime.js';
import { inSpan, type SpanOptions } from '../telemetry.js';
import type { WebhookEndpoint } from '../webhook-endpoint.js';
import type { OutboxItem, Retry, WebhookOutbox } from './outbox.js';

export const DELIVERY_RESULTS = ['ok', 'error', 'given_up'] as const;

const BATCH = 64;
/** These limits bound the subjects with a webhook request open. Retries have their own, so they block no new event. */
const PLACES = { untried: 1000, retries: 100 };

type Queue = keyof typeof PLACES;

/** A lane describes each of its webhooks with a feed. */
export interface Feed<Item extends OutboxItem> {
  /** The name of the loop that empties the outbox. */
  loop: string;
  /** The least time before a retry. */
  intervalMs: number;
  outbox: WebhookOutbox<Item>;
  endpoint: WebhookEndpoint;
  /** Gives the body to post, and what logs and traces say about it. */
  describe(item: Item): { payload: object; subject: string; fields: LogFields; spanName: string; span: SpanOptions };
  count: (result: (typeof DELIVERY_RESULTS)[number]) => void;
}

/**
 * Empties one outbox, at least once for each event. It is a loop of its own, so a slow endpoint delays no relay.
 *
 * A pass starts deliveries and does not wait for them, so a request that hangs holds up only its own subject. A subject's
 * events go one at a time and in order. When one fails:
 * - if the receiver was unavailable, the subject's later events wait for its retry;
 * - if the receiver refused it, they go on, or an event that a receiver never takes would hide the rest for a week.
 */
export class EmptyOutbox<Item extends OutboxItem> {
  /** The webhook deliveries under way, by subject id. */
  private readonly open = new Map<string, { queue: Queue; ended: Promise<void> }>();
  private lastProblem: string | null = null;
  /** The error that a webhook delivery threw since the last pass. The next pass rethrows it, so the loop backs off. */
  private thrown: { error: unknown } | null = null;

  constructor(
    private readonly context: Runtime,
    private readonly feed: Feed<Item>,
  ) {}

  async run(): Promise<NextPass> {
    this.rethrow();
    const started = await this.start('untried');
    // While the webhook endpoint accepts nothing, one batch of retries in each pass is enough.
    await this.start('retries');
    return started > 0 ? 0 : null;
  }

  async drain(): Promise<void> {
    await Promise.all([...this.open.values()].map(({ ended }) => ended));
    this.rethrow();
  }

  /** Starts webhook deliveries from one queue, and returns the number of subjects for which it started them. */
  private async start(queue: Queue): Promise<number> {
    const { clock } = this.context;
    const free = PLACES[queue] - [...this.open.values()].filter((subject) => subject.queue === queue).length;
    if (free === 0) return 0;
    const which = queue === 'untried' ? queue : { retryBy: clock.now() };
    const due = await this.feed.outbox.undelivered(which, [...this.open.keys()], Math.min(free, BATCH));
    for (const [subjectId, deliveries] of due)
      this.open.set(subjectId, { queue, ended: this.serve(subjectId, deliveries) });
    return due.size;
  }

  private async serve(subjectId: string, deliveries: Item[]): Promise<void> {
    const isDone = await this.deliverInOrder(subjectId, deliveries).catch((error: unknown) => {
      this.thrown = { error };
      return false;
    });
    this.open.delete(subjectId);
    // The subject may have gained events meanwhile, and a backlog may be waiting for its place.
    if (isDone) this.context.wakeups.wake(this.feed.loop);
  }

  /** Delivers one subject's events in order, and returns whether all have left the outbox. */
  private async deliverInOrder(subjectId: string, deliveries: Item[]): Promise<boolean> {
    const { clock } = this.context;
    const sequences = deliveries.map(({ event }) => event.sequence);
    let isDone = true;
    for (const [index, delivery] of deliveries.entries()) {
      const isDue = !delivery.retry || delivery.retry.at <= clock.now();
      const retry = isDue ? await this.deliver(delivery) : delivery.retry;
      if (retry?.after === 'unavailable') {
        await this.feed.outbox.postpone(subjectId, sequences.slice(index), retry);
        return false;
      }

      if (retry) isDone = false;
    }
    return isDone;
  }

  /** Sends one event and stores the result. It returns null if the endpoint took the event or we have given it up. */
  private async deliver(delivery: Item): Promise<Retry | null> {
    const { clock, log } = this.context;
    const { outbox, endpoint, intervalMs, count } = this.feed;
    const { id, event } = delivery;
    const { payload, subject, fields, spanName, span } = this.feed.describe(delivery);
    const failure = await inSpan(this.context, spanName, span, () => endpoint.deliver(id, payload));

    if (failure && failure.problem !== this.lastProblem)
      log.warn({ ...fields, reason: failure.problem }, `Webhook delivery failed: ${failure.problem}`);
    this.lastProblem = failure?.problem ?? null;
    const next =
      failure &&
      nextDeliveryAt({ ...failure, createdAt: event.at, now: clock.now(), jitter: Math.random() }, intervalMs);
    if (failure && next === null) log.error(fields, `Gave up on webhook ${id}: ${event.type} for ${subject}`);
    count(!failure ? 'ok' : next === null ? 'given_up' : 'error');
    const retry = failure && next !== null ? { at: next, after: failure.kind } : null;
    await (failure ? outbox.failed(event, failure.problem, retry) : outbox.delivered(event));
    return retry;
  }

  private rethrow(): void {
    const { thrown } = this;
    this.thrown = null;
    if (thrown) throw thrown.error;
  }
}
