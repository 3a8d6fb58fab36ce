import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { test } from 'vitest';

/** Where scripts/install-test-tools.sh puts them. */
const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'xrelay');
const FOLDERS = [join(CACHE, 'conda/bin'), join(CACHE, 'debian/usr/bin'), ...process.env.PATH.split(delimiter)];

/** A program, and a `test` that is skipped without it. In CI nothing is skipped, so `run` fails. */
export function tool(name: string) {
  const path = FOLDERS.map((folder) => join(folder, name)).find((file) => existsSync(file));
  return {
    test: test.skipIf(!path && !process.env.CI),
    async run(args: string[], cwd?: string): Promise<string> {
      if (!path) throw new Error(`${name} is not installed: run scripts/install-test-tools.sh`);
      // Compose would prefer the developer's own variables to the test's.
      const env = { PATH: process.env.PATH, HOME: homedir() };
      const { stdout } = await promisify(execFile)(path, args, { cwd, env }).catch((error) => {
        throw new Error(`${error.message}\n${error.stdout}`);
      });
      return stdout;
    },
  };
}
