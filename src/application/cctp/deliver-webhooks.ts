import { referenceFor } from '../../domain/cctp/client.js';
import { iso } from '../listing.js';
import type { Runtime } from '../runtime.js';
import type { WebhookEndpoint } from '../webhook-endpoint.js';
import { EmptyOutbox } from '../webhooks/empty-outbox.js';
import { type Outbox, type Undelivered, webhookLoop } from './event-ports.js';
import type { CctpContext } from './ports.js';
import { publicJob } from './public-views.js';

/** Sends the events of CCTP jobs to the operator's webhook, or to one client's. */
export class DeliverWebhooks extends EmptyOutbox<Undelivered> {
  constructor(context: Runtime & Pick<CctpContext, 'polling' | 'metrics'>, outbox: Outbox, endpoint: WebhookEndpoint) {
    super(context, {
      loop: webhookLoop(outbox.client),
      intervalMs: context.polling.intervalMs,
      outbox,
      endpoint,
      describe: (delivery) => describe(delivery, outbox.client),
      count: (result) => context.metrics.webhook({ result }),
    });
  }
}

function describe({ event, job }: Undelivered, client: string | null) {
  const { type, sequence, at, summary, transfers } = event;
  const { txHash, sourceDomain } = job;
  const [data, reference] = [publicJob({ ...job, ...summary }), referenceFor(job.claims, client)];
  return {
    payload: { type, timestamp: iso(at), sequence, data, reference, transfers: transfers ?? [] },
    subject: txHash,
    fields: { client: client ?? undefined, txHash, sourceDomain },
    spanName: 'relay.webhook',
    span: { parent: job.traceparent, attributes: { 'xrelay.event': type, 'xrelay.client': client } },
  };
}
