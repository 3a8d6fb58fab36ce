import { describe, expect, test } from 'vitest';
import { ROUTERS } from '../../sandbox/addresses.js';
import { sql } from '../support/database.js';
import { createRig, startRig } from '../support/rig.js';

describe('a report', () => {
  test("names a stranger's own transaction and outcome on a node that filters logs by their first topic only", async () => {
    const { world, api, proxy } = await startRig();
    const [first, theirs, last] = [world.fabricate(), world.fabricate({ hookData: '0x' }), world.fabricate()];
    await world.outsider.callRouter(first);
    const { transactionHash } = await world.outsider.callRouter(theirs);
    await world.outsider.callRouter(last);
    const everything = await world.ethereum.rpc('eth_getLogs', { fromBlock: '0x0' });
    for (const topic of new Set(everything.map(({ topics }) => topics[0]))) {
      const result = everything.filter(({ topics }) => topics[0] === topic);
      proxy.inject({ method: 'eth_getLogs', when: ({ params }) => params[0].topics[0] === topic, answer: { result } });
    }
    expect(await api.relay(theirs)).toMatchObject({ ethTxHash: transactionHash, outcome: 'operator_routed' });
  });

  test('names no transaction when a log points at one that settled another transfer', async () => {
    const { world, api, proxy } = await startRig();
    const [other, theirs] = [world.fabricate(), world.fabricate({ hookData: '0x' })];
    const { transactionHash } = await world.outsider.callRouter(other);
    const { logs } = await world.outsider.callRouter(theirs);
    proxy.inject({ method: 'eth_getLogs', answer: { result: logs.map((log) => ({ ...log, transactionHash })) } });
    expect(await api.relay(theirs)).toMatchObject({ ethTxHash: null, outcome: null });
  });

  test('keeps its outcome when the service restarts with another router before it is final', async () => {
    const { world, start, api, service } = await startRig();
    const burn = world.fabricate();
    const job = await api.relay(burn);
    await service.stop();
    const next = await start({ ROUTER_ADDRESS: ROUTERS.spec });
    await world.ethereum.finalize();
    await expect.poll(() => next.api.progress(burn)).toMatchObject({ transfers: [{ finalized: true }] });
    expect(await next.api.job(burn)).toEqual({ ...job, outcome: 'forwarded' });
  });
});

test('two replicas with different routers each relay their own burns, whichever of them is posted to', async () => {
  const { world, start, databaseUrl } = await createRig();
  const variants = ['forwarded', 'relay-fee'];
  const replicas = await Promise.all(variants.map((variant) => start({ ROUTER_ADDRESS: ROUTERS[variant] })));
  await expect.poll(() => sql(databaseUrl, `SELECT FROM lease WHERE name LIKE 'cctp:submit:%'`)).toHaveLength(2);
  for (const router of variants) {
    for (const { api } of replicas) {
      expect(await api.relay(world.fabricate({ router }))).toMatchObject({ outcome: 'forwarded' });
    }
    expect(await world.audit.settlements(router)).toHaveLength(2);
  }
});
