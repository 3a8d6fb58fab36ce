import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { sql, tempFolder } from '../../support/database.js';
import { createRig } from '../../support/rig.js';

/** The variables of a process whose clock is ten minutes behind: from the start, or from its first SIGUSR2. */
async function steppedClock({ atOnce }) {
  const file = join(await tempFolder(), 'clock.cjs');
  await writeFile(
    file,
    `let behind = ${atOnce ? 600_000 : 0};
     const now = Date.now;
     Date.now = () => now() - behind;
     process.on('SIGUSR2', () => {
       behind = 600_000;
       console.log('The clock has stepped');
     });`,
  );
  return { NODE_OPTIONS: `--require ${file}` };
}

async function stepBack(service) {
  await service.kill('SIGUSR2');
  await expect.poll(() => service.output()).toContain('The clock has stepped');
}

/** Posts a burn that Iris does not know yet, and returns once it has been polled. */
async function waitingJob({ world }, api) {
  const burn = world.fabricate({ publish: false });
  await api.post(burn);
  await api.waitsFor(burn, 'burn_not_found');
  return burn;
}

describe('when a clock steps back ten minutes', () => {
  test('a waiting job goes on', async () => {
    const rig = await createRig();
    const { api, service } = await rig.start(await steppedClock({ atOnce: false }));
    const burn = await waitingJob(rig, api);
    await stepBack(service);
    rig.world.iris.publish(burn.sourceDomain, burn.txHash, [burn.entry]);
    await api.reaches(burn, 'confirmed');
  });

  test("a waiting job goes on after a crash, although the database's clock stepped too", async () => {
    const rig = await createRig();
    const { api, service } = await rig.start();
    const burn = await waitingJob(rig, api);
    await service.kill();
    const later = (column) => `${column} = ${column} + interval '10 min'`;
    await sql(rig.databaseUrl, `UPDATE lease SET ${later('expires_at')}, ${later('written_at')}`);

    rig.world.iris.publish(burn.sourceDomain, burn.txHash, [burn.entry]);
    const next = await rig.start(await steppedClock({ atOnce: true }));
    await next.api.reaches(burn, 'confirmed');
    expect(next.lines().filter((line) => line.includes('behind a time already used'))).toHaveLength(1);
  });

  test('a caller who met the rate limit is served again', async () => {
    const rig = await createRig({ env: { API_RATE_LIMIT_PER_SECOND: '1' } });
    const { api, service } = await rig.start(await steppedClock({ atOnce: false }));
    const status = async () => (await api.request(`/relay/0x${'1'.repeat(64)}`)).status;
    await expect.poll(status).toBe(429);
    await stepBack(service);
    await expect.poll(status).toBe(404);
  });
});
