import { describe, expect, test } from 'vitest';
import { randomHash } from '../../sandbox/messages.js';
import { createDatabase, tempFolder } from '../support/database.js';
import { startRig } from '../support/rig.js';
import { envOf, xrelay } from './run.js';

describe('xrelay status', () => {
  test('gives the cause and the next step, beside a service on its private cluster and after it', async () => {
    const own = { DATABASE_URL: undefined, DATA_DIR: await tempFolder(), MIN_AMOUNT: '1000000' };
    const rig = await startRig(own);
    const status = (hash) => xrelay(['status', hash], envOf(rig, own));
    const held = rig.world.fabricate({ amount: 999_999n });
    await rig.api.post(held);
    await rig.api.waitsFor(held, 'below_minimum');

    const waiting = await status(held.txHash);
    expect(waiting.stdout).toMatch(/0\.999999 USDC[^]*Cause +below_minimum: /);
    expect(waiting.stdout).toMatch(new RegExp(`Next step .*POST /admin/jobs/${held.txHash}/release`));
    expect(await status(randomHash())).toMatchObject({ code: 1, stderr: expect.stringContaining('No job matches') });

    const done = await rig.api.relay(rig.world.fabricate());
    await rig.service.stop();
    const confirmed = await status(done.ethTxHash);
    expect(confirmed.stdout).toMatch(new RegExp(`${done.txHash}[^]*Status +confirmed, forwarded[^]*Next step +None`));
    expect([waiting.code, confirmed.code]).toEqual([0, 0]);
  });
});

describe('xrelay migrate', () => {
  test('needs only the database, and runs each migration once', async () => {
    const env = { DATABASE_URL: await createDatabase() };
    const period = ['--from', '2026-01-01', '--to', '2026-01-01'];
    expect((await xrelay(['report', ...period], env)).stderr).toContain('run `xrelay migrate`');

    const runs = await Promise.all([xrelay(['migrate'], env), xrelay(['migrate'], env)]);
    expect(runs.map(({ code, stdout }) => `${code} ${stdout}`).sort()).toEqual([
      expect.stringMatching(/^0 Applied \d+ database migrations/),
      '0 The schema is up to date\n',
    ]);
    expect((await xrelay(['report', ...period], env)).code).toBe(0);
  });
});
