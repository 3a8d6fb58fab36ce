import assert from 'node:assert/strict';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { inProject } from '../setup/shell.js';
import { run } from './install.js';

const PROGRAM = `
import { api, buildDeposit, type Quote, Xrelay } from 'xrelay/sdk';
export const burnOf = (quote: Quote): \`0x\${string}\` =>
  buildDeposit(quote, { usdc: '', fallbackRecipient: '', remoteRecipient: '' }).burn.data;
// @ts-expect-error There is no such speed.
export const slow = (xrelay: Xrelay) => xrelay.quote({ sourceDomain: 6, remoteDomain: 1, amount: 1n, speed: 'slow' });
console.log(typeof api.getHealth, typeof Xrelay);
`;

/** A server has Node's types and not the DOM's, and a page the reverse. */
const PROJECTS = {
  server: { module: 'nodenext', lib: ['es2022'], types: ['node'], typeRoots: [inProject('node_modules/@types')] },
  page: { module: 'esnext', moduleResolution: 'bundler', lib: ['es2022', 'dom'], types: [] },
};

export async function checkSdk(_installed, cwd) {
  await writeFile(join(cwd, 'main.mts'), PROGRAM);
  for (const [name, options] of Object.entries(PROJECTS)) {
    const compilerOptions = { ...options, target: 'es2022', strict: true, skipDefaultLibCheck: true, outDir: name };
    await writeFile(join(cwd, 'tsconfig.json'), JSON.stringify({ compilerOptions, files: ['main.mts'] }));
    await run(process.execPath, [inProject('node_modules/typescript/bin/tsc')], { cwd });
    assert.equal(await run(process.execPath, [join(name, 'main.mjs')], { cwd }), 'function function\n');
  }
}
