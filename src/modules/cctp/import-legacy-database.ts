import type { CctpSettings } from '../../application/cctp/context.js';
import { ImportLegacyJobs } from '../../application/cctp/import-legacy-jobs.js';
import { messageOf, Misconfigured } from '../../application/errors.js';
import { DEFAULT_DB_PATH } from '../../infrastructure/config/variables.js';
import { PgLegacyImport } from '../../infrastructure/postgres/cctp/pg-legacy-import.js';
import { SqliteFile } from '../../infrastructure/sqlite/sqlite-file.js';
import type { Platform } from '../platform.js';

/** Imports the SQLite indexer's database, if there is one. A failure stops the start. */
export async function importLegacyDatabase(
  { config, database, runtime }: Platform,
  settings: CctpSettings,
): Promise<void> {
  const path = config.database.sqlitePath;
  try {
    const file = SqliteFile.find(path);
    if (file) await new ImportLegacyJobs({ ...runtime, ...settings }, new PgLegacyImport(database)).run(file);
    else if (path !== DEFAULT_DB_PATH) runtime.log.warn(`There is no database at DB_PATH (${path})`);
  } catch (error) {
    throw new Misconfigured(`Cannot import DB_PATH (${path}): ${messageOf(error)}`, { cause: error });
  }
}
