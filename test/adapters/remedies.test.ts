import { connectionFailure } from '../../src/infrastructure/postgres/database.js';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { diagnoseEndpoints } from '../../src/infrastructure/evm/diagnose-chain.js';

test.for([
  [429, 'warn', /RPC_RATE_LIMIT_PER_SECOND.*rateLimitPerSecond/],
  [502, 'fail', /Check that URL in ETHEREUM_RPC_URL/],
] as const)('an endpoint that answers HTTP %i gets the verdict %s', async ([status, verdict, remedy]) => {
  const server = createServer((_, response) => response.writeHead(status).end()).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const urls = [`http://127.0.0.1:${(server.address() as AddressInfo).port}`];
  const options = { chainId: 1, urls, timeoutMs: 30_000, intervalMs: 1000 };
  const findings = await diagnoseEndpoints(options, 'finalized', 'ETHEREUM_RPC_URL');
  expect(findings).toMatchObject([{ verdict, remedy: expect.stringMatching(remedy) }]);
});

test.for(['a string', 'a non-empty string'])('explains the complaint that a database password must be %s', (kind) => {
  const error = new Error(`SASL: SCRAM-SERVER-FIRST-MESSAGE: client password must be ${kind}`);
  expect(connectionFailure(error).message).toContain('The server wants a password, and the URL has none');
});
