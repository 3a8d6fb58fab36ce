import { DeliverWebhooks } from '../../application/cctp/deliver-webhooks.js';
import { EVENTS_LOOP, type Outbox, webhookLoop } from '../../application/cctp/event-ports.js';
import { FollowLastMile, LAST_MILE_REST_MS } from '../../application/cctp/follow-last-mile.js';
import { PollAttestations } from '../../application/cctp/poll-attestations.js';
import {
  type CctpContext,
  CONFIRM_LOOP,
  LAST_MILE_LOOP,
  loopOf,
  POLL_LOOP,
  SEARCH_LOOP,
  type ServedContract,
  SUBMIT_LOOP,
} from '../../application/cctp/ports.js';
import { transferReports } from '../../application/cctp/save-changes.js';
import { SearchSettlements } from '../../application/cctp/search-settlements.js';
import type { StreamEvents } from '../../application/cctp/stream-events.js';
import { SubmitTransfers } from '../../application/cctp/submit-transfers.js';
import type { WebhookEndpoint } from '../../application/webhook-endpoint.js';
import { RATE_MEMORY_MS } from '../../domain/cctp/poll-schedule.js';
import { type RouteRule, ruleOf } from '../../domain/cctp/route.js';
import { DEFAULT_ROUTE } from '../../domain/cctp/transfer.js';
import type { LoopSpec } from './loop.js';
import { LoopSource } from './loops.js';

/** A submitter leaves this on its lease, so that the one poller can route for every replica. */
export interface SubmitNote {
  routes?: RouteRule[];
}

export interface WebhookFeed {
  outbox: Outbox;
  endpoint: WebhookEndpoint;
}

/** These are the CCTP lane's loops, in the order in which a burn meets them. */
export class CctpLoops extends LoopSource {
  constructor(
    private readonly context: CctpContext,
    private readonly events: StreamEvents,
    private readonly webhooks: WebhookFeed[],
  ) {
    super();
  }

  loops(): LoopSpec[] {
    const { context, events, webhooks } = this;

    const polling = { intervalMs: context.polling.intervalMs };
    const relaying = { intervalMs: context.relaying.intervalMs };
    const ofContract = (served: ServedContract): LoopSpec[] => {
      const [first] = served.routes;
      const loop = (label: string, title: string, note: SubmitNote = {}) => ({
        ...{ name: loopOf(label, first), label, ...relaying, lease: { name: loopOf(label, first), note } },
        title: first.name === DEFAULT_ROUTE ? title : `${title} of ${first.name} on ${first.chain}`,
      });
      const ports = { ...context, ...served };
      return [
        { ...loop(SUBMIT_LOOP, 'Submitter', { routes: served.routes.map(ruleOf) }), work: new SubmitTransfers(ports) },
        { ...loop(SEARCH_LOOP, 'Settlement search'), work: new SearchSettlements(ports) },
      ];
    };
    // The poller's next replica cannot see our last requests to Iris, so it waits until Iris no longer counts them.
    const pollLease = { name: POLL_LOOP, handoverMs: RATE_MEMORY_MS };
    const ofWebhook = ({ outbox, endpoint }: WebhookFeed): LoopSpec => {
      const name = webhookLoop(outbox.client);
      const title = outbox.client === null ? 'Webhooks' : `Webhooks of ${outbox.client}`;
      return {
        name,
        label: webhookLoop(null),
        title,
        ...polling,
        lease: { name },
        work: new DeliverWebhooks(context, outbox, endpoint),
      };
    };
    const lastMile = {
      name: LAST_MILE_LOOP,
      title: 'xReserve poller',
      ...polling,
      lease: { name: LAST_MILE_LOOP, handoverMs: LAST_MILE_REST_MS },
    };
    return [
      { name: POLL_LOOP, title: 'Poller', ...polling, lease: pollLease, work: new PollAttestations(context) },
      ...context.served.flatMap(ofContract),
      { name: CONFIRM_LOOP, title: 'Confirmer', ...relaying, work: transferReports(context) },
      { name: EVENTS_LOOP, title: 'Event streams', ...polling, work: events },
      ...(context.xReserveApi ? [{ ...lastMile, work: new FollowLastMile(context, context.xReserveApi) }] : []),
      ...webhooks.map(ofWebhook),
    ];
  }
}
