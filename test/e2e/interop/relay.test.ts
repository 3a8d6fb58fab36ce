import { id, ZeroAddress, ZeroHash } from 'ethers';
import { describe, expect, test } from 'vitest';
import * as sdk from '../../../sdk/src/generated/index.js';
import { ADMIN_TOKEN } from '../../support/admin.js';
import { startCollector } from '../../support/collector.js';
import { calls, MESSENGER, OUTSIDER, OWNER, TARGET, USER } from '../../support/interop-contracts.js';
import { forSuite } from '../../support/lifetime.js';
import { RELAYERS, startPair, startRelayer } from './support.js';

const DAY = 86_400;
const ALREADY_RELAYED = id('MessageAlreadyRelayed()').slice(0, 10);

let a, b, relayer, collector;
forSuite(async () => {
  [[a, b], collector] = await Promise.all([startPair(), startCollector()]);
  const sponsored = [
    { chain: 'chain-901', target: TARGET },
    { chain: '902', target: TARGET },
  ];
  relayer = await startRelayer([a, b], { sponsored, maxRetries: 2, maxGas: 1_000_000 }, collector.env);
});

async function act(operation, { hash }) {
  const headers = { authorization: `Bearer ${ADMIN_TOKEN}` };
  const { data, error, response } = await operation({ baseUrl: relayer.baseUrl, headers, path: { hash } });
  return { status: response.status, body: data ?? error };
}
const setMended = (value) => b.anvil.transact(b.target.call('setMended', value));

describe('a sponsored message', () => {
  test('is relayed once, straight to the messenger, in one trace', async () => {
    const sent = await a.send(902, calls.ping(7));
    const seen = await relayer.reaches(sent, { status: 'relayed', relay: { costWei: expect.any(String) } });

    const [relay, ...others] = b.offersOf(sent);
    const { gasUsed, effectiveGasPrice } = await b.anvil.receipt(relay.hash);
    expect(relay.to).toBe(MESSENGER);
    expect(others.filter(({ hash }) => hash !== relay.hash)).toEqual([]);
    expect((await b.target.events('Pinged')).map(({ args }) => args.tag)).toContain(7n);
    expect(seen).toMatchObject({
      ...{ source: 901, destination: '902', sender: USER, target: TARGET, data: sent.data, sourceTxHash: sent.txHash },
      ...{ rootMessageHash: sent.hash, depth: 0, refund: null, emissions: [{ txOrigin: USER }] },
      relay: { by: 'us', txHash: relay.hash, costWei: String(BigInt(gasUsed) * BigInt(effectiveGasPrice)) },
    });
    await relayer.reaches(sent, { attempts: [{ result: 'succeeded', txHash: relay.hash, relayer: relay.from }] });

    const second = await a.send(902);
    const spansOf = ({ hash }) => collector.spans().filter((span) => JSON.stringify(span.attributes).includes(hash));
    for (const each of [sent, second]) {
      await expect
        .poll(() => spansOf(each).map(({ name }) => name))
        .toEqual(expect.arrayContaining(['interop.sent', 'interop.submit', 'interop.relayed']));
      expect(new Set(spansOf(each).map(({ traceId }) => traceId)).size).toBe(1);
    }
    expect(spansOf(sent)[0].traceId).not.toBe(spansOf(second)[0].traceId);
  });

  test('that someone else relays first is theirs, and costs nothing', async () => {
    const spent = await b.spent();
    await relayer.admin.post('pause');
    const sent = await a.send(902);
    await relayer.isQueued(sent);
    const { transactionHash } = await b.relay(sent);
    await relayer.admin.post('resume');

    await relayer.reaches(sent, {
      status: 'relayed',
      relay: { by: 'other', relayer: OUTSIDER, txHash: transactionHash },
      refund: null,
      attempts: [{ result: expect.stringMatching(/dropped|reverted/) }],
    });
    expect(await b.spent()).toBe(spent);
    expect(await relayer.metric('xrelay_interop_relays_total{result="relayed_by_other"}')).toBe(1);
  });

  test('is not held up by a hundred failing ones before it', async () => {
    const spent = await b.spent();
    b.proxy.clearRecords();
    const failing = Array.from({ length: 100 }, () => [902, calls.fail('0xbad0bad0')]);
    const good = (await a.sendMany([...failing, [902, calls.ping()]])).at(-1);
    await expect.poll(() => b.isRelayed(good)).toBe(true);

    // Waiting for those before it to use up their retries would take three looks at each.
    const simulations = b.proxy.calls.filter(({ method }) => method === 'eth_estimateGas');
    const before = simulations.findIndex(({ params }) => params[0].data.includes(good.payload.slice(2)));
    expect(before).toBeGreaterThan(0);
    expect(before).toBeLessThan(3 * failing.length);
    const failed = () => relayer.list({ txHash: good.txHash, status: 'failed', limit: 200 });
    await expect.poll(async () => (await failed()).items.length, { interval: 300 }).toBe(100);
    expect(await b.spent()).toBe(spent + 1);
  });

  test('waits for those before it in its root, while other roots go ahead', async () => {
    const nested = [1, 2, 3].map((tag) => [901, calls.ping(100 + tag)]);
    const root = await a.send(902, calls.send(...nested));
    const isFirst = ({ params }) => params[0].includes(calls.ping(101).slice(2));
    const held = a.proxy.inject({ method: 'eth_sendRawTransaction', when: isFirst, answer: 'swallow' });
    await held.hit;
    const { relay } = await relayer.reaches(root, { relay: { txHash: expect.any(String) } });
    const children = await b.messagesIn(await b.anvil.receipt(relay.txHash));
    await relayer.reaches(children[2], { waitingFor: { code: 'order' }, rootMessageHash: root.hash, depth: 1 });

    const other = await b.send(901, calls.ping(100));
    await expect.poll(() => a.isRelayed(other)).toBe(true);
    held.clear();
    const pings = async () => (await a.target.events('Pinged')).map(({ args }) => Number(args.tag));
    await expect.poll(pings).toEqual([100, 101, 102, 103]);
  });
});

