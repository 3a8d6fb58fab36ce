import { sha256 } from 'ethers';
import { describe, expect, test } from 'vitest';
import { ACCOUNTS } from '../../../sandbox/addresses.js';
import { randomHash } from '../../../sandbox/messages.js';
import { scrape } from '../../support/admin.js';
import { sql } from '../../support/database.js';
import { openStream, startReceiver } from '../../support/push.js';
import { createRoutesRig, expectDelivered, startRoutesRig } from '../routes/support.js';

const KEYS = { shop: 'shop-key-0123456789', rotated: 'shop-key-9876543210', bank: 'bank-key-0123456789' };
/** This route has no lists, so only a client's post admits a burn. */
const PAYOUTS = { payouts: { kind: 'mint', chains: ['arbitrum'] } };
const clientsWith = (shop = {}, bank = {}) => ({
  shop: { keys: `${KEYS.shop}, ${KEYS.rotated}`, ...shop },
  bank: { keys: KEYS.bank, ...bank },
});

/** The API as the holder of a key sees it. */
function as(api, key) {
  const headers = { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) };
  const post = ({ sourceDomain, txHash }, reference?) =>
    api.request('/relay', { method: 'POST', headers, body: JSON.stringify({ sourceDomain, txHash, reference }) });
  const get = (path) => api.request(path, { headers });
  const list = async (query = '') => (await get(`/relays?${query}`)).body;
  return { headers, post, get, list, hashes: async (query?) => (await list(query)).items.map(({ txHash }) => txHash) };
}

const junk = () => ({ sourceDomain: 6, txHash: randomHash() });
const typesOf = (receiver, { txHash }) =>
  receiver.taken.filter(({ data }) => data.txHash === txHash).map(({ type }) => type.slice('relay.'.length));

