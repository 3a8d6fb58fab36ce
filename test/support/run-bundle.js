// Runs what bundle.ts has made. It reuses the code that an earlier start compiled, which saves a third of a start.
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';

/** V8 compiles a function at its first call, so the cache is made once the service has done some work. */
const WARM_AFTER_MS = 4000;

// A test's service lives for seconds, which is too short for V8's optimizer to repay the CPU that it takes.
setFlagsFromString('--no-turbofan');
// V8 ignores a cache that was made under other flags, so those of `spareMemory` in commands.ts are set here too.
setFlagsFromString('--heap-growing-percent=50 --no-wasm-dynamic-tiering --no-wasm-tier-up');

const filename = resolve(import.meta.dirname, '../../node_modules/.cache/xrelay-bundle/service.cjs');
const cache = `${filename}.cache`;
const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
// Node gives a CommonJS file these names by wrapping it in such a function.
const source = `(exports, require, __filename) => {${readFileSync(filename, 'utf8')}\n}`;
const script = new Script(source, { filename, cachedData });

/** The cache is renamed into place, so that a service that starts meanwhile never reads half of it. */
function saveCache() {
  writeFileSync(`${cache}.${process.pid}`, script.createCachedData());
  renameSync(`${cache}.${process.pid}`, cache);
}

if (!cachedData) setTimeout(saveCache, WARM_AFTER_MS).unref();
script.runInThisContext()({}, createRequire(filename), filename);