describe('a target that reverts', () => {
  test.each([
    ['a resend', '0xdeadbeef', expect.stringContaining('deadbeef'), (sent) => a.resend(sent)],
    ['an operator', ALREADY_RELAYED, 'MessageAlreadyRelayed', (sent) => act(sdk.retryInteropMessage, sent)],
  ])('fails after its retries, until %s starts it again (%s)', async (_, bytes, error, startAgain) => {
    await setMended(false);
    const spent = await b.spent();
    const sent = await a.send(902, calls.fail(bytes));
    const tries = (count) => Array(count).fill({ result: 'reverted', txHash: null, error });
    const { attempts } = await relayer.reaches(sent, { status: 'failed', error, relay: null });
    expect(attempts).toMatchObject(tries(3));

    await startAgain(sent);
    await relayer.reaches(sent, { status: 'failed', attempts: tries(6) });
    expect(await b.spent()).toBe(spent);

    await setMended(true);
    await startAgain(sent);
    await relayer.reaches(sent, { status: 'relayed', error: null, relay: { by: 'us' } });
    expect(await b.timesRelayed(sent)).toBe(1);
    await setMended(false);
  });
});

describe('nothing is spent on a message', () => {
  test('to a chain outside the set, over the gas cap, or to a target that is not on the list', async () => {
    const spent = await b.spent();
    const outside = [await a.send(903), await a.send(2n ** 256n - 1n)];
    const [greedy, unlisted] = [await a.send(902, calls.burn(1_200_000)), await a.send(902, '0x', OWNER)];

    for (const sent of outside) {
      const error = 'the destination is outside the dependency set';
      await relayer.reaches(sent, { status: 'skipped', error, destination: String(sent.destination), attempts: [] });
    }
    await relayer.reaches(greedy, { status: 'skipped', error: expect.stringMatching(/gas, and the cap is 1000000$/) });
    await relayer.reaches(unlisted, { status: 'pending', waitingFor: { code: 'sponsorship' }, attempts: [] });
    expect(await b.spent()).toBe(spent);
    expect((await act(sdk.retryInteropMessage, outside[0])).status).toBe(409);
  });

  test('that is over seven days old, until it is sent again', async () => {
    const age = async ({ anvil }) => anvil.rpc('evm_increaseTime', 7 * DAY + 60).then(() => anvil.mine());
    await age(b);
    const sent = await a.send(902);
    await relayer.reaches(sent, { status: 'expired', attempts: [], allowedActions: [] });
    expect(b.offersOf(sent)).toEqual([]);

    await age(a);
    await a.resend(sent);
    await relayer.reaches(sent, { status: 'relayed', emissions: [{}, {}] });
    expect(await b.timesRelayed(sent)).toBe(1);
  });
});

describe('an operator', () => {
  test('cancels an open message and starts it again, and is refused what its state does not allow', async () => {
    const conflict = (error) => ({ status: 409, body: { error } });
    await relayer.admin.post('pause');
    const sent = await a.send(902);
    await relayer.isQueued(sent);
    expect(await act(sdk.retryInteropMessage, sent)).toEqual(conflict('Cannot retry: the message is pending'));
    const cancelled = { status: 'failed', error: 'cancelled', allowedActions: ['retry'] };
    expect(await act(sdk.cancelInteropMessage, sent)).toMatchObject({ status: 200, body: cancelled });
    await relayer.admin.post('resume');
    await relayer.reaches(sent, { ...cancelled, attempts: [{ result: 'dropped' }] });
    expect(b.offersOf(sent)).toEqual([]);

    expect((await act(sdk.retryInteropMessage, sent)).status).toBe(200);
    const { relay } = await relayer.reaches(sent, { relay: { relayer: expect.any(String) } });
    expect(RELAYERS.map(({ address }) => address)).toContain(relay.relayer);
    expect(await act(sdk.cancelInteropMessage, sent)).toEqual(conflict('Cannot cancel: the message is relayed'));
    expect(await act(sdk.retryInteropRefund, sent)).toEqual(conflict('Cannot retry the refund: there is none'));
    expect((await act(sdk.cancelInteropMessage, { hash: ZeroHash })).status).toBe(404);
    expect((await relayer.api.request(`/admin/interop/messages/${sent.hash}/retry`, { method: 'POST' })).status).toBe(
      401,
    );
  });
});

