import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { run } from './install.js';

const EXPECTED = [
  /^(LICENSE|README\.md|\.env\.example|package\.json|openapi\.json|schema\.graphql|xrelay\.schema\.json)$/,
  /^npm-shrinkwrap\.json$/,
  /^abi\/[^/]+\.json$/,
  /^dist\/.+\.js$/,
  /^dist\/console\/.+\.(html|css|svg)$/,
  /^dist\/infrastructure\/hyperlane\/registry-extract\.json$/,
  /^dist\/sandbox\/contracts\.json$/,
  /^sdk\/dist\/.+\.(js|d\.ts)$/,
];

export async function checkContents({ folder }) {
  const find = ['.', '-name', 'node_modules', '-prune', '-o', '-type', 'f', '-print'];
  const files = (await run('find', find, { cwd: folder })).match(/(?<=^\.\/).+/gm);
  const strays = files.filter((file) => !EXPECTED.some((pattern) => pattern.test(file)));
  assert.deepEqual(strays, [], 'The package holds files that nothing needs');

  const { exports } = JSON.parse(await readFile(join(folder, 'package.json'), 'utf8'));
  const promised = Object.values(exports).flatMap((to) => (typeof to === 'string' ? to : Object.values(to)));
  const missing = [...promised, 'LICENSE', '.env.example'].filter((file) => !existsSync(join(folder, file)));
  assert.deepEqual(missing, [], 'The package lacks files');
}
