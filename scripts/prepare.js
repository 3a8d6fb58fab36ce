// npm runs this after an install in a clone, before a pack, and for an install from git, which brings no build.
import { existsSync } from 'node:fs';
import { ensureBuild } from './setup/build.js';
import { inProject, say } from './setup/shell.js';

// `npm ci --omit=dev` runs it too, and must not fail for want of a compiler.
if (existsSync(inProject('node_modules', '@nestjs', 'cli'))) ensureBuild();
else say('not building, since the development dependencies are not installed');
