import { existsSync, readFileSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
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

test('the examples of docs/integrate.md run as they are written', async () => {
  const guide = await readFile(join(ROOT, 'docs/integrate.md'), 'utf8');
  const examples = [...guide.matchAll(/^```js\n(.*?)^```/gms)].map(([, code]) => code);
  const cwd = await projectWithSdk({ ethers: 'node_modules/ethers' });
  await writeFile(join(cwd, 'backend.json'), backend.output.stdout);
  await writeFile(join(cwd, 'deposit.mjs'), examples.join('\n'));

  const { stdout } = await run(process.execPath, ['deposit.mjs'], { cwd, timeout: 110_000 });
  expect(stdout.match(/^\S.*/gm)).toEqual([
    'xReserve will receive 99890000',
    'Confirmed: forwarded',
    'Final: forwarded',
    'Claimed: forwarded',
  ]);
});
