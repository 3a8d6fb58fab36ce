import { isDeepStrictEqual } from 'node:util';
import { changeIntent } from './tables.js';

const isStopped = ({ stop, notAfter }, now) => stop !== null || (notAfter !== null && notAfter <= now);
const isDue = (intent, now) => (intent.retryAt ?? now) <= now && !isStopped(intent, now);

export function memoryIntentQueue(tables, chainId) {
  const intents = () => [...tables.intents.values()].filter((intent) => intent.chainId === chainId);
  const queued = () => intents().filter(({ state }) => state === 'queued');
  const due = (pool, now) => queued().filter((intent) => intent.pool === pool && isDue(intent, now));
  const rows = () => [...tables.slots.values()].filter(({ slot }) => slot.chainId === chainId);

  function waiters(which, now) {
    if (which.key) return intents().filter(({ key }) => key === which.key);
    if (which.pool) return due(which.pool, now);
    const open = rows().filter(({ slot, key }) => key && slot.stage === 'open');
    return [...queued(), ...open.map(({ key }) => tables.intents.get(key))];
  }

  return {
    async openWork(now) {
      const waiting = queued();
      return {
        pools: [...new Set(waiting.filter((intent) => isDue(intent, now)).map(({ pool }) => pool))].sort(),
        stopped: waiting.some((intent) => isStopped(intent, now)),
        watching: rows().some(({ slot }) => slot.stage !== 'final'),
      };
    },

    async due(pool, now, limit) {
      return due(pool, now)
        .sort((a, b) => Number(b.priority - a.priority))
        .slice(0, limit);
    },

    async update(changes) {
      for (const { key, gasLimit, retryAt, ending, waitingFor } of changes) {
        const intent = tables.intents.get(key);
        if (intent?.state !== 'queued') continue;
        const unread = ending !== null || !isDeepStrictEqual(intent.waitingFor, waitingFor);
        const state = ending ? 'ended' : 'queued';
        changeIntent(tables, key, { gasLimit, retryAt, ending, waitingFor, state }, { unread });
      }
    },

    async endStopped(now) {
      for (const { key, stop } of queued().filter((intent) => isStopped(intent, now))) {
        const ending = { state: 'dropped', cause: stop ?? 'expired' };
        changeIntent(tables, key, { state: 'ended', ending }, { unread: true });
      }
    },

    async markInvalid(key) {
      if (tables.intents.get(key)?.stop === null) changeIntent(tables, key, { stop: 'invalid' }, { unread: false });
    },

    async explain(which, code, now) {
      const news = waiters(which, now).filter(({ waitingFor }) => (waitingFor?.code ?? null) !== code);
      const waitingFor = code && { code, detail: null, since: now };
      for (const { key } of news) changeIntent(tables, key, { waitingFor }, { unread: true });
      return news.length;
    },
  };
}
