/** The sender's tables. Rows are replaced, never changed, so what a caller has read stays as it was. */
export function createTables() {
  return {
    /** By key, oldest first. */
    intents: new Map(),
    unread: new Set(),
    /** By chain, address and nonce: `{ slot, key, released }`. */
    slots: new Map(),
  };
}

export const slotId = ({ chainId, address, nonce }) => `${chainId} ${address} ${nonce}`;

export function changeIntent(tables, key, change, { unread }) {
  tables.intents.set(key, { ...tables.intents.get(key), ...change });
  if (unread) tables.unread.add(key);
}

export const withIntent = (tables, { slot, key }) => ({
  ...slot,
  stranded: slot.stranded && slot.stage === 'open',
  intent: tables.intents.get(key) ?? null,
});

export const liveRow = (tables, key) => [...tables.slots.values()].find((row) => row.key === key && !row.released);

/** Undoes `work` if it throws. It isolates nothing, so transactions must not overlap. */
export async function transaction(tables, work) {
  const before = { intents: new Map(tables.intents), unread: new Set(tables.unread), slots: new Map(tables.slots) };
  try {
    return await work();
  } catch (error) {
    Object.assign(tables, before);
    throw error;
  }
}
