import { execFile } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { freePort } from '../../sandbox/process.js';
import { ADMIN_TOKEN } from '../support/admin.js';
import { Api } from '../support/api.js';
import { configFile, startHyperlaneChain } from '../support/chains.js';
import { tempFolder } from '../support/database.js';
import { DOCUMENT, expectDocumented, expectToFit, operationsOf, validatorOf } from '../support/openapi.js';
import { openStream, startReceiver } from '../support/push.js';
import { startRig } from '../support/rig.js';

const CLIENT_KEY = 'a-key-that-only-this-test-knows';
const CHAIN_ID = 2 ** 31 + 1;

/** Lists what Redocly's recommended rules find in a file, warnings too. */
async function lint(file) {
  const env = { ...process.env, REDOCLY_TELEMETRY: 'off', REDOCLY_SUPPRESS_UPDATE_NOTICE: 'true' };
  const args = ['lint', '--extends=recommended', '--format=json', file];
  const { stdout } = await promisify(execFile)('node_modules/.bin/redocly', args, { env }).catch((failed) => failed);
  return JSON.parse(stdout).problems.map(({ severity, ruleId, location }) => [severity, ruleId, location[0].pointer]);
}

/** No request to a probe or to the metrics can be wrong, so they have no 4xx answer to describe. */
const warningsFor = (...paths) =>
  paths.map((path) => ['warn', 'operation-4xx-response', `#/paths/${path.replaceAll('/', '~1')}/get/responses`]);

function partsOf(document, isWanted) {
  const parts = [];
  JSON.stringify(document, (key, value) => (isWanted(key, value) && parts.push(value), value));
  return parts;
}

const resolved = (schema) => DOCUMENT.components.schemas[schema.$ref?.split('/').at(-1)] ?? schema;

/** The request that Swagger's page sends after "Try it out", once the path's blanks are filled in. */
function exampleRequest({ path, method, parameters, requestBody, security }, blanks) {
  const query = parameters
    .filter((parameter) => parameter.in === 'query')
    .map(({ name, example, schema }) => [name, example ?? schema.example ?? schema.default])
    .filter(([, value]) => value !== undefined);
  const token = { bearer: ADMIN_TOKEN, clientKey: CLIENT_KEY }[security.flatMap(Object.keys)[0]];
  const headers = { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) };
  const body = requestBody && JSON.stringify(resolved(requestBody.content['application/json'].schema).example);
  const url = `${path.replaceAll(/\{(\w+)\}/g, (_all, name) => blanks[name] ?? '1')}?${new URLSearchParams(query)}`;
  return [url, { method, headers, body }];
}

describe('openapi.json', () => {
  test("passes Redocly's recommended rules", async () => {
    expect((await lint('openapi.json')).sort()).toEqual(warningsFor('/health/live', '/health/ready', '/metrics'));
  });

  test('has only schemas that ajv compiles strictly, and a format that holds each integer', () => {
    const schemas = [...Object.values(DOCUMENT.components.schemas), ...partsOf(DOCUMENT, (key) => key === 'schema')];
    for (const schema of schemas) expect(() => validatorOf(schema)).not.toThrow();
    const integers = partsOf(DOCUMENT, (_key, value) => value?.type === 'integer');
    expect(integers.length).toBeGreaterThan(50);
    expect(integers.filter(({ format, maximum }) => format !== 'int64' && !(maximum < 2 ** 31))).toEqual([]);
  });

  test('has an example of each body and required query parameter, and of no optional parameter', () => {
    for (const { operationId, parameters, requestBody } of operationsOf(DOCUMENT)) {
      const body = requestBody && resolved(requestBody.content['application/json'].schema);
      if (body) expectToFit(body, body.example, `The example of ${operationId}`);
      for (const { name, required, example, schema } of parameters.filter((parameter) => parameter.in === 'query'))
        expect((example ?? schema.example) !== undefined, `${name} of ${operationId}`).toBe(required);
    }
  });

  test('does not fit an answer with a wrong field, an undocumented field or an undocumented status', () => {
    const check = (status, body) => () => expectDocumented('GET', '/relay/0x/transfers', status, body);
    expect(check(200, { waitingFor: null, transfers: [] })).not.toThrow();
    expect(check(200, { waitingFor: {}, transfers: [] })).toThrow('/waitingFor');
    expect(check(200, { waitingFor: null, transfers: [], extra: 1 })).toThrow('extra');
    expect(check(418, { error: 'A teapot' })).toThrow('is not in openapi.json');
  });
});

