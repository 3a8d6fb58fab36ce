import { execFileSync, spawnSync } from 'node:child_process';
import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { build } from 'rolldown';

/** A copy without git, or a shallow clone, lacks it. */
export const hasCommit = (commit) => spawnSync('git', ['cat-file', '-e', `${commit}^{commit}`]).status === 0;

/**
 * The service as it was at a commit, on today's node_modules. Its types are stripped and not checked, which is too quick
 * to be worth a cache. Resolves to its entry point.
 */
export async function buildCommit(stage, commit) {
  // Under node_modules, so that Node finds the dependencies.
  const cache = resolve('node_modules/.cache');
  await mkdir(cache, { recursive: true });
  const folder = await mkdtemp(join(cache, 'xrelay-release-'));
  stage.keep({ stop: () => rm(folder, { recursive: true, force: true }) });

  const archive = execFileSync('git', ['archive', commit, 'src', 'abi', 'package.json'], { maxBuffer: 2 ** 26 });
  execFileSync('tar', ['-x', '-C', folder], { input: archive });
  await build({
    cwd: folder,
    input: 'src/main.ts',
    tsconfig: false,
    transform: {
      decorator: { legacy: true, emitDecoratorMetadata: true },
      typescript: { onlyRemoveTypeImports: true },
    },
    platform: 'node',
    external: (id) => !/^(\.|\/|src\/|@oxc-project\/)/.test(id),
    treeshake: false,
    logLevel: 'silent',
    // Each module keeps its place, by which it finds its files.
    output: { dir: 'dist', preserveModules: true, preserveModulesRoot: join(folder, 'src') },
  });
  // The service lists the console's files as it starts.
  await mkdir(join(folder, 'dist/console'));
  return join(folder, 'dist/main.js');
}
