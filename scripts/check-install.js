import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { program } from 'commander';
import { checkDemo, checkDevelopmentBackend, checkLaneCommands, checkService } from './install-check/commands.js';
import { checkContents } from './install-check/contents.js';
import { install, run } from './install-check/install.js';
import { checkPins } from './install-check/pins.js';
import { checkSdk } from './install-check/sdk.js';
import { step } from './step.js';

program
  .description('Install xrelay in an empty folder with the node and npm on PATH, make it read-only, and use it.')
  .argument('[package]', 'a tarball by its full path, or a git URL; by default, this checkout, from a local registry')
  .option('--global', 'install it globally, under a temporary prefix')
  .option('--all-demos', 'also run the Hyperlane and interop demos, and demo --serve')
  .parse();
const { global, allDemos } = program.opts();

const scratch = await mkdtemp(join(tmpdir(), 'xrelay install '));
try {
  const installed = await step('installs', () => install(scratch, program.args[0], global));
  const checks = {
    'holds what is needed and no more': checkContents,
    // npm ignores the shrinkwrap of a package that it takes from a file or from git.
    ...(!program.args[0] && { 'has the dependencies of the lock file': checkPins }),
    'xrelay serve relays a burn, and the other commands work beside it': checkService,
    'xrelay hyperlane and xrelay interop': checkLaneCommands,
    'xrelay demo': checkDemo('cctp'),
    ...(allDemos && {
      'xrelay demo hyperlane': checkDemo('hyperlane'),
      'xrelay demo interop': checkDemo('interop'),
      'xrelay demo --serve': checkDevelopmentBackend,
    }),
    // A global package cannot be imported.
    ...(!global && { 'xrelay/sdk imports, with its types': checkSdk }),
  };
  for (const [index, [name, check]] of Object.entries(checks).entries()) {
    const cwd = join(installed.project, `check ${index}`);
    await mkdir(cwd);
    await step(name, () => check(installed, cwd));
  }
} finally {
  await run('chmod', ['-R', 'u+w', scratch]);
  await rm(scratch, { recursive: true, force: true, maxRetries: 5 });
}
