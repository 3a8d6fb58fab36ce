import { pipeline } from 'node:stream/promises';
import { InspectJobs } from '../../application/cctp/inspect-jobs.js';
import { namingPayers, ReadRelays } from '../../application/cctp/read-relays.js';
import { messageOf, Misconfigured } from '../../application/errors.js';
import type { Period } from '../../application/money-book.js';
import { SILENT_LOG } from '../../application/runtime.js';
import { printable } from '../../domain/text.js';
import { type DatabaseConfig, loadConfig, loadStorageConfig } from '../../infrastructure/config/config.js';
import { type Environment, readEnvironment } from '../../infrastructure/config/environment.js';
import { revertReason } from '../../infrastructure/evm/contracts.js';
import { pgCctpStores } from '../../infrastructure/postgres/cctp/pg-cctp-stores.js';
import { NO_SUBSCRIBERS } from '../../infrastructure/postgres/cctp/pg-event-store.js';
import { hasCluster, visitCluster } from '../../infrastructure/postgres/cluster/private-cluster.js';
import { Database } from '../../infrastructure/postgres/database.js';
import { PgMoneyBook } from '../../infrastructure/postgres/pg-money-book.js';
import { PgLedger } from '../../infrastructure/postgres/sending/pg-ledger.js';
import { systemClock } from '../../infrastructure/system-clock.js';
import { redactor } from '../../infrastructure/telemetry/logger.js';
import { formatStatus } from '../../interfaces/cli/printouts.js';
import { csvReport } from '../../interfaces/cli/report.js';
import { ENTITIES, LANE_KEYS } from '../lanes.js';

export const loadWholeConfig = (environment: Environment) => loadConfig(environment, LANE_KEYS);

/** Reads the configuration, and turns any failure into one line without secrets and exit code 1. */
export async function runCommand<Settings extends { secrets: string[] }>(
  load: (environment: Environment) => Settings,
  command: (settings: Settings, environment: Environment) => Promise<number>,
): Promise<number> {
  let secrets: string[] = [];
  try {
    const environment = readEnvironment(process.env);
    const settings = load(environment);
    secrets = settings.secrets;
    return await command(settings, environment);
  } catch (error) {
    console.error(redactor(secrets)(messageOf(error)));
    return 1;
  }
}

/** Opens the database for one command. Only a command that `migrates` may create it or open an outdated schema. */
export async function withDatabase<Result>(
  { url, dataDir, leaseTtlMs }: DatabaseConfig,
  work: (database: Database) => Promise<Result>,
  { migrates = false } = {},
): Promise<Result> {
  if (url === undefined && !migrates && !hasCluster(dataDir)) {
    throw new Misconfigured(`There is no database: DATABASE_URL is unset, and DATA_DIR (${dataDir}) holds none`);
  }
  const server = url === undefined ? await visitCluster(dataDir) : { url, stop: () => undefined };
  try {
    const options = { entities: ENTITIES, lockTimeoutMs: leaseTtlMs, log: SILENT_LOG };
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

export function migrate(): Promise<number> {
  return runCommand(loadStorageConfig, async (config) => {
    const applied = await withDatabase(config.database, (database) => database.migrate(), { migrates: true });
    console.log(applied.length > 0 ? `Applied ${applied.length} database migrations` : 'The schema is up to date');
    return 0;
  });
}

export function report(period: Period): Promise<number> {
  return runCommand(loadStorageConfig, (config) =>
    withDatabase(config.database, async ({ manager }) => {
      const csv = csvReport(new PgMoneyBook(manager).entries(period), revertReason);
      await pipeline(csv, process.stdout, { end: false });
      return 0;
    }),
  );
}

const MAX_SHOWN = 20;

export function status(text: string): Promise<number> {
  return runCommand(loadWholeConfig, (config) =>
    withDatabase(config.database, async (database) => {
      const cctp = config.cctp?.settings;
      if (!cctp) throw new Error('`status` is for CCTP jobs, and that lane is off');
      const context = {
        ...cctp,
        ...pgCctpStores(database, { wake: () => undefined }, NO_SUBSCRIBERS, cctp.serving),
        clock: systemClock,
        ledger: new PgLedger(database.manager),
        receipts: { revertReason },
      };
      const relays = new ReadRelays(context);
      const { items, nextCursor } = await new InspectJobs(context, relays).search({ text, limit: MAX_SHOWN });
      if (items.length === 0) {
        console.error(`No job matches ${printable(text)}. If it is a burn's hash, send it to POST /relay.`);
        console.error('An address finds a posted burn only once Circle has attested it.');
        return 1;
      }
      const found = await relays.progressOfAll(items.map(({ job }) => job));
      console.log(found.map(namingPayers).map(formatStatus).join('\n\n'));
      if (nextCursor) console.log(`\nThese are the newest ${MAX_SHOWN}. The console has the rest.`);
      return 0;
    }),
  );
}
