import { describe, expect, test } from 'vitest';
import { freePort } from '../../sandbox/process.js';
import { ADMIN_TOKEN, adminOf } from '../support/admin.js';
import { Api } from '../support/api.js';
import { startRig } from '../support/rig.js';
import { useChromium } from './support.js';

const { open, startConsole } = useChromium();

describe('the console', () => {
  test('says that a token is wrong, and keeps the right one only until signing out', async () => {
    const { api } = await startRig({ ADMIN_TOKEN });
    const { page, sees, signIn, press } = await open(api.url, { colorScheme: 'dark' });
    const stored = () => page.evaluate(() => [Object.values(sessionStorage), Object.values(localStorage)]);
    for (const wrong of ['wrong', 'ключ']) {
      await page.reload();
      await signIn(wrong);
      await sees('That is not the admin token');
    }
    expect(await stored()).toEqual([[], []]);
    await signIn();
    await sees('Nothing is waiting');
    expect(await stored()).toEqual([[ADMIN_TOKEN], []]);
    await press('Switch to the light theme');
    await press('Sign out');
    await sees('Operator console');
    expect(await stored()).toEqual([[], ['light']]);
  });

  test('says what to set when there is no token', async () => {
    const { api } = await startRig();
    await (await open(api.url)).sees('Set ADMIN_TOKEN');
  });

  test('says when the service is unreachable, recovers, and asks again for a changed token', async () => {
    const env = { ADMIN_TOKEN, API_PORT: String(await freePort()) };
    const { service, start, sees } = await startConsole(env);
    await service.stop();
    await sees('The service is unreachable', '#trouble');
    await sees('Nothing is waiting');
    const second = await start(env);
    await sees('Live', '#live');
    await second.service.stop();
    await start({ ...env, ADMIN_TOKEN: 'the-token-after-a-rotation' });
    await sees('no longer accepts your token');
  });

  test('moves to OPS_PORT, under a strict policy, and is not limited as a wrong token is', async () => {
    const port = await freePort();
    const { api } = await startRig({ ADMIN_TOKEN, OPS_PORT: String(port), API_RATE_LIMIT_PER_SECOND: '1' });
    const ops = new Api(`http://127.0.0.1:${port}`);
    const { sees, signIn, follow } = await open(ops.url);
    await signIn();
    await sees('Nothing is waiting');
    await follow('Wallets');
    await sees('100 ETH');

    const statuses = async (token) =>
      (await Promise.all(Array.from({ length: 30 }, () => adminOf(ops, token).get('actions')))).map(
        ({ status }) => status,
      );
    expect(await statuses('wrong')).toContain(429);
    expect(await statuses(ADMIN_TOKEN)).not.toContain(429);

    for (const path of ['/console', '/console/main.js']) expect((await fetch(api.url + path)).status).toBe(404);
    for (const name of ['missing.js', '..%2Fmain.js'])
      expect((await fetch(`${ops.url}/console/${name}`)).status).toBe(404);
    const { url, headers } = await fetch(`${ops.url}/console/`);
    expect(url).toBe(`${ops.url}/console`);
    expect(headers.get('content-security-policy')).toMatch(/^default-src 'none'; script-src 'self';/);
    expect((await fetch(url, { headers: { 'if-none-match': headers.get('etag') } })).status).toBe(304);
  });
});
