import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { projectWithSdk, ROOT, run } from './support.js';

const program = (name) => `
import { api, buildClaim, buildDeposit, buildTransfer, type DepositOptions, encodeHookData, type Quote, type RouteQuote, verifyWebhook, Xrelay } from '${name}';
export const burnOf = (quote: Quote): \`0x\${string}\` =>
  buildDeposit(quote, { usdc: '', fallbackRecipient: '', remoteRecipient: '' }).burn.data;
export const rawOf = (options: DepositOptions): string => options.remoteRecipient;
const payee = { fallbackRecipient: '', recipient: '' };
export const hooksOf = (quote: Quote) => [buildDeposit(quote, { ...payee, usdc: '' }).hookData, encodeHookData(quote, payee)];
export const routed = (quote: RouteQuote) => [buildTransfer(quote, { recipient: '' }), buildDeposit(quote, payee)];
export const senderOf = async (xrelay: Xrelay) => buildClaim({}, { routes: await xrelay.routes() }).onlySender;
export const finalOf = (request: Request, body: string): boolean[] =>
  verifyWebhook(body, request.headers, '').transfers.map(({ finalized }) => finalized);
// @ts-expect-error There is no such speed.
export const slow = (xrelay: Xrelay) => xrelay.quote({ sourceDomain: 6, remoteDomain: 1, amount: 1n, speed: 'slow' });
console.log(typeof api.getHealth, typeof Xrelay);
`;

test('xrelay-sdk and xrelay/sdk both resolve, with types', async () => {
  const cwd = await projectWithSdk({ xrelay: '.' });
  await writeFile(join(cwd, 'own.mts'), program('xrelay-sdk'));
  await writeFile(join(cwd, 'main.mts'), program('xrelay/sdk'));
  const tsc = [
    join(ROOT, 'node_modules/typescript/bin/tsc'),
    '--strict',
    '--module',
    'nodenext',
    '--skipDefaultLibCheck',
  ];
  const compiled = await run(process.execPath, [...tsc, 'own.mts', 'main.mts'], { cwd }).catch((error) => error);
  expect(compiled.stdout).toBe('');
  for (const file of ['own.mjs', 'main.mjs']) {
    expect((await run(process.execPath, [file], { cwd })).stdout).toBe('function function\n');
  }
});

test('the packed SDK carries the licence of each library that is bundled into it', async () => {
  const bundle = await readFile(join(await projectWithSdk(), 'node_modules/xrelay-sdk/dist/index.js'), 'utf8');
  for (const name of ['@noble/curves', '@noble/hashes', '@scure/base']) {
    expect(bundle).toContain(`This file includes ${name} `);
    expect(bundle).toContain((await readFile(join(ROOT, 'node_modules', name, 'LICENSE'), 'utf8')).trim());
  }
});