describe('the routes', () => {
  test('under /admin all refuse a query parameter that they do not know, as their document says', async () => {
    const { paths } = (await relayer.api.request('/openapi.json')).body;
    const routes = Object.keys(paths).filter((route) => route.startsWith('/admin/'));
    expect(routes).toEqual(expect.arrayContaining(['/admin/interop/overview', '/admin/chains/{chainId}/rewind']));
    for (const route of routes) {
      const path = route.replace('{hash}', ZeroHash).replace('{chainId}', '901').replace('{address}', ZeroAddress);
      for (const [method, { responses }] of Object.entries(paths[route])) {
        const { status, body } = await relayer.api.request(`${path}?dryRun=true`, {
          method: method.toUpperCase(),
          headers: { authorization: `Bearer ${ADMIN_TOKEN}`, 'content-type': 'application/json' },
          body: method === 'get' ? undefined : '{"maxFeePerGasGwei": null}',
        });
        expect([route, status, body.error]).toEqual([route, 400, expect.stringMatching(/^Unknown query .*"dryRun"/)]);
        expect(responses).toHaveProperty('400');
      }
    }
  });

  test('filter and page', async () => {
    const [relayed, ...skipped] = await b.sendMany([901, 777, 777, 777].map((to) => [to, calls.ping()]));
    const unpaid = await b.send(901, '0x', OUTSIDER);
    await relayer.reaches(relayed, 'relayed');
    await relayer.reaches(unpaid, { waitingFor: { code: 'sponsorship' } });
    const newestFirst = skipped.map(({ hash }) => hash).reverse();
    const { txHash } = relayed;

    for (const [query, hashes] of [
      [{ destination: 777 }, newestFirst],
      [{ txHash }, [...newestFirst, relayed.hash]],
      [{ txHash, status: 'relayed' }, [relayed.hash]],
      [{ txHash, source: 901 }, []],
      [{ txHash, sender: USER }, []],
      [{ txHash, refund: 'pending' }, []],
      [{ target: OUTSIDER, sender: USER }, [unpaid.hash]],
      [{ source: 902, waitingFor: 'sponsorship' }, [unpaid.hash]],
      [{ root: relayed.hash }, [relayed.hash]],
    ]) {
      const { items } = await relayer.list(query);
      expect({ query, hashes: items.map(({ messageHash }) => messageHash) }).toEqual({ query, hashes });
    }
    const first = await relayer.list({ destination: 777, limit: 2 });
    const rest = await relayer.list({ destination: 777, limit: 2, cursor: first.nextCursor });
    expect([...first.items, ...rest.items].map(({ messageHash }) => messageHash)).toEqual(newestFirst);
    expect(rest.nextCursor).toBeNull();
    const { waits } = await relayer.admin.read('interop/overview');
    expect(waits).toMatchObject([{ code: 'sponsorship' }]);
  });

  test('name the parameter that is wrong, and say what they do not have', async () => {
    const badQueries = Object.entries({
      ...{ status: 'lost', waitingFor: 'rain', refund: 'due', source: 'base', destination: '1e99', sender: '0x12' },
      ...{ target: ZeroHash, root: USER, txHash: '\0', cursor: '9'.repeat(19), limit: 0 },
    });
    for (const [operation, options, status, words] of [
      ...badQueries.map(([name, value]) => [sdk.listInteropMessages, { query: { [name]: value } }, 400, name]),
      [sdk.getInteropMessage, { path: { hash: '0x12' } }, 400, 'hash'],
      [sdk.getInteropMessage, { path: { hash: ZeroHash } }, 404, 'Message not found'],
      [sdk.getGasTank, { path: { chainId: 'op', provider: USER } }, 400, 'chainId'],
      [sdk.getGasTank, { path: { chainId: 901, provider: 'me' } }, 400, 'provider'],
      [sdk.getGasTank, { path: { chainId: 5, provider: USER } }, 404, 'No gas tank'],
    ]) {
      const { error, response } = await operation({ baseUrl: relayer.baseUrl, ...options });
      expect([response.status, error]).toEqual([status, { error: expect.stringContaining(words) }]);
    }
  });
});
