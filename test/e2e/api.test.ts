import { encodeBase58, randomBytes } from 'ethers';
import { describe, expect, test } from 'vitest';
import { randomHash } from '../../sandbox/messages.js';
import { sql } from '../support/database.js';
import { startRig } from '../support/rig.js';

const JSON_TYPE = { 'content-type': 'application/json' };
const NO_JOBS = { pending: 0, polling: 0, attested: 0, submitted: 0, confirmed: 0, failed: 0 };

describe('the HTTP API', () => {
  test('creates one job for fifty identical posts at once, whatever the case of the hash', async () => {
    const { api } = await startRig();
    const txHash = randomHash();
    const shouted = `0x${txHash.slice(2).toUpperCase()}`;
    const replies = await Promise.all(Array.from({ length: 50 }, () => api.post({ sourceDomain: 3, txHash: shouted })));

    expect(replies.filter(({ status }) => status === 201).map(({ body }) => body)).toEqual([
      { txHash, status: 'pending', message: 'Relay job created. Poll GET /relay/:txHash for status.' },
    ]);
    const repeat = { txHash, status: expect.stringMatching(/^p/), message: 'Relay job already exists.' };
    expect(replies.filter(({ status }) => status === 200).map(({ body }) => body)).toEqual(Array(49).fill(repeat));
    expect(await api.reaches({ txHash: shouted }, 'polling')).toMatchObject({ txHash, sourceDomain: 3 });
    expect((await api.request('/health')).body).toEqual({ status: 'healthy', jobs: { ...NO_JOBS, polling: 1 } });
  });

  test('refuses bad input with its cause, and stores nothing', async () => {
    const { api } = await startRig();
    const txHash = randomHash();
    const good = JSON.stringify({ sourceDomain: 3, txHash });
    const domains = [undefined, null, '3', 3.5, 0, 4, 17, -1, 2 ** 53, [3], true];
    const hashes = [
      undefined,
      null,
      7,
      '',
      txHash.slice(2),
      txHash.slice(0, -1),
      `${txHash}0`,
      `${txHash}\n`,
      [txHash],
    ];
    const cases = [
      ...domains.map((sourceDomain) => [
        JSON.stringify({ sourceDomain, txHash }),
        JSON_TYPE,
        400,
        'Invalid sourceDomain',
      ]),
      ...hashes.map((bad) => [
        JSON.stringify({ sourceDomain: 3, txHash: bad }),
        JSON_TYPE,
        400,
        'Invalid txHash format',
      ]),
      ['{}', JSON_TYPE, 400, 'Invalid sourceDomain'],
      [JSON.stringify({ sourceDomain: 5, txHash }), JSON_TYPE, 400, 'Invalid txHash format'],
      ...['null', '[]', '"text"'].map((body) => [body, JSON_TYPE, 400, 'Request body must be a JSON object']),
      [undefined, {}, 400, 'Request body must be a JSON object'],
      ['{"sourceDomain":', JSON_TYPE, 400, expect.stringContaining('not valid JSON')],
      ['', JSON_TYPE, 400, 'Request body must be a JSON object'],
      [good, { 'content-type': 'text/plain' }, 415, 'Content-Type must be application/json'],
      [good, { 'content-type': 'application/x-www-form-urlencoded' }, 415, 'Content-Type must be application/json'],
      [good.padEnd(16_385), JSON_TYPE, 413, 'Request body is over 16384 bytes'],
    ];
    for (const [body, headers, status, error] of cases) {
      const reply = await api.request('/relay', { method: 'POST', headers, body });
      expect({ sent: body?.trim(), status: reply.status, error: reply.body.error }).toEqual({
        sent: body?.trim(),
        status,
        error,
      });
    }
    expect(await api.counts()).toEqual(NO_JOBS);
    expect(
      (await api.request('/relay', { method: 'POST', headers: JSON_TYPE, body: good.padEnd(16_384) })).status,
    ).toBe(201);
    // As Notepad and PowerShell save it, and as a formatter does.
    const marked = `\uFEFF${JSON.stringify(JSON.parse(good), null, '\t').replaceAll('\n', '\r\n')}\r\n`;
    for (const body of [marked, Buffer.from(marked, 'utf16le'), Buffer.from(marked, 'utf16le').swap16()]) {
      const headers = { 'content-type': 'Application/JSON; charset=UTF-8' };
      const reply = await api.request('/relay', { method: 'POST', headers, body });
      expect(reply).toMatchObject({ status: 200, body: { txHash } });
    }

    for (const [path, status, error] of [
      [`/relay/${randomHash()}`, 404, 'Job not found'],
      [`/relay/${randomHash()}/transfers`, 404, 'Job not found'],
      [`/relay/${'a'.repeat(500)}`, 404, 'Job not found'],
      [`/relay/${'a'.repeat(16_000)}`, 404, 'Job not found'],
      [`/relay/${'a'.repeat(16_384)}`, 431, 'URL and headers are over 16384 bytes'],
      ["/relay/%00';--", 404, 'Job not found'],
      [`/relay/${txHash}?sourceDomain=base`, 400, 'Invalid sourceDomain'],
      ['/relay/%zz', 400, expect.stringContaining('not a valid url')],
      ['/nowhere', 404, 'Cannot GET /nowhere'],
    ]) {
      const reply = await api.request(path);
      expect({ path, status: reply.status, error: reply.body.error }).toEqual({ path, status, error });
    }
    expect((await api.request('/relay/%zz')).headers.get('access-control-allow-origin')).toBe('*');
  });

  test("relays from chains with their own hash formats, keeping base58's case", async () => {
    const { world, api } = await startRig();
    const solana = encodeBase58(new Uint8Array([0xab, ...randomBytes(63)]));
    const bare = randomHash().slice(2);
    for (const [sourceDomain, posted, stored] of [
      [5, solana, solana],
      [27, bare.toUpperCase(), bare],
      [25, '0x4AB', '0x4ab'],
    ]) {
      const burn = world.fabricate({ sourceDomain, txHash: stored });
      expect(await api.relay({ ...burn, txHash: posted })).toMatchObject({ txHash: stored, sourceDomain });
      expect(world.iris.requests.at(-1)).toMatchObject({ domain: sourceDomain, txHash: stored });
    }
    expect(await api.job({ txHash: solana.toLowerCase() })).toEqual({ error: 'Job not found' });
  });

  test('limits each address, as a trusted proxy names it, but never the probes', async () => {
    const { api } = await startRig({ API_RATE_LIMIT_PER_SECOND: '1', TRUST_PROXY: '127.0.0.1' });
    const from = (address) => ({ headers: { 'x-forwarded-for': address, origin: 'https://dapp.example' } });
    const burst = (path, init) => Promise.all(Array.from({ length: 40 }, (_, index) => api.request(path, init(index))));

    const refused = (await burst('/relay/0x1', () => from('203.0.113.1'))).find(({ status }) => status === 429);
    expect(refused.body).toEqual({ error: 'Too many requests' });
    expect(refused.headers.get('retry-after')).toBe('1');
    expect(refused.headers.get('access-control-allow-origin')).toBe('*');
    const statuses = (replies) => [...new Set(replies.map(({ status }) => status))];
    expect(statuses(await burst('/relay/0x1', (index) => from(`198.51.100.${index}`)))).toEqual([404]);
    expect(statuses(await burst('/health/ready', () => from('203.0.113.1')))).toEqual([200]);
    expect(statuses(await burst('/health/live', () => from('203.0.113.1')))).toEqual([200]);
  });

  test('ignores a forwarded address unless told to trust it', async () => {
    const { api } = await startRig({ API_RATE_LIMIT_PER_SECOND: '1' });
    const asOthers = Array.from({ length: 40 }, (_, index) => ({
      headers: { 'x-forwarded-for': `198.51.100.${index}` },
    }));
    const replies = await Promise.all(asOthers.map((init) => api.request('/relay/0x1', init)));
    expect(replies.map(({ status }) => status)).toContain(429);
  });

  test('answers preflights from any origin, and serves its documentation', async () => {
    const { api } = await startRig();
    const headers = {
      origin: 'https://dapp.example',
      'access-control-request-method': 'POST',
      'access-control-request-headers': 'content-type',
    };
    const preflight = await fetch(`${api.url}/relay`, { method: 'OPTIONS', headers });
    expect(preflight.status).toBe(204);
    expect(preflight.headers.get('access-control-allow-origin')).toBe('*');
    expect(preflight.headers.get('access-control-allow-headers')).toBe('content-type');

    expect(await (await fetch(`${api.url}/docs`)).text()).toContain('swagger-ui');
    expect((await fetch(`${api.url}/docs/swagger-ui-bundle.js`, { method: 'HEAD' })).status).toBe(200);
    const { paths, components } = (await api.request('/openapi.json')).body;
    expect(paths['/relay'].post.operationId).toBe('createRelay');
    expect(components.schemas.RelayRequest.required).toEqual(['sourceDomain', 'txHash']);
  });

  test('is unready and unhealthy, but alive, when its tables are gone', async () => {
    const { api, databaseUrl } = await startRig();
    // A renamed schema would not do, since a new connection finds the tables in whichever schema holds them.
    const tables = ['xrelay_migration', 'cctp_job', 'cctp_job_tally'];
    for (const table of tables) await sql(databaseUrl, `ALTER TABLE ${table} RENAME TO gone_${table}`);
    expect(await api.request('/health')).toMatchObject({ status: 500, body: { status: 'unhealthy' } });
    expect(await api.request('/health/ready')).toMatchObject({
      status: 503,
      body: { error: { database: { status: 'down' } } },
    });
    expect((await api.request('/health/live')).status).toBe(200);
    const reply = await api.post({ sourceDomain: 3, txHash: randomHash() });
    expect([reply.status, reply.body]).toEqual([500, { error: 'Internal server error' }]);

    for (const table of tables) await sql(databaseUrl, `ALTER TABLE gone_${table} RENAME TO ${table}`);
    expect((await api.request('/health/ready')).status).toBe(200);
  });
});
