// In the service these pass once a minute, which is too seldom to time. So their passes are run from here.
import { Prune } from '#dist/application/prune.js';
import { junkJobs } from '#dist/infrastructure/postgres/cctp/junk-jobs.js';
import { PgReorgLog } from '#dist/infrastructure/postgres/chain/pg-progress-store.js';
import { Database } from '#dist/infrastructure/postgres/database.js';
import { signedBytes } from '#dist/infrastructure/postgres/sending/pg-slot-store.js';

export const RETENTION_DAYS = 3650;

/** One pass of each pruner, by title. */
export async function prunersOf(stage, { database: { url } }) {
  const database = await Database.connect({ url, entities: [], lockTimeoutMs: 10_000, log: console });
  stage.keep({ stop: () => database.close() });
  const { manager } = database;
  return Object.fromEntries(
    [signedBytes(manager), new PgReorgLog(manager), junkJobs(manager)].map((rows) => {
      const pass = new Prune({ clock: Date, log: console }, RETENTION_DAYS, rows);
      return [`Pruning ${rows.what}`, () => pass.run()];
    }),
  );
}
