import 'reflect-metadata';
import { Controller, Get, Post } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { expect, onTestFinished, test, vi } from 'vitest';
import { freePort } from '../../sandbox/process.js';
import { SILENT_LOG } from '../../src/application/runtime.js';
import { AdminController } from '../../src/interfaces/http/access.js';
import { configureHttp, createAdapter, listenForOperations } from '../../src/interfaces/http/server.js';

const headers = { authorization: 'Bearer right' };

class TestModule {}

function controller(decorator) {
  class Routes {
    read() {
      return 'read';
    }
    write() {
      return 'written';
    }
  }
  Get()(Routes.prototype, 'read', Object.getOwnPropertyDescriptor(Routes.prototype, 'read'));
  Post()(Routes.prototype, 'write', Object.getOwnPropertyDescriptor(Routes.prototype, 'write'));
  decorator(Routes);
  return Routes;
}

async function start(opsPort = null, requestsPerSecond = 1000) {
  const controllers = [AdminController('marked'), Controller('admin/unmarked'), Controller('open')].map(controller);
  const options = {
    adminToken: 'right',
    opsPort,
    requestsPerSecond,
    trustProxy: false,
    clients: [],
    requiresKey: false,
  };
  const app = await NestFactory.create({ module: TestModule, controllers }, createAdapter(options, SILENT_LOG), {
    logger: false,
    abortOnError: false,
    bodyParser: false,
  });
  await configureHttp(app, options, SILENT_LOG);
  await app.init();
  onTestFinished(() => app.close());
  return app.getHttpAdapter().getInstance().ready();
}

test.each(['/admin/marked', '/admin/unmarked'])('%s needs the token, before any body is parsed', async (url) => {
  const server = await start();
  const badBody = { method: 'POST', payload: '{', headers: { 'content-type': 'application/json' } };
  for (const request of [{ method: 'GET' }, { method: 'HEAD' }, { headers: { authorization: 'Bearer x' } }, badBody]) {
    const reply = await server.inject({ url, ...request });
    expect([reply.statusCode, reply.headers['www-authenticate']]).toEqual([401, 'Bearer']);
    if (request.method !== 'HEAD') expect(reply.json()).toEqual({ error: 'Missing or wrong admin token' });
  }
  for (const [request, status] of [
    [{ method: 'GET', headers }, 200],
    [{ method: 'POST', headers }, 201],
    [{ ...badBody, headers: { ...badBody.headers, ...headers } }, 400],
  ]) {
    const reply = await server.inject({ url, ...request });
    expect([reply.statusCode, reply.headers['cache-control']]).toEqual([status, 'no-store']);
  }
  expect((await server.inject('/open')).statusCode).toBe(200);
});

test('with OPS_PORT, the admin token is exempt from the rate limit on both ports', async () => {
  const port = await freePort();
  const server = await start(port, 1);
  const listener = await listenForOperations(server, '127.0.0.1', port);
  onTestFinished(() => void listener.close());
  // The rate limit reads this clock, so all the requests fall into one window however slow the machine is.
  const clock = vi.spyOn(performance, 'now').mockReturnValue(performance.now());
  onTestFinished(() => clock.mockRestore());
  const statuses = async (headers) => [
    (await server.inject({ url: '/open', headers })).statusCode,
    (await fetch(`http://127.0.0.1:${port}/admin/marked`, { headers })).status,
  ];
  expect(await statuses({})).toEqual([200, 429]);
  expect(await statuses({ authorization: 'Bearer wrong' })).toEqual([429, 429]);
  expect(await statuses(headers)).toEqual([200, 200]);
});

test('with OPS_PORT, an admin route is found only there, and a public one only on the API', async () => {
  const port = await freePort();
  const server = await start(port);
  const listener = await listenForOperations(server, '127.0.0.1', port);
  onTestFinished(() => void listener.close());
  const statuses = async (url, headers) => [
    (await server.inject({ url, headers })).statusCode,
    (await fetch(`http://127.0.0.1:${port}${url}`, { headers })).status,
  ];
  expect(await statuses('/admin/marked', headers)).toEqual([404, 200]);
  expect(await statuses('/admin/marked', {})).toEqual([404, 401]);
  expect(await statuses('/open', {})).toEqual([200, 404]);
});
