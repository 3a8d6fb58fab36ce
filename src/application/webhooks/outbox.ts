import type { DeliveryFailure } from '../webhook-endpoint.js';

export interface Retry {
  at: number;
  after: DeliveryFailure['kind'];
}

/** An event that a webhook has yet to take. Its subject is what it is about: a CCTP job or an interop message. */
export interface OutboxItem {
  /** The webhook's receiver uses this id to drop duplicates. */
  id: string;
  event: { type: string; sequence: number; at: number };
  /** The retry is null until a delivery has failed. */
  retry: Retry | null;
}

/** The events that one webhook has yet to take. */
export interface WebhookOutbox<Item extends OutboxItem> {
  /**
   * Finds the `limit` longest-waiting events that are untried, or else due for a retry, outside the subjects in `except`.
   * Returns all the undelivered events of their subjects, in order, by subject id.
   */
  undelivered(which: 'untried' | { retryBy: number }, except: string[], limit: number): Promise<Map<string, Item[]>>;
  delivered(event: Item['event']): Promise<void>;
  /** Records why a delivery failed. With no retry it is given up, and stays listed for the operator. */
  failed(event: Item['event'], problem: string, retry: Retry | null): Promise<void>;
  /** Puts a subject's events off until at least the retry's time. */
  postpone(subjectId: string, sequences: number[], retry: Retry): Promise<void>;
}
