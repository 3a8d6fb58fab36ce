import { expect, test } from 'vitest';
import { RpcBatcher } from '../../src/infrastructure/evm/rpc-batcher.js';
import { EndpointDown, RpcRefusal } from '../../src/infrastructure/evm/rpc-error.js';

const callsOf = (length) => Array.from({ length }, (_, at) => ({ method: 'echo', params: [at] }));
const echo = (calls) => calls.map(({ params }) => params[0]);

test('batches again after a passing refusal', async () => {
  const sizes = [];
  const batcher = new RpcBatcher((calls) => Promise.resolve(sizes.push(calls.length) === 1 ? null : echo(calls)));
  expect(await batcher.run(callsOf(2))).toEqual([0, 1]);
  expect(await batcher.run(callsOf(1000))).toEqual(echo(callsOf(1000)));
  expect(Math.max(...sizes)).toBe(100);
});

test.each([1, 10, 64])('ends a long run on a provider that throttles any batch over %i', async (max) => {
  const batcher = new RpcBatcher(
    (calls) =>
      calls.length > max ? Promise.reject(new EndpointDown('rate limited', true)) : Promise.resolve(echo(calls)),
    async () => {},
  );
  let results = null;
  for (let tries = 0; tries < 20 && !results; tries++) results = await batcher.run(callsOf(1000)).catch(() => null);
  expect(results).toEqual(echo(callsOf(1000)));
});

test('waits out a limit of calls a second, and asks for nothing twice', async () => {
  let [now, second, used, answered] = [0, 0, 0, 0];
  async function send(calls) {
    if (Math.floor(now / 1000) > second) [second, used] = [Math.floor(now / 1000), 0];
    if (used + calls.length > 15) throw new EndpointDown('rate limited', true);
    used += calls.length;
    answered += calls.length;
    return echo(calls);
  }
  const batcher = new RpcBatcher(send, async (ms) => void (now += ms));
  expect(await batcher.run(callsOf(300))).toEqual(echo(callsOf(300)));
  expect(answered).toBe(300);
});

test('goes on batching after a heavy call was too large', async () => {
  const sizes = [];
  const tooLarge = new RpcRefusal('eth_getLogs', 'too large', { message: 'too large' });
  const batcher = new RpcBatcher(async (calls) => {
    sizes.push(calls.length);
    if (calls.some(({ maxReplyBytes }) => maxReplyBytes)) throw tooLarge;
    return echo(calls);
  });
  expect(await batcher.run([...callsOf(1), { method: 'logs', params: [], maxReplyBytes: 1 }])).toEqual([0, tooLarge]);
  await batcher.run(callsOf(100));
  expect(sizes.at(-1)).toBe(100);
});
