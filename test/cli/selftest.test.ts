import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { sandboxKey } from '../../sandbox/addresses.js';
import { callRpc } from '../../sandbox/rpc.js';
import { serve, startBackend } from '../sdk/support.js';
import { tempFolder } from '../support/database.js';
import { xrelay } from './run.js';

let backend, summary, account;
beforeAll(async () => {
  backend = await startBackend(['--slow-attestation=0', '--router=relay-fee']);
  ({ summary } = backend);
  [account] = summary.accounts;
});
afterAll(() => backend?.stop());

const variables = (changes = {}) => ({
  SELFTEST_URL: summary.apiUrl,
  SELFTEST_PRIVATE_KEY: account.privateKey,
  SELFTEST_SOURCE_RPC_URL: summary.source.rpcUrl,
  SELFTEST_DESTINATION_RPC_URL: summary.arbitrum.rpcUrl,
  IRIS_API_URL: summary.irisUrl,
  ...changes,
});

async function selftest(args, changes) {
  const { code, stdout, stderr } = await xrelay(['selftest', '--json', ...args], variables(changes));
  const report = JSON.parse(stdout);
  const failed = report.checks.filter(({ result }) => result === 'failed');
  return { code, ...report, failed, output: stdout + stderr };
}

const sentCount = () => callRpc(summary.source.rpcUrl, 'eth_getTransactionCount', [account.address, 'pending']);

/** Stands in front of a server, and lets `change` rewrite each JSON reply. */
function tampered(target, change) {
  return serve(async (request, response) => {
    const { method, url } = request;
    const body = (await text(request)) || undefined;
    const path = url.startsWith('/rpc/') ? '' : url;
    const reply = await fetch(target + path, { method, body, headers: body && { 'content-type': 'application/json' } });
    const json = await reply.json();
    response.writeHead(reply.status).end(JSON.stringify(change(json, body ? JSON.parse(body) : {}) ?? json));
  });
}

test('passes on a wrapper, with the endpoints of xrelay.yaml and a key from a file', async () => {
  const folder = await tempFolder();
  const chain = ({ chainId, rpcUrl }) => ({ chainId, rpc: [rpcUrl] });
  const chains = { base: chain(summary.source), arbitrum: chain(summary.arbitrum) };
  await writeFile(join(folder, 'xrelay.yaml'), JSON.stringify({ chains }));
  await writeFile(join(folder, 'key'), summary.client.key);
  const run = await selftest(['--route=vault', '--from=base', '--hook-data=0x'], {
    SELFTEST_SOURCE_RPC_URL: '',
    SELFTEST_DESTINATION_RPC_URL: '',
    SELFTEST_API_KEY_FILE: join(folder, 'key'),
    CONFIG_FILE: join(folder, 'xrelay.yaml'),
  });
  expect(run).toMatchObject({ code: 0, verdict: 'passed', reason: null, unexpected: [], nextSteps: [] });
  expect(run.stages.map(({ name }) => name).join()).toBe('preflight,approval,burn,attestation,delivery,finality');
  expect(run.checks.map(({ result }) => result)).toEqual(Array(8).fill('ok'));
});

test('passes on a router, and tells what Iris and a node said without a secret', async () => {
  const secret = 'token-of-the-provider';
  const node = await tampered(summary.ethereum.rpcUrl, ({ id }, { method, params }) => {
    if (method === 'eth_simulateV1') return { id, error: { code: -32601, message: 'method not found' } };
    return params[0] === 'finalized' ? { id, result: null } : undefined;
  });
  const iris = await tampered(summary.irisUrl, ({ messages }) => {
    const novelty = `${node}/rpc/${secret} ${secret} ${account.privateKey} \u202e`;
    return messages && { messages: messages.map((entry) => ({ ...entry, novelty })) };
  });
  const args = ['--route=default', '--remote-domain=10001', `--recipient=${summary.recipient}`, '--finality=2'];
  const run = await selftest(args, { SELFTEST_DESTINATION_RPC_URL: `${node}/rpc/${secret}`, IRIS_API_URL: iris });
  expect(run).toMatchObject({ code: 0, verdict: 'passed' });
  expect(run.unexpected).toEqual(
    expect.arrayContaining([
      { from: 'destination node', text: expect.stringContaining('no `finalized` tag') },
      { from: 'destination node', text: expect.stringContaining('no eth_simulateV1') },
      { from: 'Iris', text: expect.stringContaining('Unknown field "novelty"') },
    ]),
  );
  for (const hidden of [secret, node, account.privateKey.slice(2), '\u202e']) expect(run.output).not.toContain(hidden);
});

