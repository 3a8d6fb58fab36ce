import { describe, expect, test } from 'vitest';
import { freePort } from '../../../sandbox/process.js';
import { ADMIN_TOKEN, adminOf } from '../../support/admin.js';
import { Api } from '../../support/api.js';
import { startRig } from '../../support/rig.js';

describe('access to /admin', () => {
  test('needs the token on every route, and changes nothing without it', async () => {
    const { world, api, service } = await startRig({ ADMIN_TOKEN });
    const burn = world.fabricate({ publish: false });
    await api.post(burn);
    const routes = Object.entries((await api.request('/openapi.json')).body.paths)
      .filter(([path]) => path.startsWith('/admin'))
      .flatMap(([path, methods]) => Object.keys(methods).map((method) => [method.toUpperCase(), path]));
    expect(routes.length).toBeGreaterThan(10);

    for (const authorization of [
      undefined,
      'Bearer',
      'Bearer wrong',
      `Bearer ${ADMIN_TOKEN}x`,
      `Basic ${ADMIN_TOKEN}`,
      ADMIN_TOKEN,
    ]) {
      for (const [method, route] of [...routes, ['POST', '/%61dmin/pause']]) {
        const path = route.replace('{txHash}', burn.txHash).replace('{address}', world.relayer.address);
        const init = {
          method,
          headers: authorization ? { authorization } : {},
          body: method === 'GET' ? undefined : '{',
        };
        const { status, body } = await api.request(path, init);
        expect({ path, status, body }).toEqual({ path, status: 401, body: { error: 'Missing or wrong admin token' } });
      }
    }
    expect(await adminOf(api).read('actions')).toEqual({ items: [], nextCursor: null });
    expect(await adminOf(api).read('wallets')).toMatchObject({ paused: false, wallets: [{ draining: false }] });
    expect(service.output()).not.toContain(ADMIN_TOKEN);
  });

  test('does not exist without a token', async () => {
    const { api } = await startRig();
    expect((await adminOf(api, '').get('wallets')).status).toBe(404);
    // Nor do the routes of a lane that is off.
    expect((await api.request('/v1/graphql', { method: 'POST' })).status).toBe(404);
    expect(Object.keys((await api.request('/openapi.json')).body.paths).join()).not.toContain('admin');
  });

  test('moves to OPS_PORT with the metrics, and the API stays where it was', async () => {
    const port = await freePort();
    const { api, service } = await startRig({ ADMIN_TOKEN, OPS_PORT: String(port) });
    const ops = new Api(`http://127.0.0.1:${port}`);
    const headers = { authorization: `Bearer ${ADMIN_TOKEN}` };
    const statuses = (path) =>
      Promise.all([api, ops].map(async ({ url }) => (await fetch(url + path, { headers })).status));
    expect(await statuses('/admin/wallets')).toEqual([404, 200]);
    expect(await statuses('/metrics')).toEqual([404, 200]);
    expect(await statuses('/health')).toEqual([200, 404]);
    expect(await statuses('/health/ready')).toEqual([200, 200]);
    expect((await ops.request(`/${'a'.repeat(16_384)}`)).body).toEqual({
      error: 'URL and headers are over 16384 bytes',
    });
    expect(await service.stop()).toBe(0);
  });
});
