import { Webhook } from 'standardwebhooks';
import { describe, expect, test } from 'vitest';
import { api, verifyWebhook, waitForRelay, Xrelay } from '../../sdk/src/index.js';
import { thrownBy } from './support.js';

const KEY = 'a-key-that-only-tests-know';
const BURN = { sourceDomain: 6, txHash: '0xab', reference: 'order 1' };

/** Makes a client with a key, whose requests get these statuses and bodies in turn. */
function scripted(...replies) {
  const requests = [];
  async function fetch(request) {
    requests.push(request);
    const [status, body] = replies.shift();
    return Response.json(body, { status });
  }
  const xrelay = new Xrelay('http://127.0.0.1', { apiKey: `${KEY}\n`, fetch, headers: { 'x-team': 'shop' } });
  const lines = () => requests.map(({ method, url }) => `${method} ${url.replace('http://127.0.0.1', '')}`);
  return { xrelay, requests, lines };
}

describe('a key', () => {
  test('goes with every request, beside the other headers', async () => {
    const { xrelay, requests } = scripted([200, {}], [200, {}]);
    await xrelay.job(BURN);
    await api.getHealth({ client: xrelay.client });
    const sent = requests.map(({ headers }) => [headers.get('authorization'), headers.get('x-team')]);
    expect(sent).toEqual(Array(2).fill([`Bearer ${KEY}`, 'shop']));
  });

  test.each(['', `${KEY}\nmore`, `${KEY}é`, null])('%j is refused, and not quoted', (apiKey) => {
    const error = thrownBy(() => new Xrelay('http://127.0.0.1', { apiKey }));
    expect(error).toEqual(new TypeError('Expected apiKey to be one key, in ASCII with no spaces'));
  });

  test('makes waitForRelay post once, even if the job exists', async () => {
    const state = (status) => [{ status }, { transfers: [{ status }] }].map((body) => [200, body]);
    const { xrelay, requests } = scripted([503, {}], [200, {}], ...state('polling'), ...state('confirmed'));
    await waitForRelay(xrelay, BURN, { intervalMs: 1 });
    expect(requests.map(({ method }) => method)).toEqual(['POST', 'POST', 'GET', 'GET', 'GET', 'GET']);
    expect(await requests[1].json()).toEqual(BURN);
  });

  test('allRelays keeps its filter from page to page', async () => {
    const { xrelay, lines } = scripted(
      [200, { items: [1, 2], nextCursor: '7' }],
      [200, { items: [3], nextCursor: null }],
    );
    const jobs = [];
    for await (const job of xrelay.allRelays({ reference: 'a&b', limit: 2 })) jobs.push(job);
    expect(jobs).toEqual([1, 2, 3]);
    expect(lines()).toEqual(['GET /relays?reference=a%26b&limit=2', 'GET /relays?reference=a%26b&limit=2&cursor=7']);
  });
});

describe('verifyWebhook', () => {
  const [SECRET, OTHER] = [1, 2].map((byte) => `whsec_${Buffer.alloc(32, byte).toString('base64')}`);
  const EVENT = { type: 'relay.finalized', data: { txHash: '0xab' }, reference: 'commande n° 1', transfers: [] };
  const BODY = JSON.stringify(EVENT);

  /** Signs with the specification's own library, as the service does. */
  function signed({ body = BODY, secrets = [SECRET], ageSeconds = 0 } = {}) {
    const at = new Date(Date.now() - 1000 * ageSeconds);
    return {
      'webhook-id': 'event-1',
      'Webhook-Timestamp': String(Math.floor(at.getTime() / 1000)),
      'webhook-signature': secrets.map((secret) => new Webhook(secret).sign('event-1', at, body)).join(' '),
    };
  }

  test('takes each form of body and headers, and a rotation on either side', () => {
    const bytes = new TextEncoder().encode(BODY);
    expect(verifyWebhook(BODY, signed({ secrets: [OTHER, SECRET] }), SECRET)).toEqual(EVENT);
    expect(verifyWebhook(bytes, new Headers(signed()), [OTHER, SECRET])).toEqual(EVENT);
    expect(verifyWebhook(bytes.buffer, signed(), `${OTHER}, ${SECRET}`)).toEqual(EVENT);
  });

  test("fills in what version 0.1.0's events lack", () => {
    const body = JSON.stringify({ type: 'relay.confirmed', data: EVENT.data });
    expect(verifyWebhook(body, signed({ body }), SECRET)).toMatchObject({ reference: null, transfers: [] });
  });

  test('refuses what the service did not just send', () => {
    for (const [code, body, headers] of [
      ['invalid_signature', `${BODY} `, signed()],
      ['invalid_signature', BODY, signed({ secrets: [OTHER] })],
      ['invalid_signature', BODY, { ...signed(), 'webhook-id': 'event-2' }],
      ['invalid_timestamp', BODY, signed({ ageSeconds: 400 })],
      ['invalid_timestamp', BODY, signed({ ageSeconds: -400 })],
      ['invalid_timestamp', BODY, { ...signed(), 'Webhook-Timestamp': 'now' }],
      ['missing_header', BODY, signed({ secrets: [] })],
      ['invalid_body', 'null', signed({ body: 'null' })],
      ['invalid_body', undefined, signed()],
    ]) {
      expect(thrownBy(() => verifyWebhook(body, headers, SECRET))).toMatchObject({ name: 'WebhookError', code });
    }
  });

  test("tells the caller's own mistakes from a bad request", () => {
    for (const secret of [undefined, '', 'whsec_', 'whsec_not base64', []]) {
      expect(() => verifyWebhook(BODY, signed(), secret)).toThrow(TypeError);
    }
    expect(() => verifyWebhook(EVENT, signed(), SECRET)).toThrow('raw body');
  });
});
