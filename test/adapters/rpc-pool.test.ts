import { setTimeout as sleep } from 'node:timers/promises';
import { inspect } from 'node:util';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { quantity } from '../../src/infrastructure/evm/rpc-schemas.js';
import { systemClock } from '../../src/infrastructure/system-clock.js';
import { refusal, startPool } from './rpc-support.js';

/** No probe asks this, so its count shows where calls went. */
const METHOD = 'eth_gasPrice';

const ask = (pool) => pool.call(METHOD, [], quantity);

/** A verified pool of two. `answerer` makes a call, and gives the index of the last endpoint that it went to. */
async function startPair(options = {}) {
  const started = await startPool({ endpoints: 2, ...options });
  const { pool, proxies } = started;
  await pool.verify();
  async function answerer() {
    const before = proxies.map((proxy) => proxy.count(METHOD));
    await ask(pool);
    return proxies.findLastIndex((proxy, index) => proxy.count(METHOD) > before[index]);
  }
  return { ...started, first: proxies[0], second: proxies[1], answerer };
}

describe('failover', () => {
  test('asks only the first endpoint while it is well, and nothing while idle', async () => {
    const { first, second, pool } = await startPair({ intervalMs: 1 });
    first.clearRecords();
    await sleep(50);
    expect(first.count()).toBe(0);
    await ask(pool);
    expect([first.count(METHOD), second.count(METHOD)]).toEqual([1, 0]);
  });

  test.for([
    ['a reset', 'reset'],
    ['HTTP 500', { http: { status: 500 } }],
    ['HTTP 429', { http: { status: 429 } }],
    ['a page of HTML', { http: { status: 200, body: '<html></html>' } }],
    ['a result of the wrong shape', { result: { gas: 1 } }],
    ['a rate limit', refusal(-32016, 'over rate limit')],
    ['an internal error', refusal(-32603, 'internal error')],
  ])('answers from the second after %s, and returns to the first', async ([, answer]) => {
    const { first, answerer } = await startPair();
    const fault = first.inject({ answer });
    expect(await answerer()).toBe(1);
    fault.clear();
    await expect.poll(answerer).toBe(0);
  });

  test('waits for an endpoint that hangs only once', async () => {
    const { first, answerer } = await startPair({ timeoutMs: 2000 });
    first.inject({ answer: 'hang' });
    for (let call = 0; call < 5; call++) expect(await answerer()).toBe(1);
    expect(first.count(METHOD)).toBe(1);
  });

  test('passes over an endpoint that lags, until it has caught up', async () => {
    const { anvil, first, answerer } = await startPair();
    first.setView({ frozenAt: 0 });
    await anvil.mine(20);
    await expect.poll(answerer).toBe(1);
    first.setView({});
    await expect.poll(answerer).toBe(0);
  });

  test('asks all endpoints for their heads at the same moment, however slowly one of them answered before', async () => {
    const now = vi.spyOn(systemClock, 'now').mockReturnValue(100);
    onTestFinished(() => now.mockRestore());
    const { pool, proxies } = await startPool({ endpoints: 2, intervalMs: 1000 });
    const answerLate = () => ask(pool).then(() => now.mockReturnValue(1100));
    proxies[1].inject({ method: 'eth_blockNumber', times: 1, before: answerLate });
    await pool.verify();

    now.mockReturnValue(1200);
    await ask(pool);
    await expect.poll(() => proxies.map((proxy) => proxy.count('eth_blockNumber'))).toEqual([2, 2]);
  });

  test("takes a revert as the chain's answer, and asks no other endpoint", async () => {
    const { first, second, pool } = await startPair();
    first.inject({ method: METHOD, answer: refusal(3, 'execution reverted: rate limit') });
    await expect(ask(pool)).rejects.toMatchObject({ name: 'RpcRefusal' });
    expect(second.count(METHOD)).toBe(0);
  });

  test('logs an outage once, and its end', async () => {
    const { pool, proxies, lines } = await startPool();
    await proxies[0].down();
    for (let call = 0; call < 5; call++) await expect(ask(pool)).rejects.toMatchObject({ name: 'Unavailable' });
    await proxies[0].up();
    await ask(pool);
    expect(lines).toEqual([expect.stringContaining('Not using an endpoint'), 'RPC endpoint 1 is well again']);
  });
});

describe('chain ids', () => {
  test('is misconfigured only if every endpoint is on another chain', async () => {
    const { pool, proxies } = await startPool({ endpoints: 2, chainId: 10 });
    await expect(pool.verify()).rejects.toThrow('on the wrong chain: chain id 1, expected 10');
    await expect(ask(pool)).rejects.toMatchObject({ name: 'Misconfigured' });
    await proxies[1].down();
    await pool.verify();
    expect(proxies[0].count(METHOD)).toBe(0);
  });

  test('does not use an endpoint that comes back from an outage on another chain', async () => {
    const { first, answerer, lines } = await startPair();
    await first.down();
    await answerer();
    first.setView({ chainId: 5 });
    await first.up();
    await expect.poll(() => answerer().then(() => lines.join())).toContain('wrong chain');
    expect(first.count(METHOD)).toBe(0);
  });
});

describe('secrets', () => {
  test('keeps the URL out of errors and logs, even when the node quotes it', async () => {
    const key = 'k3y0123456789abcdef';
    const { pool, proxies, lines } = await startPool({ urlOf: ({ url }) => `${url}/v2/${key}` });
    const [proxy] = proxies;
    const errors = [];
    for (const answer of ['reset', { http: { status: 401, body: key } }, refusal(-32000, `bad key ${key}`)]) {
      proxy.inject({ method: METHOD, answer, times: 1 });
      errors.push(await ask(pool).catch((error) => error));
    }
    expect(errors.every((error) => error instanceof Error)).toBe(true);
    expect(inspect([errors, lines], { depth: null })).not.toMatch(new RegExp(`${key}|${proxy.url}`));
  });
});
