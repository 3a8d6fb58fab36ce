import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { inProject } from '../setup/shell.js';
import { run } from './install.js';

const readJson = async (...names) => JSON.parse(await readFile(join(...names), 'utf8'));

/** Every installed package is where the checkout's lock file has it, at that version, and is no development tool. */
export async function checkPins({ folder }) {
  assert(!existsSync(inProject('npm-shrinkwrap.json')), 'The pack left npm-shrinkwrap.json in the checkout');
  const shrinkwrap = await readFile(join(folder, 'npm-shrinkwrap.json'), 'utf8');
  assert.doesNotMatch(shrinkwrap, /"resolved"/, 'The shrinkwrap names a registry');

  assert(existsSync(join(folder, 'node_modules')), 'npm ignored the shrinkwrap, as version 12 and later do');
  const { packages } = await readJson(inProject('package-lock.json'));
  const manifests = (await run('find', ['node_modules', '-name', 'package.json'], { cwd: folder })).trim().split('\n');
  const paths = manifests.map(dirname).filter((path) => /^(\/?node_modules\/(@[^/]+\/)?[^/]+)+$/.test(path));
  const wrong = [];
  for (const path of paths) {
    const { version } = await readJson(folder, path, 'package.json');
    const locked = packages[path];
    if (version.replace(/^v|\+.*$/g, '') !== locked?.version || locked.dev) wrong.push(`${path} ${version}`);
  }
  assert.deepEqual(wrong, [], 'The lock file has other versions of these, or has them only for development');

  const required = Object.entries(JSON.parse(shrinkwrap).packages).filter(([path, { optional }]) => path && !optional);
  const missing = required.map(([path]) => path).filter((path) => !paths.includes(path));
  assert.deepEqual(missing, [], 'These were not installed from the shrinkwrap');
}
