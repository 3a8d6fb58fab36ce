import { encodeBase58 } from 'ethers';
import { beforeEach, expect, it, onTestFinished } from 'vitest';
import { attest } from '../../../sandbox/attesters.js';
import { Iris } from '../../../sandbox/iris/iris.js';
import { burnMessage, fast } from '../../../sandbox/messages.js';
import { word } from '../../domain/cctp/builders.js';

/** `connect(url, timeoutMs)` gives an adapter of the Iris port. */
export function irisContract(connect) {
  const burn = { sourceDomain: 6, txHash: word(0xabc) };
  const signed = (message) => ({ message, attestation: attest(message) });
  const publish = (...entries) => server.publish(burn.sourceDomain, burn.txHash, entries);
  const askBoth = (adapter = iris) => Promise.all([adapter.messages(burn), adapter.reattest(word(1))]);
  let server, iris;

  beforeEach(async () => {
    server = await Iris.start();
    onTestFinished(() => server.stop());
    iris = connect(server.url, 10_000);
  });

  it('gives every message of a transaction, complete or pending, in one request', async () => {
    const [first, second] = [burnMessage(), burnMessage()];
    publish(first, { message: burnMessage(), pending: true, delayReason: 'insufficient_fee' }, second);
    expect(await iris.messages(burn)).toEqual({
      kind: 'found',
      complete: [signed(first), signed(second)],
      pending: [{ delayReason: 'insufficient_fee', speed: 'standard' }],
    });
    expect(server.requests).toMatchObject([{ method: 'GET', path: '/v2/messages/6', txHash: burn.txHash }]);
  });

  it('does not find a burn under another domain or hash', async () => {
    publish(burnMessage());
    expect(await iris.messages({ ...burn, sourceDomain: 3 })).toEqual({ kind: 'not_found' });
    expect(await iris.messages({ ...burn, txHash: word(1) })).toEqual({ kind: 'not_found' });
  });

  it('keeps the case of a base58 hash, and gives bytes in lower case', async () => {
    const [txHash, message] = [encodeBase58(`0x${'c7'.repeat(64)}`), burnMessage()];
    server.publish(5, txHash, [{ message, json: { message: `0x${message.slice(2).toUpperCase()}`, novel: 1 } }]);
    expect((await iris.messages({ sourceDomain: 5, txHash })).complete).toEqual([signed(message)]);
  });

  it.each([
    { attestation: 'PENDING' },
    { attestation: null },
    { message: null },
    { message: '0x' },
    { message: '0xabc' },
    { status: 'a_new_status', delayReason: 5 },
  ])('takes an entry with %j as pending', async (json) => {
    publish({ message: burnMessage(), json });
    expect(await iris.messages(burn)).toMatchObject({ kind: 'found', complete: [], pending: [{ delayReason: null }] });
  });

  it('makes a delay reason fit to store', async () => {
    publish({ message: burnMessage(), pending: true, delayReason: `a\0${'b'.repeat(5000)}` });
    expect((await iris.messages(burn)).pending[0].delayReason).toMatch(/^a\uFFFDb{1,200}…$/);
  });

  it.each([
    ['an empty list', 200, { messages: [] }, 'not_found'],
    ['no list', 200, {}, 'not_found'],
    ['a list that is none', 200, { messages: 'none' }, 'error'],
    ['cut JSON', 200, '{"messages":[', 'error'],
    ['a huge reply', 200, { messages: [], padding: 'x'.repeat(5_000_000) }, 'error'],
    ["a proxy's page", 200, '<html>Sign in</html>', 'error'],
    ["a proxy's 404 as no word on the burn", 404, '<html>Not found</html>', 'error'],
  ])('reads %s', async (_name, status, body, kind) => {
    server.override = () => ({ status, body });
    expect((await iris.messages(burn)).kind).toBe(kind);
  });

  it.each([403, 500, 503])('reports HTTP %i and does not try again', async (status) => {
    server.override = () => ({ status, body: {} });
    expect(await askBoth()).toMatchObject(Array(2).fill({ kind: 'error', status }));
    expect(server.requests).toHaveLength(2);
  });

  it.each([
    [undefined, null],
    ['soon', null],
    ['120', 120_000],
    ['0', 1000],
    ['Wed, 21 Oct 2015 07:28:00 GMT', 1000],
    ['999999999', 3_600_000],
  ])('reads a 429 with Retry-After %s as a wait of %s ms', async (header, retryAfterMs) => {
    server.override = () => ({ status: 429, body: '<html></html>', headers: header ? { 'retry-after': header } : {} });
    expect(await askBoth()).toEqual(Array(2).fill({ kind: 'rate_limited', retryAfterMs }));
  });

  it.each(['hang', 'reset'])('reports a %s as an error, without the URL', async (fault) => {
    server.override = () => fault;
    const failure = { kind: 'error', status: null, detail: expect.not.stringContaining('127.0.0.1') };
    expect(await askBoth(connect(server.url, 200))).toEqual([failure, failure]);
  });

  it('keeps the path of its base URL', async () => {
    await connect(`${server.url}/gateway/`, 10_000).messages(burn);
    expect(server.requests[0].path).toBe('/gateway/v2/messages/6');
  });

  it('has a fast burn signed again, and is refused for a finalized or unknown one', async () => {
    const expiring = burnMessage({ nonce: word(1), ...fast(5) });
    publish(expiring, burnMessage({ nonce: word(2) }));
    const answers = await Promise.all([1, 2, 3].map((nonce) => iris.reattest(word(nonce))));
    expect(answers.map(({ kind }) => kind)).toEqual(['accepted', 'refused', 'refused']);
    expect((await iris.messages(burn)).complete[0].message).not.toBe(expiring);
  });
}
