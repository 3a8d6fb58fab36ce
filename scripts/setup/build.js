import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inProject, run, say } from './shell.js';

const STAMP = inProject('dist', '.build-stamp');
const SOURCES = [
  'src',
  'sandbox',
  'console',
  'sdk/bundle.js',
  'sdk/licence-notices.js',
  'sdk/src',
  'sdk/tsconfig.json',
  'abi',
  'scripts/compile-contracts.js',
];
const ENTRY_POINTS = ['dist/main.js', 'dist/console/main.js', 'sdk/dist/index.js'];
/** Slow to make, and it holds the hash of its own sources. */
const COMPILED_CONTRACTS = join('dist', 'sandbox', 'contracts.json');
const CONFIGS = /^(package(-lock)?|nest-cli|tsconfig.*)\.json$/;

export function ensureBuild() {
  // Taken before the build, so that a file saved while it runs causes another.
  const inputs = hashInputs();
  if (existsSync(STAMP) && readFileSync(STAMP, 'utf8') === stamp(inputs)) return;
  say('building');
  removeOutput();
  run('npm run --silent build');
  writeFileSync(STAMP, stamp(inputs));
}

/** tsc leaves behind what it made of a file that has since moved, and `npm pack` would ship that. */
function removeOutput() {
  const stale = ['dist', 'sdk/dist'].flatMap(filesUnder).filter((file) => file !== COMPILED_CONTRACTS);
  for (const file of stale) rmSync(inProject(file));
}

/** An entry point's time reveals that it is gone, or was built by hand from inputs unknown. */
function stamp(inputs) {
  const times = ENTRY_POINTS.map((path) => statSync(inProject(path), { throwIfNoEntry: false })?.mtimeMs);
  return `${inputs} ${times.join(' ')}\n`;
}

/** Contents rather than times, which miss a deleted file and change on every checkout. */
function hashInputs() {
  const configs = readdirSync(inProject()).filter((name) => CONFIGS.test(name));
  const hash = createHash('sha256');
  for (const file of [...SOURCES, ...configs].flatMap(filesUnder).sort()) {
    hash.update(`${file}\0`).update(readFileSync(inProject(file)));
  }
  return hash.digest('hex');
}

function filesUnder(path) {
  const entry = statSync(inProject(path), { throwIfNoEntry: false });
  if (!entry?.isDirectory()) return entry?.isFile() ? [path] : [];
  return readdirSync(inProject(path)).flatMap((name) => filesUnder(join(path, name)));
}
