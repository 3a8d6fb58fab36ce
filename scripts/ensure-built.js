// Builds a clone for the npm scripts that run one of xrelay's commands. Unlike setup.js, it needs no PostgreSQL.
import { existsSync } from 'node:fs';
import { ensureBuild } from './setup/build.js';
import { ensureDependencies } from './setup/dependencies.js';
import { inProject, say } from './setup/shell.js';
import { takeTurn } from './setup/turn.js';

const canBuild = existsSync(inProject('node_modules', '@nestjs', 'cli'));

try {
  // A clone that was built, and then pruned of its development dependencies, is used as it is.
  if (canBuild || !existsSync(inProject('dist', 'main.js'))) {
    await takeTurn();
    if (!canBuild) ensureDependencies();
    ensureBuild();
  }
} catch (error) {
  say(error.message);
  process.exitCode = 1;
}
