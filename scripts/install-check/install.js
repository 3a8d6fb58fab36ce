import { execFile } from 'node:child_process';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { inProject } from '../setup/shell.js';
import { startRegistry } from './registry.js';

/** Resolves to the standard output. A failure carries both streams. */
export async function run(command, args, options = {}) {
  return (await promisify(execFile)(command, args, { timeout: 900_000, ...options })).stdout;
}

/** `npm run` hands down this checkout's folder and settings, which a stranger does not have. */
const HANDED_DOWN = /^npm_(package_|lifecycle_|command|config_(local_prefix|save_|omit|include|allow_scripts))/;
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !HANDED_DOWN.test(name)));
const npm = (args, cwd) => run('npm', args, { cwd, env });

/** Packs this checkout, and offers it as it would be once published. */
async function publishLocally(scratch) {
  const tarball = join(scratch, (await npm(['pack', '--silent', inProject()], scratch)).trim());
  return startRegistry(tarball, JSON.parse(await run('tar', ['-xzOf', tarball, 'package/package.json'])));
}

export async function install(scratch, spec, global) {
  const project = join(scratch, 'project');
  await mkdir(project);
  await writeFile(join(project, 'package.json'), '{}');
  const registry = spec ? undefined : await publishLocally(scratch);

  const prefix = join(scratch, 'prefix');
  const where = global ? ['--global', '--prefix', prefix] : [];
  const what = registry?.installArgs ?? [spec];
  await npm(['install', '--no-audit', '--no-fund', ...where, ...what], project).finally(() => registry?.stop());

  const modules = global ? join(prefix, 'lib/node_modules') : join(project, 'node_modules');
  await run('chmod', ['-R', 'a-w', modules]);
  const bin = global ? join(prefix, 'bin/xrelay') : join(modules, '.bin/xrelay');
  return { project, folder: join(modules, 'xrelay'), bin };
}
