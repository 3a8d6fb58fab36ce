// npm runs this after an install in a clone, before a pack, and for an install from git, which brings no build.
import { existsSync } from 'node:fs';
import { ensureBuild } from './setup/build.js';
import { ensureDependencies } from './setup/dependencies.js';
import { inProject, say } from './setup/shell.js';
import { removeShrinkwrap, writeShrinkwrap } from './shrinkwrap.js';

const { npm_command: command, npm_config_global: global, npm_config_location: location } = process.env;
const isPacking = command === 'pack' || command === 'publish';

// An interrupted pack may have left one.
if (isPacking) removeShrinkwrap();

if (existsSync(inProject('node_modules', '@nestjs', 'cli'))) {
  ensureBuild();
} else if (global === 'true' || location === 'global') {
  // npm would link the command to its temporary clone, delete that clone, and report success.
  say('npm cannot build a global install from git or from a fresh clone. Pack it first:');
  say('  npm install --global "./$(npm pack --silent <git URL or folder>)"');
  process.exitCode = 1;
} else if (isPacking) {
  ensureDependencies();
  ensureBuild();
} else {
  // `npm ci --omit=dev` must not fail for want of a compiler.
  say('not building, since the development dependencies are not installed');
}

// This is not in `prepack`, which runs before the `npm ci` above and does not run for a pack from git.
if (isPacking && !process.exitCode) writeShrinkwrap();
