import { existsSync, readFileSync } from 'node:fs';
import { inProject, run, say } from './shell.js';

export function ensureDependencies() {
  if (matchesLockFile()) return;
  say('installing the npm packages');
  // --include wins over NODE_ENV=production and over `omit` in the user's npm configuration.
  // --no-dry-run undoes what `npm pack --dry-run` hands down.
  run('npm ci --include=dev --include=optional --no-dry-run --no-audit --no-fund --loglevel=error');
}

function matchesLockFile() {
  // npm writes this file last, so an interrupted install lacks it.
  if (!existsSync(inProject('node_modules', '.package-lock.json'))) return false;

  const { '': project, ...packages } = readJson('package-lock.json').packages;
  const direct = Object.keys(project.optionalDependencies ?? {}).map((name) => `node_modules/${name}`);
  return Object.entries(packages).every(([path, locked]) => {
    if (locked.link) return existsSync(inProject(path));
    const installed = installedVersion(path);
    // The lock file lists every platform's optional packages.
    if (installed === undefined) return locked.optional && !direct.includes(path);
    return installed === locked.version;
  });
}

function installedVersion(path) {
  try {
    return readJson(path, 'package.json').version.replace(/^v|\+.*$/g, '');
  } catch {
    return undefined;
  }
}

function readJson(...names) {
  return JSON.parse(readFileSync(inProject(...names), 'utf8'));
}
