import { expect, test } from 'vitest';
import { RpcBatcher } from '../../src/infrastructure/evm/rpc-batcher.js';
import { EndpointDown } from '../../src/infrastructure/evm/rpc-error.js';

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
  const batcher = new RpcBatcher((calls) =>
    calls.length > max ? Promise.reject(new EndpointDown('rate limited', true)) : Promise.resolve(echo(calls)),
  );
  let results = null;
  for (let tries = 0; tries < 20 && !results; tries++) results = await batcher.run(callsOf(1000)).catch(() => null);
  expect(results).toEqual(echo(callsOf(1000)));
});
