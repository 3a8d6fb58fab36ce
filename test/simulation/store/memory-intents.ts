import { reportOf } from '../../../src/domain/sending/slot.js';
import { changeIntent, liveRow, withIntent } from './tables.js';

const FRESH = {
  state: 'queued',
  ending: null,
  stop: null,
  abandoned: null,
  gasLimit: null,
  retryAt: null,
  waitingFor: null,
};

export function memoryIntents(tables) {
  return {
    async submit(requests) {
      for (const request of requests) {
        if (!tables.intents.has(request.key)) tables.intents.set(request.key, { ...request, ...FRESH });
      }
    },

    async withdraw(keys) {
      for (const key of keys) {
        if (tables.intents.get(key)?.stop === null) changeIntent(tables, key, { stop: 'withdrawn' }, { unread: false });
      }
    },

    async read(pool, limit) {
      const unread = [...tables.intents.values()].filter(({ key }) => tables.unread.has(key));
      return unread
        .filter((intent) => intent.pool === pool)
        .slice(0, limit)
        .map((intent) => {
          tables.unread.delete(intent.key);
          const row = liveRow(tables, intent.key);
          return reportOf(intent, row && withIntent(tables, row));
        });
    },
  };
}