describe('a client', () => {
  test("admits a burn that a stranger posted first, and is told of it up to finality, and of nobody else's", async () => {
    const [hook, banks, operators] = await Promise.all([startReceiver(), startReceiver(), startReceiver()]);
    const clients = clientsWith({ webhook: hook.config }, { webhook: banks.config });
    const { chains, api, admin } = await startRoutesRig(PAYOUTS, { clients, env: operators.env });
    const { arbitrum } = chains;
    const [stranger, shop, bank] = [undefined, KEYS.rotated, KEYS.bank].map((key) => as(api, key));
    const burn = arbitrum.fabricate('mint');
    expect(await stranger.post(burn, 'mine')).toMatchObject({ status: 201, body: { warning: expect.any(String) } });
    await api.waitsFor(burn, 'not_allowed');
    const stream = await openStream(api, burn);

    const reference = '=order "1" <b>é</b>';
    expect((await shop.post(burn, reference)).status).toBe(200);
    await expectDelivered(api, arbitrum, burn, 'minted');
    await expect.poll(() => typesOf(hook, burn).at(-1)).toBe('confirmed');
    await arbitrum.anvil.mine(70);
    await expect.poll(() => typesOf(hook, burn)).toEqual(['attested', 'submitted', 'confirmed', 'finalized']);
    const money = { sender: ACCOUNTS.user, recipient: ACCOUNTS.payee, amountReceived: '100000000', finalized: true };
    expect(hook.taken.at(-1)).toMatchObject({ reference, transfers: [money] });
    await expect.poll(() => operators.taken.at(-1)).toMatchObject({ type: 'relay.finalized', reference });
    await expect.poll(stream.named).toMatchObject([{ type: 'relay.held' }, { transfers: [money] }]);
    expect(stream.events().at(-1).status).toBe('confirmed');
    expect([banks.attempts, await bank.hashes()]).toEqual([[], []]);

    expect((await shop.post(burn, reference)).status).toBe(200);
    expect((await shop.post(burn, 'another')).status).toBe(409);
    await bank.post(burn);
    await expect.poll(() => banks.taken).toMatchObject([{ type: 'relay.finalized', reference: null }]);
    const seen = [await api.job(burn), await api.progress(burn), stream.named(), await bank.list(), banks.taken];
    expect(JSON.stringify(seen)).not.toContain('order');
    expect(await bank.hashes(`reference=${encodeURIComponent(reference)}`)).toEqual([]);
    expect((await admin.read(`jobs?q=${encodeURIComponent(reference)}`)).items).toMatchObject([
      { txHash: burn.txHash },
    ]);
    const samples = Object.entries(await scrape(api.url)).filter(([name]) => name.includes('client="shop"'));
    expect(samples).toContainEqual([expect.stringMatching(/^xrelay_volume_usdc_total.*route="payouts"/), 100]);
    expect(samples).toContainEqual([
      expect.stringMatching(/^xrelay_relay_cost_total/),
      expect.toSatisfy((cost) => cost > 0),
    ]);
  });

  test("waits for its own budget on every replica, while another goes on and strangers spend the chain's", async () => {
    const hook = await startReceiver();
    const routes = {
      payouts: { ...PAYOUTS.payouts, allow: { senders: [ACCOUNTS.outsider] } },
      other: { kind: 'mint', chains: ['polygon'] },
    };
    const options = {
      clients: clientsWith({ dailyBudget: { arbitrum: '0.00001' }, webhook: hook.config }, { routes: ['payouts'] }),
      keys: { arbitrum: { sending: { dailyBudget: '0.00001' } } },
    };
    const { chains, start } = await createRoutesRig(['arbitrum', 'polygon']);
    const { arbitrum, polygon } = chains;
    const [{ api }, second] = await Promise.all([start(routes, options), start(routes, options)]);
    const [shop, bank] = [as(api, KEYS.shop), as(second.api, KEYS.bank)];
    const [poor, fine] = [arbitrum.fabricate('mint'), arbitrum.fabricate('mint')];
    const [listed, offRoute] = [
      arbitrum.fabricate('mint', { messageSender: ACCOUNTS.outsider }),
      polygon.fabricate('mint'),
    ];
    await Promise.all([shop.post(poor), api.post(listed), bank.post(offRoute)]);
    await Promise.all([
      api.waitsFor(poor, 'budget'),
      api.waitsFor(listed, 'budget'),
      api.waitsFor(offRoute, 'not_allowed'),
    ]);
    // Anyone can read this, so it does not name the client.
    expect((await api.progress(poor)).waitingFor.detail).toBe(
      'no room in the daily budget of the client that posted it',
    );
    await bank.post(fine);
    await expectDelivered(api, arbitrum, fine, 'minted');
    expect(await arbitrum.sent()).toHaveLength(1);
    await expect.poll(() => typesOf(hook, poor).at(-1)).toBe('held');

    await bank.post(poor);
    await expectDelivered(api, arbitrum, poor, 'minted');
    expect([await arbitrum.sent(), await polygon.sent()]).toMatchObject([{ length: 2 }, []]);
  });

  test("is not told of a stranger's timeout, and is told if its routes do not admit the burn", async () => {
    const hook = await startReceiver();
    const routes = { ...PAYOUTS, other: { kind: 'mint', chains: ['polygon'] } };
    const options = {
      clients: clientsWith({ routes: ['payouts'], webhook: hook.config }),
      env: { ATTESTATION_TIMEOUT_MS: '1' },
    };
    const { world, chains, api } = await startRoutesRig(routes, { ...options, chains: ['arbitrum', 'polygon'] });
    const [early, offRoute] = [chains.arbitrum.fabricate('mint', { publish: false }), chains.polygon.fabricate('mint')];
    for (const burn of [early, offRoute]) await api.post(burn);
    await Promise.all([api.reaches(early, 'failed'), api.waitsFor(offRoute, 'not_allowed')]);
    world.iris.publish(6, early.txHash, [early.entry]);
    for (const burn of [early, offRoute]) await as(api, KEYS.shop).post(burn);
    await expect.poll(() => typesOf(hook, early).at(-1)).toBe('confirmed');
    expect(typesOf(hook, early)).not.toContain('failed');
    await expect.poll(() => typesOf(hook, offRoute)).toEqual(['held']);
  });

  test('pages through its own history by any filter, and keeps its place under a flood', async () => {
    const env = { MAX_OPEN_JOBS: '3' };
    const { chains, api } = await startRoutesRig(PAYOUTS, { clients: clientsWith(), env });
    const [shop, bank] = [as(api, KEYS.shop), as(api, KEYS.bank)];
    const paid = chains.arbitrum.fabricate('mint');
    const other = chains.arbitrum.fabricate('mint', { messageSender: ACCOUNTS.outsider, mintRecipient: ACCOUNTS.user });
    const [refused, unknown] = [chains.arbitrum.fabricate('mint', { destinationDomain: 7 }), junk()];
    for (const [burn, status] of [
      [paid, 'confirmed'],
      [other, 'confirmed'],
      [refused, 'failed'],
      [unknown, 'polling'],
    ]) {
      await shop.post(burn, status);
      await api.reaches(burn, status);
    }
    for (let posts = 0; posts < 10; posts++) await api.post(junk());
    await bank.post(paid, 'failed');
    // A stranger burns to the hash under which the client's jobs are filed, which must not add a job to its list.
    const forged = chains.arbitrum.fabricate('mint', {
      destinationDomain: 7,
      mintRecipient: sha256(Buffer.from('shop all')),
    });
    await api.post(forged);
    await api.reaches(forged, 'failed');

    const expectations = {
      '': [unknown, refused, other, paid],
      'reference=confirmed': [other, paid],
      'reference=failed': [refused],
      'status=failed': [refused],
      'status=polling': [unknown],
      [`sender=${ACCOUNTS.user}`]: [paid],
      [`recipient=${ACCOUNTS.user.toLowerCase()}&status=confirmed`]: [other],
      [`sender=${ACCOUNTS.user}&recipient=${ACCOUNTS.user}`]: [],
      [`sender=${ACCOUNTS.outsider}&reference=confirmed`]: [other],
      [`sender=${ACCOUNTS.user}&status=failed`]: [],
    };
    for (const [query, burns] of Object.entries(expectations)) {
      expect([query, await shop.hashes(query)]).toEqual([query, burns.map(({ txHash }) => txHash)]);
    }
    const first = await shop.list('limit=3');
    const rest = await shop.list(`limit=3&cursor=${first.nextCursor}`);
    expect(rest).toMatchObject({
      nextCursor: null,
      items: [{ ...(await api.job(paid)), reference: 'confirmed', transfers: [{ route: 'payouts' }] }],
    });
    for (const query of ['status=done', 'sender=0x12', 'client=bank', 'cursor=x']) {
      expect([query, (await shop.get(`/relays?${query}`)).status]).toEqual([query, 400]);
    }
    const misspelt = {
      method: 'POST',
      headers: shop.headers,
      body: JSON.stringify({ ...junk(), refrence: 'order-1' }),
    };
    expect((await api.request('/relay', misspelt)).body.warning).toContain('"refrence" was not kept');
    expect((await shop.post(junk(), '😀'.repeat(128))).status).toBe(201);
    for (const reference of ['x'.repeat(129), 'a\0b', 7, {}])
      expect((await shop.post(junk(), reference)).status).toBe(400);
  });
});

