import { randomInt } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { createRig } from '../../support/rig.js';
import {
  afterPasses,
  anotherEndpoint,
  expectAllDelivered,
  NODES,
  offeredNonces,
  postBurns,
  READ_RECEIPTS,
  SEND,
} from './support.js';

const STRICT = { MAX_RETRIES: '1' };
const SENDER_CALLS = ['eth_estimateGas', SEND, ...READ_RECEIPTS];

async function startReplica(rig, env = {}) {
  const endpoint = await anotherEndpoint(rig.proxy.url);
  return { ...rig, endpoint, ...(await rig.start({ ...STRICT, ETHEREUM_RPC_URL: endpoint.url, ...env })) };
}

describe('replicas', () => {
  test.for(NODES)(
    'keeps nonces contiguous and each job single when three share a key and are killed at random, on $name',
    async (node) => {
      const rig = await createRig(node);
      const replicas = await Promise.all([0, 1, 2].map(() => startReplica(rig)));
      const burns = [];
      for (let round = 0; round < 3; round++) {
        // Whichever replica is sending dies at a random one of its next calls, once the round's jobs are acknowledged.
        let callsLeft = randomInt(1, 20);
        const faults = replicas.map(({ endpoint, service }) =>
          endpoint.inject({
            method: SENDER_CALLS,
            when: () => --callsLeft === 0,
            after: () => posted.then(() => service.kill()),
          }),
        );
        const posted = Promise.all(replicas.map((replica) => postBurns(replica, 4)));
        burns.push(...(await posted).flat());
        const dead = () => replicas.findIndex(({ service }) => !service.running);
        await expect.poll(dead).not.toBe(-1);
        for (const fault of faults) fault.clear();
        replicas[dead()] = await startReplica(rig);
      }
      await expectAllDelivered(replicas[0], burns);
      expect(offeredNonces(rig.proxy).sort((a, b) => a - b)).toEqual(burns.map((_, nonce) => nonce));
    },
  );

  test.for([
    ['before it signs', { method: 'eth_estimateGas' }],
    ['with its transaction stored and unsent', { method: SEND, answer: 'reset' }],
  ])('takes over from a replica frozen %s, which sends nothing new when it resumes', async ([, where]) => {
    const rig = await createRig();
    // Its calls must not time out while it is frozen: it is to resume in the middle of a pass, with a stale view.
    const frozen = await startReplica(rig, { RPC_TIMEOUT_MS: '600000' });
    const freeze = () => posted.then(() => frozen.service.kill('SIGSTOP'));
    const fault = frozen.endpoint.inject({ ...where, times: 1, [where.answer ? 'before' : 'after']: freeze });
    const posted = postBurns(frozen, 1);
    const burns = await posted;
    await fault.hit;

    const successor = await startReplica(rig);
    burns.push(...(await postBurns(successor, 2)));
    await expectAllDelivered(successor, burns);

    await frozen.service.kill('SIGCONT');
    await afterPasses(successor.endpoint, 5);
    await successor.service.stop();
    burns.push(...(await postBurns(frozen, 1)));
    await expectAllDelivered(frozen, burns);
    expect(offeredNonces(rig.proxy).sort()).toEqual([0, 1, 2, 3]);
  });
});
