import { NotFound } from '../errors.js';
import { iso } from '../listing.js';
import type { WebhookEndpoint } from '../webhook-endpoint.js';
import { EmptyOutbox } from '../webhooks/empty-outbox.js';
import { type FailedNotice, type NoticeStore, type UndeliveredNotice, WEBHOOK_LOOP } from './notice-ports.js';
import type { InteropContext } from './ports.js';

/** Delivers the lane's notices to its webhook, and lets an operator see and resend those that failed. */
export class InteropWebhooks {
  constructor(
    private readonly context: InteropContext,
    readonly notices: NoticeStore,
    private readonly endpoint: WebhookEndpoint | null,
  ) {}

  /** Makes the work of the delivery loop, or gives null if there is no webhook. */
  delivery(): EmptyOutbox<UndeliveredNotice> | null {
    const { context, notices: outbox, endpoint } = this;
    if (!endpoint) return null;
    return new EmptyOutbox(context, {
      loop: WEBHOOK_LOOP,
      intervalMs: context.policy.intervalMs,
      outbox,
      endpoint,
      describe,
      count: (result) => context.metrics.webhook({ result }),
    });
  }

  resend(id: string, from: string): Promise<FailedNotice> {
    const now = this.context.clock.now();
    return this.context.unitOfWork.run(async (tx) => {
      const failure = await tx.notices.resend(id, now);
      if (!failure) throw new NotFound('Failed delivery not found');
      const detail = `event ${id} of an interop message`;
      await tx.adminLog.record({ at: now, action: 'resend', target: failure.messageHash, detail, from });
      tx.wakeups.wake(WEBHOOK_LOOP);
      return failure;
    });
  }
}

function describe({ event: { type, at, sequence, data, messageHash, traceparent } }: UndeliveredNotice) {
  return {
    payload: { type, timestamp: iso(at), sequence, data },
    subject: messageHash,
    fields: { messageHash },
    spanName: 'interop.webhook',
    span: { parent: traceparent, attributes: { 'xrelay.event': type } },
  };
}
