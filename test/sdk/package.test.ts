import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { projectWithSdk, ROOT, run } from './support.js';

const program = (name) => `
import { api, buildDeposit, type Quote, Xrelay } from '${name}';
export const burnOf = (quote: Quote): \`0x\${string}\` =>
  buildDeposit(quote, { usdc: '', fallbackRecipient: '', remoteRecipient: '' }).burn.data;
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
