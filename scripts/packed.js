// Other projects' packages, for their bytecode and data. They are unpacked and never installed, so no script of theirs runs.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';

const run = promisify(execFile);
const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'xrelay', 'packages');

/** The folder of `name@version`, fetched from npm the first time. */
export async function packed(spec) {
  const folder = join(CACHE, spec.replace(/[^\w.@-]/g, '_'));
  if (existsSync(folder)) return folder;
  await mkdir(CACHE, { recursive: true });
  const scratch = await mkdtemp(join(CACHE, '.unpacking-'));
  try {
    await run('npm', ['pack', spec, '--silent', '--ignore-scripts'], { cwd: scratch });
    await run('tar', ['-xzf', (await readdir(scratch))[0]], { cwd: scratch });
    // Another test may have been quicker.
    await rename(join(scratch, 'package'), folder).catch((error) => existsSync(folder) || Promise.reject(error));
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
  return folder;
}
