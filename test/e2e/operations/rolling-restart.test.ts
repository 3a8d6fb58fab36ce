import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { afterMore, createRig } from '../../support/rig.js';

test('a rolling restart of two replicas under load loses no acknowledged job', async () => {
  const { world, start, expectRelayedOnce } = await createRig();
  const env = { IRIS_RATE_LIMIT_PER_SECOND: '1000' };
  const replicas = await Promise.all([start(env), start(env)]);
  const acknowledged = [];
  let loading = true;
  // Like a load balancer that learns of a replica's end only from its errors.
  const load = (async () => {
    for (let turn = 0; loading && turn < 2000; turn++, await sleep(50)) {
      const burn = world.fabricate();
      const reply = await replicas[turn % 2].api.post(burn).catch(() => null);
      if (reply?.status === 201) acknowledged.push(burn);
      else expect(reply?.status).toBeUndefined();
    }
  })();

  for (const index of [0, 1]) {
    await afterMore(10, () => acknowledged.length);
    expect(await replicas[index].service.stop()).toBe(0);
    replicas[index] = await start(env);
  }
  await afterMore(10, () => acknowledged.length);
  loading = false;
  await load;

  for (const burn of acknowledged) await replicas[0].api.reaches(burn, 'confirmed');
  await expectRelayedOnce(acknowledged);
});
