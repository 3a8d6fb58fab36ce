// A stand-in for the image that the Dockerfile starts from, for a machine that can reach no container registry.
import { cp, mkdir, realpath, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { run } from '../install-check/install.js';

/** Fills `root` with a minimal copy of this machine's Debian release, this Node and npm, and the user `node`. */
export async function makeBase(root) {
  const query = ['indextargets', '--format', '$(CODENAME) $(REPO_URI)', 'Label: Debian', 'Component: main'];
  const release = (await run('sh', ['-c', '. /etc/os-release && echo "$VERSION_CODENAME"'])).trim();
  const source = (await run('apt-get', query)).split('\n').find((line) => line.startsWith(`${release} `));
  if (!source) throw new Error(`apt knows no Debian mirror for ${release}. Run: apt-get update`);
  await run('debootstrap', ['--variant=minbase', release, root, source.split(' ')[1]]);

  const npm = await realpath((await run('sh', ['-c', 'command -v npm'])).trim());
  await mkdir(join(root, 'usr/local/bin'), { recursive: true });
  await cp(process.execPath, join(root, 'usr/local/bin/node'));
  await cp(join(npm, '../..'), join(root, 'usr/local/lib/node_modules/npm'), { recursive: true });
  for (const name of ['npm', 'npx'])
    await symlink(`../lib/node_modules/npm/bin/${name}-cli.js`, join(root, 'usr/local/bin', name));
  await run('chroot', [root, 'useradd', '--uid', '1000', '--create-home', 'node']);
}
