import { isDeepStrictEqual } from 'node:util';
import { payersOf } from '../../../src/domain/sending/intent.js';
import { changeIntent } from './tables.js';

const isStopped = ({ stop, notAfter }, now) => stop !== null || (notAfter !== null && notAfter <= now);
const isDue = (intent, now) => (intent.retryAt ?? now) <= now && !isStopped(intent, now);

const isSpentOut = (intent, spentOut) =>
  !intent.unbudgeted && payersOf(intent).every((payer) => spentOut.includes(payer));

export function memoryIntentQueue(tables, chainId) {
  const intents = () => [...tables.intents.values()].filter((intent) => intent.chainId === chainId);
  const queued = () => intents().filter(({ state }) => state === 'queued');
  const due = (pool, now) => queued().filter((intent) => intent.pool === pool && isDue(intent, now));
  const rows = () => [...tables.slots.values()].filter(({ slot }) => slot.chainId === chainId);

  function waiters(which, now) {
    if (which.key) return intents().filter(({ key }) => key === which.key);
    if (which.pool) return due(which.pool, now);
    const open = rows().filter(({ slot, key }) => key && slot.stage === 'open' && !slot.stranded);
    return [...queued(), ...open.map(({ key }) => tables.intents.get(key))];
  }

  return {
    async openWork(now) {
      const waiting = queued();
      return {
        pools: [...new Set(waiting.filter((intent) => isDue(intent, now)).map(({ pool }) => pool))].sort(),
        stopped: waiting.some((intent) => isStopped(intent, now)),
        watching: rows().some(({ slot }) => slot.stage !== 'final' && !slot.stranded),
      };
    },

    async due(pool, now, limit, { full = [], spentOut = [] } = {}) {
      return due(pool, now)
        .filter((intent) => !full.includes(intent.from) && !isSpentOut(intent, spentOut))
        .sort((a, b) => b.unbudgeted - a.unbudgeted || Number(b.priority - a.priority))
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
      for (const { key, stop, abandoned } of queued().filter((intent) => isStopped(intent, now))) {
        const ending = abandoned ?? { state: 'dropped', cause: stop ?? 'expired' };
        changeIntent(tables, key, { state: 'ended', ending }, { unread: true });
      }
    },

    async abandon(key, abandoned) {
      const intent = tables.intents.get(key);
      if (intent?.state !== 'assigned' || intent.abandoned) return;
      const stop = intent.stop ?? (abandoned.cause === 'invalid' ? 'invalid' : 'withdrawn');
      changeIntent(tables, key, { stop, abandoned }, { unread: true });
    },

    async explain(which, code, now, detail = null) {
      const codeOf = (intent) => code ?? (isSpentOut(intent, which.spentOut ?? []) ? 'budget' : null);
      const news = waiters(which, now).filter((intent) => (intent.waitingFor?.code ?? null) !== codeOf(intent));
      for (const intent of news) {
        const waitingFor = codeOf(intent) && { code: codeOf(intent), detail, since: now };
        changeIntent(tables, intent.key, { waitingFor }, { unread: true });
      }
      return news.length;
    },
  };
}
