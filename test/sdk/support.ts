import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, symlink } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { onTestFinished } from 'vitest';
import { supervise } from '../../sandbox/process.js';
import { tempFolder } from '../support/database.js';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const run = promisify(execFile);

const FREE_PORTS = ['port', 'source-port', 'ethereum-port', 'iris-port', 'control-port'].map((flag) => `--${flag}=0`);

/** The built `demo --serve`, on free ports unless `args` names others. */
export function spawnBackend(args, env = {}) {
  const command = [join(ROOT, 'dist/main.js'), 'demo', '--serve', '--block-time=0.2', ...FREE_PORTS, ...args];
  // A test's events must not reach a receiver that the developer's shell names.
  const inherited = Object.entries(process.env).filter(([name]) => !/^(WEBHOOK_|ADMIN_TOKEN)/.test(name));
  const { child, exited } = supervise(process.execPath, command, { env: { ...Object.fromEntries(inherited), ...env } });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].on('data', (chunk) => (output[name] += chunk));
  const stop = (signal = 'SIGTERM') => (child.kill(signal), exited);
  return { child, exited, output, stop };
}

export async function startBackend(args, env = {}) {
  const backend = spawnBackend(['--json', ...args], env);
  const line = await Promise.race([once(createInterface(backend.child.stdout), 'line'), backend.exited]);
  if (!Array.isArray(line)) throw new Error(`demo --serve exited:\n${backend.output.stderr}`);
  return { ...backend, summary: JSON.parse(line[0]) };
}

/** A project with the SDK as `npm pack` ships it, and with links to the given folders as its other packages. */
export async function projectWithSdk(links = {}) {
  const project = await tempFolder();
  const sdk = join(project, 'node_modules/xrelay-sdk');
  await mkdir(sdk, { recursive: true });
  const packed = await run('npm', ['pack', '--silent', '--ignore-scripts', join(ROOT, 'sdk')], { cwd: project });
  await run('tar', ['-xzf', join(project, packed.stdout.trim()), '--strip-components=1', '-C', sdk]);
  for (const [name, path] of Object.entries(links)) await symlink(join(ROOT, path), join(sdk, '..', name));
  return project;
}

/** The URL of a server that ends with the test. */
export async function serve(handler) {
  const server = createServer(handler);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

export function thrownBy(action) {
  try {
    action();
  } catch (error) {
    return error;
  }
  throw new Error('Nothing was thrown');
}
