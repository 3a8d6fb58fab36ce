import { loadStorageConfig } from '../../infrastructure/config/config.js';
import { runCommand } from './run-command.js';
import { withDatabase } from './with-database.js';

export function migrate(): Promise<number> {
  return runCommand(loadStorageConfig, async (config) => {
    const applied = await withDatabase(config.database, (database) => database.migrate(), { migrates: true });
    console.log(applied.length > 0 ? `Applied ${applied.length} database migrations` : 'The schema is up to date');
    return 0;
  });
}
