import { Webhook } from 'standardwebhooks';
import { messageOf } from '../application/errors.js';
import type { DeliveryFailure, WebhookEndpoint } from '../application/webhook-endpoint.js';
import { HttpClient, retryAfterMs } from './http-client.js';
import { httpSpan, traceHeaders } from './telemetry/call-spans.js';

const TIMEOUT_MS = 10_000;
const GONE = 410;
/** These statuses come from a receiver that is overloaded or down, or from the proxy in front of it. */
const UNAVAILABLE = [408, 429, 502, 503, 504];

/** Signs and posts as the Standard Webhooks specification says. A redirect is a failure, and is never followed. */
export class StandardWebhook implements WebhookEndpoint {
  private readonly http = new HttpClient({ timeoutMs: TIMEOUT_MS, maxReplyBytes: 1024 * 1024 });
  private readonly url: URL;
  private readonly signers: Webhook[];

  constructor({ url, secrets }: { url: string; secrets: string[] }) {
    this.url = new URL(url);
    this.signers = secrets.map((secret) => new Webhook(secret));
  }

  async deliver(id: string, payload: object): Promise<DeliveryFailure | null> {
    const body = JSON.stringify(payload);
    const now = new Date();
    const headers = {
      'content-type': 'application/json',
      'webhook-id': id,
      'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
      'webhook-signature': this.signers.map((signer) => signer.sign(id, now, body)).join(' '),
    };
    try {
      const send = () =>
        this.http.send({ method: 'POST', url: this.url, headers: { ...headers, ...traceHeaders() }, body });
      const reply = await httpSpan('POST', 'webhook', send);
      if (reply.status >= 200 && reply.status < 300) return null;
      return {
        kind: UNAVAILABLE.includes(reply.status) ? 'unavailable' : 'refused',
        problem: `HTTP ${reply.status}`,
        // The operator named this endpoint, so "gone" slows delivery to the longest wait rather than losing events.
        retryAfterMs: reply.status === GONE ? Infinity : retryAfterMs(reply),
      };
    } catch (error) {
      return { kind: 'unavailable', problem: messageOf(error), retryAfterMs: null };
    }
  }
}
