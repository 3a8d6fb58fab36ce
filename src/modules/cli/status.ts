import { InspectJobs } from '../../application/cctp/inspect-jobs.js';
import { ReadRelays } from '../../application/cctp/read-relays.js';
import { printable } from '../../domain/text.js';
import { loadConfig } from '../../infrastructure/config/config.js';
import { revertReason } from '../../infrastructure/evm/abi.js';
import { pgCctpStores } from '../../infrastructure/postgres/cctp/pg-cctp-stores.js';
import { PgLedger } from '../../infrastructure/postgres/sending/pg-ledger.js';
import { systemClock } from '../../infrastructure/system-clock.js';
import { formatStatus } from '../../interfaces/cli/status.js';
import { runCommand } from './run-command.js';
import { withDatabase } from './with-database.js';

const MAX_SHOWN = 20;

export function status(text: string): Promise<number> {
  return runCommand(loadConfig, (config) =>
    withDatabase(config.database, async (database) => {
      const cctp = config.cctp?.settings;
      if (!cctp) throw new Error('`status` is for CCTP jobs, and that lane is off');
      const context = {
        ...cctp,
        ...pgCctpStores(database, { wake: () => undefined }, false),
        clock: systemClock,
        ledger: new PgLedger(database.manager, cctp.deployment.chainId),
        router: { revertReason },
      };
      const relays = new ReadRelays(context);
      const { items, nextCursor } = await new InspectJobs(context, relays).search({ text, limit: MAX_SHOWN });
      if (items.length === 0) {
        console.error(`No job matches ${printable(text)}. If it is a burn's hash, send it to POST /relay.`);
        return 1;
      }
      console.log((await relays.progressOfAll(items.map(({ job }) => job))).map(formatStatus).join('\n\n'));
      if (nextCursor) console.log(`\nThese are the newest ${MAX_SHOWN}. The console has the rest.`);
      return 0;
    }),
  );
}
