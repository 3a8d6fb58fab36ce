import { ConfirmTransfers } from '../../application/cctp/confirm-transfers.js';
import {
  CONFIRM_LOOP,
  EVENTS_LOOP,
  POLL_LOOP,
  SUBMIT_LOOP,
  WEBHOOK_LOOP,
  type CctpContext,
} from '../../application/cctp/context.js';
import { DeliverWebhooks } from '../../application/cctp/deliver-webhooks.js';
import { PollAttestations } from '../../application/cctp/poll-attestations.js';
import type { StreamEvents } from '../../application/cctp/stream-events.js';
import { SubmitTransfers } from '../../application/cctp/submit-transfers.js';
import { RATE_MEMORY_MS } from '../../domain/cctp/rate-window.js';
import type { CctpConfig } from '../../infrastructure/config/cctp-config.js';
import { StandardWebhook } from '../../infrastructure/standard-webhook.js';
import type { LoopSpec } from '../../interfaces/jobs/loop.js';

/** In the order in which a burn meets them. The sender's own loop comes between the submitter and the confirmer. */
export function relayLoops(context: CctpContext): LoopSpec[] {
  const { chainId, router } = context.deployment;
  return [
    {
      name: POLL_LOOP,
      title: 'Poller',
      intervalMs: context.polling.intervalMs,
      // The next holder does not know of our last requests, so it waits until they no longer count.
      lease: { name: POLL_LOOP, handoverMs: RATE_MEMORY_MS },
      work: new PollAttestations(context),
    },
    {
      name: SUBMIT_LOOP,
      title: 'Submitter',
      intervalMs: context.relaying.intervalMs,
      lease: { name: `${SUBMIT_LOOP}:${chainId}:${router}`, handoverMs: 0 },
      work: new SubmitTransfers(context),
    },
    {
      name: CONFIRM_LOOP,
      title: 'Confirmer',
      intervalMs: context.relaying.intervalMs,
      work: new ConfirmTransfers(context),
    },
  ];
}

/** What tells others of each change. */
export function pushLoops(context: CctpContext, streams: StreamEvents, webhook: CctpConfig['webhook']): LoopSpec[] {
  const { intervalMs } = context.polling;
  const events = { name: EVENTS_LOOP, title: 'Event streams', intervalMs, work: streams };
  if (!webhook) return [events];
  const work = new DeliverWebhooks(context, new StandardWebhook(webhook));
  return [
    events,
    { name: WEBHOOK_LOOP, title: 'Webhooks', intervalMs, lease: { name: WEBHOOK_LOOP, handoverMs: 0 }, work },
  ];
}