describe('a service with OPS_PORT', () => {
  async function start() {
    const [port, chain, receiver] = await Promise.all([freePort(), startHyperlaneChain(CHAIN_ID, 7), startReceiver()]);
    const clients = { shop: { keys: CLIENT_KEY, routes: ['default'] } };
    const CONFIG_FILE = await configFile({ chains: { wide: chain.entry }, clients });
    const rig = await startRig({ ADMIN_TOKEN, OPS_PORT: String(port), CONFIG_FILE, ...receiver.env });
    return { ...rig, chain, receiver, ops: new Api(`http://127.0.0.1:${port}`) };
  }

  test("describes each port's own routes, and answers their examples and sends events as described", async () => {
    const { world, chain, receiver, api, ops } = await start();
    const burn = world.fabricate({ sourceDomain: 3 });
    await api.post(burn);
    const stream = await openStream(api, burn);
    await api.reaches(burn, 'confirmed');
    const { id } = await chain.dispatch(8);
    await expect.poll(async () => (await api.request(`/hyperlane/messages/${id}`)).status).toBe(200);

    const [folder, statuses, paths] = [await tempFolder(), {}, []];
    const blanks = { txHash: burn.txHash, name: 'default', address: world.relayer.address, chainId: CHAIN_ID };
    for (const port of [api, ops]) {
      const { body: document } = await port.request('/openapi.json');
      await writeFile(join(folder, 'served.json'), JSON.stringify(document));
      const warnings = warningsFor('/health/live', '/health/ready', ...(port === ops ? ['/metrics'] : []));
      expect((await lint(join(folder, 'served.json'))).sort()).toEqual(warnings);
      paths.push(Object.keys(document.paths));

      const read = async (path) => (await fetch(port.url + path)).text();
      expect(await read('/docs')).toContain('swagger-ui');
      expect((await fetch(`${port.url}/docs/swagger-ui-bundle.js`, { method: 'HEAD' })).status).toBe(200);
      expect((await read('/docs/swagger-ui-init.js')).includes('"/admin/pause"')).toBe(port === ops);

      for (const operation of operationsOf(document)) {
        if (['getMetrics', 'streamRelayEvents'].includes(operation.operationId)) continue;
        const isMessage = operation.path.startsWith('/hyperlane');
        const { status, body } = await port.request(
          ...exampleRequest(operation, { ...blanks, ...(isMessage && { id }) }),
        );
        if (status >= 300) statuses[operation.operationId] = `${status} ${body.error}`;
      }
    }
    // These need another state than the test has made, or a parameter that only some routes take.
    expect(statuses).toEqual({
      retryJob: expect.stringMatching(/^409/),
      releaseJob: expect.stringMatching(/^409/),
      cancelJob: expect.stringMatching(/^409/),
      rewindChain: expect.stringMatching(/^409/),
      resendDelivery: expect.stringMatching(/^404 (?!Cannot)/),
      getRouteQuote: expect.stringMatching(/^400 Invalid remoteDomain/),
    });
    const ports = (path) => paths.map((served) => served.includes(path));
    expect(['/relay', '/admin/pause', '/metrics', '/chains'].map(ports)).toEqual([
      [true, false],
      [false, true],
      [false, true],
      [true, true],
    ]);
    const ofLanesThatAreOn = Object.keys(DOCUMENT.paths).filter((path) => !path.includes('/interop/'));
    expect(new Set(paths.flat())).toEqual(new Set(ofLanesThatAreOn));

    await expect.poll(() => receiver.taken.map(({ type }) => type)).toContain('relay.confirmed');
    const [webhook] = Object.values(DOCUMENT.paths['/relay'].post.callbacks.events);
    for (const delivery of receiver.taken) {
      // The receiver adds these two from the headers.
      const body = Object.fromEntries(Object.entries(delivery).filter(([key]) => !['id', 'traceparent'].includes(key)));
      expectToFit(webhook.post.requestBody.content['application/json'].schema, body, delivery.type);
    }
    await expect.poll(() => stream.events().at(-1)?.status).toBe('confirmed');
    const job = stream.events().at(-1);
    delete job.id;
    expectToFit(DOCUMENT.components.schemas.RelayJob, job, 'A streamed event');
  });
});
