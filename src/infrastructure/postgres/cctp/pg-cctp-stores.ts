import type { CctpContext } from '../../../application/cctp/context.js';
import type { Database } from '../database.js';
import { PgIntents } from '../sending/pg-intents.js';
import { PgCooldownStore } from './pg-cooldown-store.js';
import { PgJobStore } from './pg-job-store.js';
import { PgTransferStore } from './pg-transfer-store.js';

export function pgCctpStores(database: Database): Pick<CctpContext, 'unitOfWork' | 'jobs' | 'transfers' | 'cooldown'> {
  return {
    unitOfWork: database.unitOfWork((db) => ({
      jobs: new PgJobStore(db),
      transfers: new PgTransferStore(db),
      intents: new PgIntents(db),
    })),
    jobs: new PgJobStore(database.manager),
    transfers: new PgTransferStore(database.manager),
    cooldown: new PgCooldownStore(database.manager),
  };
}
