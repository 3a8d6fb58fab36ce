import type { JobEvent } from '../../domain/cctp/job-events.js';
import type { BurnTx, Job } from '../../domain/cctp/job.js';
import type { Page } from '../listing.js';
import type { OutboxItem, WebhookOutbox } from '../webhooks/outbox.js';
import type { PublicTransfer } from './public-views.js';

/** An event with the job's transfers as they were then. They are null where nobody would have been sent them. */
export interface StoredEvent extends JobEvent {
  transfers: PublicTransfer[] | null;
}

export interface EventStore {
  /** Adds events to their jobs' histories, and to the outboxes of the operator and of the clients that are named. */
  append(events: (StoredEvent & { clients: string[] })[]): Promise<void>;
  /** Puts an event in one client's outbox only, unless that already holds one with its number. */
  offer(client: string, event: StoredEvent): Promise<void>;
  /** Lists each job's events after its sequence number, in order. */
  after(cursors: Map<string, number>): Promise<StoredEvent[]>;
}

export interface Undelivered extends OutboxItem {
  event: StoredEvent;
  job: Pick<Job, 'sourceDomain' | 'txHash' | 'createdAt' | 'claims' | 'traceparent'>;
}

export interface Outbox extends WebhookOutbox<Undelivered> {
  /** The client whose outbox this is, or null for the operator's. */
  client: string | null;
}

export interface FailedDelivery extends BurnTx, Pick<JobEvent, 'sequence' | 'type' | 'at'> {
  id: string;
  client: string | null;
  problem: string;
  /** The next try's time is null once the delivery has been given up. */
  nextTryAt: number | null;
}

/** The deliveries whose last try failed, over all outboxes. */
export interface FailedDeliveries {
  /** Lists them, newest first. */
  list(page: { cursor?: string; limit: number }): Promise<Page<FailedDelivery>>;
  /** Makes one due now, with the events of its job that wait beside it. Gives null if there is none with this id. */
  resend(id: string, now: number): Promise<FailedDelivery | null>;
}

export const EVENTS_LOOP = 'cctp:events';
const WEBHOOK_LOOP = 'cctp:webhooks';
/** Each webhook has a loop of its own, so that one which hangs delays no other. */
export const webhookLoop = (client: string | null): string =>
  client === null ? WEBHOOK_LOOP : `${WEBHOOK_LOOP}:${client}`;
