import { setTimeout as sleep } from 'node:timers/promises';
import { Transaction } from 'ethers';
import { expect, test } from 'vitest';
import { ACCOUNTS } from '../../../sandbox/addresses.js';
import { toBytes32 } from '../../../sandbox/messages.js';
import { startRig } from '../../support/rig.js';

test('a burst to a distant node is rehearsed call by call, estimated once, and read back from its block', async () => {
  const intervalMs = 2000;
  const { world, proxy, api, expectRelayedOnce } = await startRig({ SUBMITTER_POLL_INTERVAL_MS: String(intervalMs) });
  const first = [world.fabricate(), world.fabricate()];
  await api.relay(first[0]);
  // A router's first relay fills empty storage, and costs too much to stand for others. The second is estimated anew
  // only once an interval has passed.
  await sleep(intervalMs);
  await api.relay(first[1]);
  await world.ethereum.setAutomine(false);
  proxy.setPlan({ latencyMs: 100 });
  proxy.clearRecords();
  // A sequencer keeps no queue, and refuses a transaction that has overtaken the one before it.
  proxy.inject({
    method: 'eth_sendRawTransaction',
    when: ({ params }) => Transaction.from(params[0]).nonce === 10,
    times: 1,
    answer: { error: { code: -32000, message: 'nonce too high' } },
  });

  const remoteRecipient = toBytes32(ACCOUNTS.outsider);
  await world.admin.blocklistRecipient(remoteRecipient);
  const burns = Array.from({ length: 12 }, () => world.fabricate());
  const blocked = world.fabricate({ forward: { remoteRecipient } });
  await Promise.all(burns.map((burn) => api.post(burn)));
  // The odd one comes last. If it were the one that is estimated, the others could not lean on it.
  await expect.poll(() => world.ethereum.pendingCount()).toBe(12);
  await api.post(blocked);
  await expect.poll(() => world.ethereum.pendingCount()).toBe(13);
  // The block comes just before a look at the head. Between that look and the wallet's count, it would be read singly.
  const isHead = ({ params }) => params[0] === 'latest';
  proxy.inject({ method: 'eth_getBlockByNumber', when: isHead, times: 1, before: () => world.ethereum.mine() });
  await expect.poll(() => api.counts()).toMatchObject({ confirmed: 15 });

  await expectRelayedOnce([...first, ...burns, blocked]);
  expect((await api.job(blocked)).outcome).toBe('fallback');
  expect(proxy.count('eth_simulateV1')).toBeGreaterThanOrEqual(13);
  expect(proxy.count('eth_estimateGas')).toBeLessThan(10);
  expect(proxy.count('eth_getTransactionReceipt')).toBeLessThan(13);
});

test('a slow look at old blocks holds up neither a new relay nor its confirmation', async () => {
  const { world, proxy, api, expectRelayedOnce } = await startRig({
    CONFIRMATIONS: '2',
    FINALITY: 'finalized',
    RPC_TIMEOUT_MS: '60000',
  });
  const [old, fresh] = [world.fabricate(), world.fabricate()];
  await api.post(old);
  await expect.poll(() => world.audit.settlements()).toHaveLength(1);
  let answer;
  const answered = new Promise((resolve) => (answer = resolve));
  const isFinal = ({ params }) => params[0] === 'finalized';
  await proxy.inject({ method: 'eth_getBlockByNumber', when: isFinal, times: 1, before: () => answered }).hit;

  await api.post(fresh);
  await expect.poll(() => world.audit.settlements()).toHaveLength(2);
  await world.ethereum.mine();
  await api.reaches(fresh, { status: 'confirmed' });
  answer();
  await expectRelayedOnce([old, fresh]);
});
