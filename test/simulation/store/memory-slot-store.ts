import { sum } from '../../../src/domain/bigint.js';
import { costOf, isReleased, withAttempt } from '../../../src/domain/sending/slot.js';
import { changeIntent, liveRow, slotId, withIntent } from './tables.js';

const isUnreceipted = (slot) => slot.stage !== 'final' && slot.receipt === null;
const isWatched = (slot) => slot.stage !== 'final' && slot.inclusion !== null;
const hasRepeats = (values) => new Set(values).size < values.length;

export function memorySlotStore(tables, chainId) {
  const rows = (where) => [...tables.slots.values()].filter(({ slot }) => slot.chainId === chainId && where(slot));
  const select = (where) =>
    rows(where)
      .map((row) => withIntent(tables, row))
      .sort((a, b) => (a.address === b.address ? a.nonce - b.nonce : a.address < b.address ? -1 : 1));
  const spent = ({ pool, since, payer }, slots) =>
    sum(
      slots
        .filter((slot) => slot.pool === pool && slot.payer === payer && slot.attempts[0].signedAt > since)
        .map(costOf),
    );
  const stored = () => rows(() => true).map(({ slot }) => slot);

  function isClaimable(key) {
    const intent = tables.intents.get(key);
    return intent.state === 'queued' && intent.stop === null && !liveRow(tables, key);
  }

  function current(slot) {
    const row = tables.slots.get(slotId(slot));
    return row?.slot.version === slot.version ? row : null;
  }

  function store(row, { stage, inclusion, receipt, lastSend, stranded }, attempts = row.slot.attempts) {
    if ((inclusion === null) !== (stage === 'open')) throw new Error('only an open slot has no block');
    const slot = {
      ...row.slot,
      stage,
      inclusion,
      receipt,
      lastSend,
      stranded,
      attempts,
      version: row.slot.version + 1,
    };
    const released = isReleased(slot);
    tables.slots.set(slotId(slot), { ...row, slot, released });
    if (!row.key) return;
    changeIntent(tables, row.key, { waitingFor: null, ...(released && { state: 'queued' }) }, { unread: true });
  }

  return {
    async claim(slots, budgets) {
      const ids = slots.map(slotId);
      const keys = slots.flatMap(({ intent }) => intent?.key ?? []);
      if (hasRepeats(ids) || ids.some((id) => tables.slots.has(id))) return false;
      if (hasRepeats(keys) || !keys.every(isClaimable)) return false;
      if (budgets.some((budget) => spent(budget, [...stored(), ...slots]) > budget.limit)) return false;

      for (const slot of slots) tables.slots.set(slotId(slot), { slot, key: slot.intent?.key, released: false });
      for (const key of keys) {
        changeIntent(tables, key, { state: 'assigned', waitingFor: null, retryAt: null }, { unread: true });
      }
      return true;
    },

    async addAttempt(slot, attempt) {
      const row = current(slot);
      if (!row) return null;
      const next = withAttempt(slot, attempt);
      store(row, next, [...row.slot.attempts, attempt]);
      return { ...next, version: slot.version + 1 };
    },

    async advance(slots) {
      for (const slot of slots.filter(current)) store(current(slot), slot);
    },

    async noteSends(slots) {
      for (const slot of slots.filter(current)) {
        const row = current(slot);
        tables.slots.set(slotId(slot), { ...row, slot: { ...row.slot, lastSend: slot.lastSend } });
      }
    },

    async busyWallets(headNumber) {
      const busy = rows(
        (slot) =>
          (isUnreceipted(slot) && !slot.stranded) || (isWatched(slot) && slot.inclusion.blockNumber > headNumber),
      );
      return [...new Set(busy.map(({ slot }) => slot.address))];
    },

    async ofWallet(address, fromNonce) {
      return select((slot) => slot.address === address && (slot.nonce >= fromNonce || isUnreceipted(slot)));
    },

    async watchedBlocks() {
      const blocks = new Map();
      for (const { slot } of rows(isWatched)) {
        const { blockNumber: number, blockHash: hash } = slot.inclusion;
        const confirmed = slot.stage === 'confirmed' && blocks.get(hash)?.confirmed !== false;
        blocks.set(hash, { number, hash, confirmed });
      }
      return [...blocks.values()].sort((a, b) => a.number - b.number);
    },

    async inBlock({ number, hash }) {
      return select(
        (slot) => isWatched(slot) && slot.inclusion.blockNumber === number && slot.inclusion.blockHash === hash,
      );
    },

    async spent(pool, since, payer) {
      return spent({ pool, since, payer }, stored());
    },
  };
}
