import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { tempFolder } from '../support/database.js';

/** The built command, in an empty folder and with only these variables. */
export async function xrelay(args, env = {}) {
  const options = { cwd: await tempFolder(), env: { PATH: process.env.PATH, HOME: process.env.HOME, ...env } };
  const child = spawn(process.execPath, [resolve('dist/main.js'), ...args], options);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
  return { code, stdout, stderr };
}

export const envOf = ({ world, databaseUrl }, env = {}) => ({ ...world.env(), DATABASE_URL: databaseUrl, ...env });