test('keys are checked, limited each by its own rate, and guessing is slowed without locking a client out', async () => {
  const env = { REQUIRE_API_KEY: 'true', API_RATE_LIMIT_PER_SECOND: '1000', LOG_LEVEL: 'debug' };
  const { api, service } = await startRoutesRig(PAYOUTS, { clients: clientsWith({}, { rateLimitPerSecond: 1 }), env });
  const [nobody, wrong, shop, bank] = [undefined, 'wrong', KEYS.shop, KEYS.bank].map((key) => as(api, key));
  const statuses = async (requests) => (await Promise.all(requests)).map(({ status }) => status);
  expect(
    await statuses([
      nobody.post(junk()),
      wrong.post(junk()),
      nobody.get('/relays'),
      wrong.get('/routes'),
      shop.get('/admin/overview'),
    ]),
  ).toEqual(Array(5).fill(401));
  expect(await statuses([nobody.get('/routes'), shop.post(junk())])).toEqual([200, 201]);
  const burst = (caller) => statuses(Array.from({ length: 10 }, () => caller.get('/relays')));
  expect(await burst(bank)).toContain(429);
  expect(await burst(shop)).toEqual(Array(10).fill(200));

  const guesses = await statuses(Array.from({ length: 60 }, (_, guess) => as(api, `guess-${guess}`).get('/relays')));
  expect(guesses.filter((status) => status === 401).length).toBeLessThanOrEqual(20);
  expect(guesses.filter((status) => status === 429).length).toBeGreaterThanOrEqual(40);
  expect(await burst(shop)).toEqual(Array(10).fill(200));
  for (const key of Object.values(KEYS)) expect(service.output()).not.toContain(key);
});

test('an operator lists the deliveries that failed, and sends one again', async () => {
  const hook = await startReceiver();
  hook.answer = () => 400;
  const { api, admin, databaseUrl } = await startRoutesRig(PAYOUTS, { clients: clientsWith({ webhook: hook.config }) });
  const burn = junk();
  await as(api, KEYS.shop).post(burn, 'order-1');
  const failures = async () => (await admin.read('webhooks/failures')).items;
  await expect.poll(failures).toMatchObject([{ client: 'shop', txHash: burn.txHash, type: 'relay.polling' }]);
  await sql(databaseUrl, `UPDATE cctp_client_event SET at = at - interval '8 days'`);
  await expect.poll(failures).toMatchObject([{ nextTryAt: null, problem: expect.stringContaining('400') }]);

  hook.answer = () => 204;
  const [{ id }] = await failures();
  expect((await admin.post(`webhooks/failures/${id}/resend`)).status).toBe(202);
  await expect.poll(() => hook.taken).toMatchObject([{ id: hook.attempts[0].id, reference: 'order-1' }]);
  await expect.poll(failures).toEqual([]);
  expect((await admin.post(`webhooks/failures/${id}/resend`)).status).toBe(404);
});
