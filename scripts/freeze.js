// Records what this version promises, in test/releases/<version>. CONTRIBUTING.md says when to run it.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command } from 'commander';
import { VERSION } from '#dist/interfaces/version.js';
import { Stage } from '#dist/sandbox/demo/stage.js';
import { releaseFiles } from '../test/compat/fixture/release.js';
import { CLIENT_KEY } from '../test/compat/fixture/routes.js';
import { RELEASES_FOLDER } from '../test/compat/releases.js';
import { CLAIMER, RELAYER, SETTINGS } from '../test/compat/sandbox.js';

const program = new Command('npm run freeze --')
  .option('--force', 'replace a version that is not yet released')
  .parse();
const folder = join(RELEASES_FOLDER, VERSION);
if (existsSync(folder) && !program.opts().force)
  program.error(`${VERSION} is frozen. Raise the version or, if it was never released, run: npm run freeze -- --force`);

function refuseLeaks(files) {
  const secrets = [SETTINGS.ADMIN_TOKEN, SETTINGS.WEBHOOK_SECRET, CLIENT_KEY, RELAYER.privateKey, CLAIMER.privateKey];
  const local = [`${process.cwd()}/`, `${tmpdir()}/`, '://127.0.0.1', '@127.0.0.1'];
  for (const [name, text] of Object.entries(files)) {
    const leak = [...secrets, ...local].find((part) => text.includes(part));
    if (leak) throw new Error(`${name} would hold ${leak}`);
  }
}

const stage = new Stage();
try {
  // The two API documents are copied, so they must be this build's.
  execFileSync(process.execPath, ['scripts/generate.js', '--check'], { stdio: 'inherit' });
  const files = await releaseFiles(stage);
  refuseLeaks(files);
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder, { recursive: true });
  for (const [name, text] of Object.entries(files)) await writeFile(join(folder, name), text);
  console.log(`Wrote ${folder}`);
} finally {
  await stage.close();
}
