// Builds and runs the image with no engine and no registry. It needs root, on Debian, with buildah and debootstrap.
import { mkdtemp, readFile, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { supervise } from '#dist/sandbox/process.js';
import { run } from '../install-check/install.js';
import { inProject, say } from '../setup/shell.js';
import { makeBase } from './base.js';

/** A store of its own keeps the base between runs, and keeps it from being mistaken for the real image. */
const STORE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'xrelay', 'images');
const GLOBAL_FLAGS = ['--root', join(STORE, 'root'), '--runroot', join(STORE, 'run'), '--storage-driver', 'vfs'];
const ISOLATION = ['--isolation', 'chroot'];
const SYSTEM_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';

const buildah = async (...args) => (await run('buildah', [...GLOBAL_FLAGS, ...args], { timeout: 0 })).trim();

async function requireTools() {
  const found = await run('sh', ['-c', 'command -v buildah && command -v debootstrap']).catch(() => null);
  if (!found || process.getuid() !== 0)
    throw new Error('Without Docker, this needs root on Debian, and: apt-get install buildah debootstrap');
}

async function ensureBase(scratch) {
  const [, name] = /^FROM (\S+)/m.exec(await readFile(inProject('Dockerfile'), 'utf8'));
  if (await buildah('inspect', '--type', 'image', name).catch(() => null)) return;

  say(`making a stand-in for ${name} with Node ${process.version}, which is kept in ${STORE}`);
  const root = await mkdtemp(join(scratch, 'base-'));
  await makeBase(root);
  const container = await buildah('from', 'scratch');
  try {
    await buildah('copy', container, root, '/');
    await buildah('config', '--env', `PATH=${SYSTEM_PATH}`, container);
    await buildah('commit', '--format', 'docker', container, name);
  } finally {
    await buildah('rm', container);
  }
}

/** The build installs from the cache that `npm ci` filled in this checkout, whose entries are keyed by registry. */
async function offlineNpm(scratch) {
  const setting = async (name) => (await run('npm', ['config', 'get', name])).trim();
  const npmrc = join(scratch, 'npmrc');
  await writeFile(npmrc, `offline=true\nregistry=${await setting('registry')}\n`);
  return ['--volume', `${await setting('cache')}:/root/.npm`, '--volume', `${npmrc}:/root/.npmrc:ro`];
}

/** Builds the image. `stage` removes it again. */
export async function buildWithBuildah(stage, scratch, image) {
  await requireTools();
  await ensureBase(scratch);
  // npm opens more files at once than buildah allows by default.
  const files = (await run('sh', ['-c', 'ulimit -Hn'])).trim();
  const limits = ['--ulimit', `nofile=${files}:${files}`];
  const flags = [...ISOLATION, ...limits, '--pull-never', '--format', 'docker', ...(await offlineNpm(scratch))];
  await buildah('build', ...flags, '--tag', image, inProject());
  stage.keep({ stop: () => buildah('rmi', image) });
  const container = await buildah('from', '--pull-never', image);
  stage.keep({ stop: () => buildah('rm', container) });

  // `buildah run` takes the image's user, variables and folder, but not its entry point.
  const { config } = JSON.parse(await buildah('inspect', '--type', 'image', image)).Docker;
  return {
    config,
    start: (flags) =>
      supervise('buildah', [...GLOBAL_FLAGS, 'run', ...ISOLATION, ...flags, container, '--', ...config.Entrypoint]),
    exec: (command, flags = []) => buildah('run', ...ISOLATION, ...flags, container, '--', ...command),
  };
}
