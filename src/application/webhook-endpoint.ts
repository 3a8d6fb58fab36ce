export interface DeliveryFailure {
  /** Safe to log. */
  problem: string;
  retryAfterMs: number | null;
}

/** The operator's receiver. */
export interface WebhookEndpoint {
  /** Null once it has taken the event. `id` stays the same across retries. Never throws. */
  deliver(id: string, payload: object): Promise<DeliveryFailure | null>;
}
