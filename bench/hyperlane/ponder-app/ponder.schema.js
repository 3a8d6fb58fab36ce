import { onchainTable } from 'ponder';

const eventTable = (name, columns) =>
  onchainTable(name, (t) => ({
    id: t.text().primaryKey(),
    msgId: t.hex(),
    blockNumber: t.bigint(),
    blockTime: t.bigint(),
    txHash: t.hex(),
    ...columns(t),
  }));

export const dispatch = eventTable('dispatch', (t) => ({
  sender: t.hex(),
  destination: t.integer(),
  recipient: t.hex(),
  message: t.hex(),
}));
export const gasPayment = eventTable('gas_payment', (t) => ({ gasAmount: t.bigint(), payment: t.bigint() }));
export const merkleInsertion = eventTable('merkle_insertion', (t) => ({ leafIndex: t.integer() }));
