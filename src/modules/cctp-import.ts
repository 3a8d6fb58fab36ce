import { ImportLegacyJobs } from '../application/cctp/import-legacy-jobs.js';
import { messageOf, Misconfigured } from '../application/errors.js';
import { PgLegacyImport } from '../infrastructure/postgres/cctp/pg-legacy-import.js';
import { SqliteFile } from '../infrastructure/sqlite/sqlite-file.js';
import type { Platform } from './platform.js';

/** Imports the SQLite indexer's database, if there is one. A failure stops the start. */
export async function importLegacyDatabase({ config, database, runtime }: Platform): Promise<void> {
  const path = config.database.sqlitePath;
  try {
    const file = SqliteFile.find(path);
    if (file) await new ImportLegacyJobs({ ...runtime, ...config.cctp }, new PgLegacyImport(database)).run(file);
  } catch (error) {
    throw new Misconfigured(`Cannot import DB_PATH (${path}): ${messageOf(error)}`, { cause: error });
  }
}
