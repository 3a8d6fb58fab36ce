import { createHash } from 'node:crypto';
import { MIGRATIONS } from '#dist/infrastructure/postgres/migrations/index.js';

/** The hash of the SQL that each runs, by its name. Its file may move, or be reformatted around the SQL. */
export async function migrationHashes(migrations = MIGRATIONS) {
  const hashes = {};
  for (const Migration of migrations) {
    const [migration, hash] = [new Migration(), createHash('sha256')];
    await migration.up({ query: (sql) => hash.update(sql) });
    hashes[migration.name] = hash.digest('hex');
  }
  return hashes;
}