test('fails when the balances do not move', async () => {
  const frozen = (url) =>
    tampered(url, ({ id }, { params }) =>
      params[0]?.data?.startsWith('0x70a08231') ? { id, result: `0x${'f'.repeat(8).padStart(64, '0')}` } : undefined,
    );
  const run = await selftest(['--route=payouts'], {
    SELFTEST_SOURCE_RPC_URL: await frozen(summary.source.rpcUrl),
    SELFTEST_DESTINATION_RPC_URL: await frozen(summary.arbitrum.rpcUrl),
  });
  expect(run).toMatchObject({ code: 1, failed: [{ name: 'source balance' }, { name: 'recipient balance' }] });
});

test('resumes an interrupted run without burning again, and fails on a misreport', async () => {
  const slow = (attestationSeconds) =>
    fetch(summary.switchesUrl, { method: 'POST', body: JSON.stringify({ attestationSeconds }) });
  await slow(600);
  const args = [resolve('dist/main.js'), 'selftest', '--route=payouts'];
  const child = spawn(process.execPath, args, { cwd: await tempFolder(), env: variables() });
  onTestFinished(() => void child.kill());
  let progress = '';
  child.stderr.on('data', (chunk) => (progress += chunk));
  await expect.poll(() => progress).toContain('The job is');
  child.kill('SIGINT');
  const [stdout, [code]] = await Promise.all([text(child.stdout), once(child, 'exit')]);
  const [, hash] = /Burn: (0x\w{64})/.exec(progress);
  expect([code, stdout]).toEqual([3, expect.stringContaining(`--resume ${hash}`)]);

  await slow(0);
  const [resume, sent] = [['--route=payouts', `--resume=${hash}`], await sentCount()];
  expect(await selftest(resume)).toMatchObject({ code: 0, burnTxHash: hash });

  const service = await tampered(summary.apiUrl, ({ transfers }) => {
    for (const transfer of transfers ?? []) transfer.amountReceived = '5';
  });
  const behind = await tampered(summary.arbitrum.rpcUrl, ({ result }, { params }) => {
    if (params[0] === 'finalized') result.number = '0x1';
  });
  expect(await selftest(resume, { SELFTEST_URL: service, SELFTEST_DESTINATION_RPC_URL: behind })).toMatchObject({
    code: 1,
    failed: [{ detail: expect.stringContaining('amountReceived is reported as 5') }, { name: 'finality' }],
  });
  expect(await sentCount()).toBe(sent);
});

const onMainnet = () =>
  tampered(summary.source.rpcUrl, ({ id }, { method }) => (method === 'eth_chainId' ? { id, result: '0x1' } : null));
const inflating = () => tampered(summary.apiUrl, (json) => json.fees && { ...json, amount: '9000000' });

test.each([
  ['is a mainnet', [], async () => ({ SELFTEST_SOURCE_RPC_URL: await onMainnet() })],
  ['differs from what was asked for, in amount', [], async () => ({ SELFTEST_URL: await inflating() })],
  ['does not know the key', [], () => ({ SELFTEST_API_KEY: 'a-key-that-nobody-has' })],
  ['has 0 USDC', [], () => ({ SELFTEST_PRIVATE_KEY: sandboxKey('pauper').privateKey })],
  ['below_minimum', ['--amount=0.5'], () => ({})],
  ['needs --remote-domain', ['--route=default'], () => ({ SELFTEST_DESTINATION_RPC_URL: summary.ethereum.rpcUrl })],
])('refuses before it sends anything: %s', async (reason, args, changes) => {
  const sent = await sentCount();
  const run = await selftest(['--route=payouts', ...args], await changes());
  expect(run).toMatchObject({ code: 2, verdict: 'refused', reason: expect.stringContaining(reason) });
  expect(await sentCount()).toBe(sent);
});
