export interface DeliveryFailure {
  /** `refused` is the receiver's verdict on this event. `unavailable` says nothing about the event. */
  kind: 'refused' | 'unavailable';
  /** This text is safe to log. */
  problem: string;
  retryAfterMs: number | null;
}

/** The operator's own server, or a client's, receives the events at this endpoint. */
export interface WebhookEndpoint {
  /** Returns null once the receiver has taken the event, and never throws. `id` stays the same across retries. */
  deliver(id: string, payload: object): Promise<DeliveryFailure | null>;
}
