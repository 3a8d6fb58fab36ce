import type { EntityManager } from 'typeorm';
import type { CctpStores } from '../../../application/cctp/context.js';
import type { CctpPorts } from '../../../application/cctp/stores.js';
import type { Wakeups } from '../../../application/runtime.js';
import type { Database } from '../database.js';
import { PgAdminLog } from '../pg-admin-log.js';
import { PgIntents } from '../sending/pg-intents.js';
import { PgCooldownStore } from './pg-cooldown-store.js';
import { PgEventStore } from './pg-event-store.js';
import { PgFeeStore } from './pg-fee-store.js';
import { PgJobIndex } from './pg-job-index.js';
import { PgJobStore } from './pg-job-store.js';
import { PgTransferStore } from './pg-transfer-store.js';

export const pgCctpPorts =
  (webhooks: boolean) =>
  (db: EntityManager): CctpPorts => ({
    jobs: new PgJobStore(db),
    transfers: new PgTransferStore(db),
    events: new PgEventStore(db, webhooks),
    intents: new PgIntents(db),
    adminLog: new PgAdminLog(db),
  });

export function pgCctpStores(database: Database, wakeups: Wakeups, webhooks: boolean): CctpStores {
  const { manager } = database;
  return {
    unitOfWork: database.unitOfWork(wakeups, pgCctpPorts(webhooks)),
    jobs: new PgJobStore(manager),
    transfers: new PgTransferStore(manager),
    events: new PgEventStore(manager, webhooks),
    fees: new PgFeeStore(manager),
    index: new PgJobIndex(manager),
    adminLog: new PgAdminLog(manager),
    cooldown: new PgCooldownStore(manager),
  };
}
