// Makes a fresh clone ready for `npm test` and `npm run demo`, and says nothing when it already is.
// It runs before `npm ci`, so it may use nothing but Node itself.
import { ensureBuild } from './setup/build.js';
import { ensureDependencies } from './setup/dependencies.js';
import { ensurePostgres } from './setup/postgres.js';
import { say } from './setup/shell.js';
import { takeTurn } from './setup/turn.js';

try {
  await takeTurn();
  ensureDependencies();
  ensureBuild();
  await ensurePostgres();
} catch (error) {
  say(error.message);
  process.exitCode = 1;
}
