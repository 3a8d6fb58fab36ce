import { PgIntentQueue, PgIntents } from '../../../src/infrastructure/postgres/sending/pg-intents.js';
import { PgSlotStore } from '../../../src/infrastructure/postgres/sending/pg-slot-store.js';
import { memoryIntentQueue } from './memory-intent-queue.js';
import { memoryIntents } from './memory-intents.js';
import { memorySlotStore } from './memory-slot-store.js';
import { createTables, transaction } from './tables.js';

// The sender's three ports behind one shape, so that a test can run on either. `lane` is a unit of work.

export function memoryStore(tables = createTables()) {
  return {
    onChain: (chainId) => ({ queue: memoryIntentQueue(tables, chainId), slots: memorySlotStore(tables, chainId) }),
    lane: (work) => transaction(tables, () => work(memoryIntents(tables))),
  };
}

export function postgresStore(database) {
  return {
    onChain: (chainId) => ({ queue: new PgIntentQueue(database, chainId), slots: new PgSlotStore(database, chainId) }),
    lane: (work) => database.transaction((db) => work(new PgIntents(db))),
  };
}
