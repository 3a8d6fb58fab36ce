import { Misconfigured } from '../../application/errors.js';
import type { Logger } from '../../application/runtime.js';
import type { DatabaseConfig } from '../../infrastructure/config/config.js';
import { hasCluster, visitCluster } from '../../infrastructure/postgres/cluster/visit-cluster.js';
import { Database } from '../../infrastructure/postgres/database.js';
import { ENTITIES } from '../../infrastructure/postgres/entities.js';

const ignore = () => undefined;
export const SILENT: Logger = { info: ignore, warn: ignore, error: ignore };

/** Only a command that `migrates` may create a database, or meet one that is behind. */
export async function withDatabase<Result>(
  { url, dataDir, leaseTtlMs }: DatabaseConfig,
  work: (database: Database) => Promise<Result>,
  { migrates = false } = {},
): Promise<Result> {
  if (url === undefined && !migrates && !hasCluster(dataDir)) {
    throw new Misconfigured(`There is no database: DATABASE_URL is unset, and DATA_DIR (${dataDir}) holds none`);
  }
  const server = url === undefined ? await visitCluster(dataDir) : { url, stop: ignore };
  try {
    const options = { entities: ENTITIES, lockTimeoutMs: leaseTtlMs, log: SILENT };
    const database = await Database.connect({ ...options, url: server.url, patient: migrates });
    try {
      if (!migrates) await database.assertCurrent();
      return await work(database);
    } finally {
      await database.close();
    }
  } finally {
    await server.stop();
  }
}
