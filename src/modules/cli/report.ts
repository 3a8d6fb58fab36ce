import { pipeline } from 'node:stream/promises';
import type { Period } from '../../application/money-book.js';
import { loadStorageConfig } from '../../infrastructure/config/config.js';
import { revertReason } from '../../infrastructure/evm/abi.js';
import { PgMoneyBook } from '../../infrastructure/postgres/pg-money-book.js';
import { csvReport } from '../../interfaces/cli/report.js';
import { runCommand } from './run-command.js';
import { withDatabase } from './with-database.js';

export function report(period: Period): Promise<number> {
  return runCommand(loadStorageConfig, (config) =>
    withDatabase(config.database, async ({ manager }) => {
      const csv = csvReport(new PgMoneyBook(manager).entries(period), revertReason);
      await pipeline(csv, process.stdout, { end: false });
      return 0;
    }),
  );
}
