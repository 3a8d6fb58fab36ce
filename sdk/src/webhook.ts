import { equalBytes } from '@noble/curves/utils.js';
import { hmac } from '@noble/hashes/hmac.js';
import { sha256 } from '@noble/hashes/sha2.js';
import { concatBytes, isBytes, utf8ToBytes } from '@noble/hashes/utils.js';
import { base64 } from '@scure/base';
import type { WebhookEvent } from './generated/index.js';

/** A request's headers, as `fetch` or Node gives them. */
export type WebhookHeaders = Pick<Headers, 'get'> | Record<string, string | string[] | undefined>;

export type WebhookErrorCode = 'missing_header' | 'invalid_timestamp' | 'invalid_signature' | 'invalid_body';

/** The request is not an event that the service has just sent. Answer it with 400, and act on none of it. */
export class WebhookError extends Error {
  override readonly name = 'WebhookError';

  constructor(
    readonly code: WebhookErrorCode,
    message: string,
  ) {
    super(message);
  }
}

/** Each try of a delivery is signed anew, so this has to allow only for clocks that differ. */
const TOLERANCE_SECONDS = 300;
/** The service refuses to start with a shorter secret. */
const MIN_SECRET_BYTES = 16;

/**
 * Checks a delivery as the Standard Webhooks specification says, and returns its event. The body must be the bytes
 * that were received. Several secrets may be given, in a list or separated by commas, and any one of them will do.
 * It throws WebhookError for a bad request, and TypeError for a bad secret or a body that has already been parsed.
 */
export function verifyWebhook(
  body: string | Uint8Array | ArrayBuffer,
  headers: WebhookHeaders,
  secret: string | readonly string[],
): WebhookEvent {
  const keys = [secret].flat().flatMap(readKeys);
  if (keys.length === 0) throw new TypeError('Expected at least one webhook secret');
  const bytes = readBody(body);
  const id = readHeader(headers, 'webhook-id');
  const timestamp = readHeader(headers, 'webhook-timestamp');
  const offered = readHeader(headers, 'webhook-signature').split(' ').map(utf8ToBytes);

  if (!/^\d+$/.test(timestamp) || Math.abs(Date.now() / 1000 - Number(timestamp)) > TOLERANCE_SECONDS) {
    throw new WebhookError('invalid_timestamp', "The webhook's timestamp is not within five minutes of this clock");
  }
  const signed = concatBytes(utf8ToBytes(`${id}.${timestamp}.`), bytes);
  const expected = keys.map((key) => utf8ToBytes(`v1,${base64.encode(hmac(sha256, key, signed))}`));
  if (!expected.some((ours) => offered.some((theirs) => equalBytes(ours, theirs)))) {
    throw new WebhookError('invalid_signature', "The webhook's signature does not match its body and the secret");
  }
  return readEvent(bytes);
}

/** The secret often comes from a variable that may be unset. The error never quotes it. */
function readKeys(secrets: unknown): Uint8Array[] {
  const refusal = `Expected a webhook secret: whsec_ and the base64 of ${MIN_SECRET_BYTES} or more bytes`;
  if (typeof secrets !== 'string') throw new TypeError(refusal);
  return secrets.split(',').map((secret) => {
    const key = attempt(() => base64.decode(secret.trim().replace(/^whsec_/, '')));
    if (!key || key.length < MIN_SECRET_BYTES) throw new TypeError(refusal);
    return key;
  });
}

function readBody(body: unknown): Uint8Array {
  if (typeof body === 'string') return utf8ToBytes(body);
  if (body instanceof ArrayBuffer) return new Uint8Array(body);
  if (isBytes(body)) return body;
  // Frameworks give no body at all for a request that has none, which is the sender's fault and not the caller's.
  if (body === undefined) throw new WebhookError('invalid_body', 'The webhook has no body');
  throw new TypeError("Expected the webhook's raw body, as text or bytes: a signature does not survive JSON parsing");
}

const isFetchHeaders = (headers: WebhookHeaders): headers is Pick<Headers, 'get'> => typeof headers.get === 'function';

function readHeader(headers: WebhookHeaders, name: string): string {
  const value = isFetchHeaders(headers)
    ? headers.get(name)
    : Object.entries(headers).find(([key]) => key.toLowerCase() === name)?.[1];
  const text = Array.isArray(value) ? value.join(' ') : value;
  if (!text) throw new WebhookError('missing_header', `The webhook has no ${name} header`);
  return text;
}

/** A type that this SDK does not know is let through, since a newer service may add one. */
function readEvent(bytes: Uint8Array): WebhookEvent {
  const event = Object(attempt<unknown>(() => JSON.parse(new TextDecoder().decode(bytes)))) as Partial<WebhookEvent>;
  if (typeof event.type !== 'string' || typeof event.data?.txHash !== 'string') {
    throw new WebhookError('invalid_body', "The webhook is signed, but is not one of xrelay's events");
  }
  // Version 0.1.0 of the service sends neither of these two fields.
  return { reference: null, transfers: [], ...event } as WebhookEvent;
}

function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
