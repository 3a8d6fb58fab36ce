// npm never packs package-lock.json. It does pack npm-shrinkwrap.json, which is here only while a pack lasts.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { inProject } from './setup/shell.js';

const FILE = inProject('npm-shrinkwrap.json');

/** Finds a dependency as Node would: in the package's own node_modules, and then in those of its parents. */
function locate(packages, from, name) {
  const path = `${from && `${from}/`}node_modules/${name}`;
  if (path in packages) return path;
  return from ? locate(packages, from.slice(0, Math.max(0, from.lastIndexOf('/node_modules/'))), name) : undefined;
}

/** The lock file's `dev` marks are not enough: they keep a development tool, such as TypeScript, that is an optional peer. */
function neededPaths(packages) {
  const paths = new Set(['']);
  for (const from of paths) {
    const { dependencies, optionalDependencies, peerDependencies = {}, peerDependenciesMeta = {} } = packages[from];
    const peers = Object.keys(peerDependencies).filter((name) => !peerDependenciesMeta[name]?.optional);
    for (const name of [...Object.keys({ ...dependencies, ...optionalDependencies }), ...peers]) {
      const path = locate(packages, from, name);
      if (path) paths.add(path);
      else if (!optionalDependencies?.[name]) throw new Error(`package-lock.json lacks ${name}. Run: npm install`);
    }
  }
  return [...paths].sort();
}

/** The lock file, without the development dependencies and without the registry that each package came from. */
function productionLock() {
  const lock = JSON.parse(readFileSync(inProject('package-lock.json'), 'utf8'));
  const leftOut = { resolved: undefined, devDependencies: undefined, devOptional: undefined };
  const entries = neededPaths(lock.packages).map((path) => [path, { ...lock.packages[path], ...leftOut }]);
  return { ...lock, packages: Object.fromEntries(entries) };
}

export const writeShrinkwrap = () => writeFileSync(FILE, `${JSON.stringify(productionLock(), null, 2)}\n`);

/** Left in a checkout, the file would take the place of package-lock.json. */
export const removeShrinkwrap = () => rmSync(FILE, { force: true });
