import { existsSync, readFileSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { hexlify, id, toUtf8Bytes } from 'ethers';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { CANTON_PARTY } from '../../sandbox/addresses.js';
import { usdc, vault, xReserve } from '../../sandbox/contracts.js';
import { callRpc } from '../../sandbox/rpc.js';
import { CHROMIUM, launchChromium, NO_CHROMIUM } from '../support/chromium.js';
import { projectWithSdk, ROOT, run, serve, startBackend } from './support.js';

let backend;
beforeAll(async () => {
  backend = await startBackend(['--router', 'relay-fee']);
});
afterAll(() => backend?.stop());

test('the SDK makes a deposit in Chromium, from its built files', async ({ skip }) => {
  if (!CHROMIUM) skip(NO_CHROMIUM);
  const files = { '/': 'test/sdk/page.html', '/ethers.js': 'node_modules/ethers/dist/ethers.min.js' };
  const origin = await serve(({ url }, response) => {
    if (url === '/backend') return response.end(JSON.stringify(backend.summary));
    const path = join(ROOT, files[url] ?? url.replace(/^\/sdk\//, 'sdk/dist/'));
    if (!existsSync(path)) return response.writeHead(404).end();
    response.writeHead(200, { 'content-type': url === '/' ? 'text/html' : 'text/javascript' }).end(readFileSync(path));
  });

  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(90_000);
  const problems = [];
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('requestfailed', (request) => problems.push(request.url()));
  await page.goto(origin);
  expect(problems).toEqual([]);

  await page.click('button');
  expect(await page.textContent('output:not(:empty)')).toBe(
    `forwarded 49900000 through ${backend.summary.ethereum.router}`,
  );
});

test('the examples of docs/integrate.md run as they are written, and the USDC arrives', async () => {
  const guide = await readFile(join(ROOT, 'docs/integrate.md'), 'utf8');
  const examples = [...guide.matchAll(/^```js\n(.*?)^```/gms)].map(([, code]) => code);
  const cwd = await projectWithSdk({ ethers: 'node_modules/ethers' });
  await writeFile(join(cwd, 'backend.json'), backend.output.stdout);
  await writeFile(join(cwd, 'send.mjs'), examples.join('\n'));

  const { rpcUrl, xReserve: address } = backend.summary.ethereum;
  const fromBlock = await callRpc(rpcUrl, 'eth_blockNumber', []);
  const { stdout } = await run(process.execPath, ['send.mjs'], { cwd, timeout: 110_000 });
  expect(stdout.match(/^\S.*/gm)).toEqual([
    'The wallet will receive at least 24997250',
    'Confirmed: minted',
    'Final: minted',
    'Vault: executed',
    'xReserve will receive at least 99889000',
    'Deposit: forwarded',
    'The wallet will receive at least 4999450',
    'Claimed: minted',
  ]);

  const topics = [xReserve.abi.getEvent('DepositedToRemote').topicHash, null, null, id(CANTON_PARTY)];
  const logs = await callRpc(rpcUrl, 'eth_getLogs', [{ address, topics, fromBlock }]);
  const hook = hexlify(toUtf8Bytes(CANTON_PARTY));
  expect(logs.map((log) => xReserve.abi.parseLog(log).args.hookData)).toEqual([hook]);

  const { arbitrum, accounts } = backend.summary;
  const read = async (call) => BigInt(await callRpc(arbitrum.rpcUrl, 'eth_call', [call, 'latest']));
  const payee = accounts[1].address;
  // Circle takes one basis point of the two fast payouts, and nothing of the vault's standard transfer.
  expect(await read({ ...usdc.call('balanceOf', payee), to: arbitrum.usdc })).toBe(29_997_000n);
  expect(await read(vault.call('credited', payee))).toBe(10_000_000n);
});
