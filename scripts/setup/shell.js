import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));

export const inProject = (...names) => join(ROOT, ...names);

export function say(message) {
  console.error(`xrelay setup: ${message}`);
}

/** Output goes to stderr, which leaves stdout to the command that the user asked for. */
export function succeeds(command, env = {}) {
  const options = { cwd: ROOT, env: { ...process.env, ...env }, shell: true, stdio: ['inherit', 2, 2] };
  return spawnSync(command, options).status === 0;
}

export function run(command) {
  if (!succeeds(command)) throw new Error(`\`${command}\` failed`);
}
