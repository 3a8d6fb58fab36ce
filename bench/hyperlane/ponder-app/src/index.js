import { ponder } from 'ponder:registry';
import { dispatch, gasPayment, merkleInsertion } from 'ponder:schema';
import { keccak256 } from 'viem';

const store = (name, table, columnsOf) =>
  ponder.on(name, async ({ event: { id, block, transaction, args }, context }) => {
    const lineage = { id, blockNumber: block.number, blockTime: block.timestamp, txHash: transaction.hash };
    await context.db.insert(table).values({ ...lineage, ...columnsOf(args) });
  });

store('Mailbox:Dispatch', dispatch, (args) => ({ ...args, msgId: keccak256(args.message) }));
store('Paymaster:GasPayment', gasPayment, ({ messageId, gasAmount, payment }) => ({
  msgId: messageId,
  gasAmount,
  payment,
}));
store('Hook:InsertedIntoTree', merkleInsertion, ({ messageId, index }) => ({ msgId: messageId, leafIndex: index }));
