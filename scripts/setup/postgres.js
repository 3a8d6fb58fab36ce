import { dirname } from 'node:path';
import { say, succeeds } from './shell.js';

/** Uses the built service's own search and install commands, so the two cannot disagree. */
export async function ensurePostgres() {
  const { findBinaries, installers, PostgresNotFoundError } =
    await import('#dist/infrastructure/postgres/cluster/binaries.js');
  const find = () => {
    try {
      return findBinaries();
    } catch (error) {
      if (error instanceof PostgresNotFoundError) return undefined;
      throw error;
    }
  };
  if (find()) return;

  // As root, another account runs postgres and must be able to read what is installed.
  process.umask(0o022);
  for (const { source, command } of installers()) {
    say(`no usable PostgreSQL was found, so installing it from ${source}: ${command}`);
    const binaries = succeeds(command, { DEBIAN_FRONTEND: 'noninteractive' }) && find();
    if (binaries) return say(`installed PostgreSQL ${binaries.major} in ${dirname(binaries.postgres)}`);
    say(`${source} gave no usable PostgreSQL`);
  }
  throw new Error('PostgreSQL 15 or newer is needed. Install it, and put its initdb and postgres on PATH.');
}
