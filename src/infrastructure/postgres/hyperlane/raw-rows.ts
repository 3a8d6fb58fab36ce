import type { EntityManager } from 'typeorm';
import type { ChainEvent, ChainTransaction, Header } from '../../../domain/chain/blocks.js';
import type { HyperlaneEvent } from '../../../domain/hyperlane/events.js';
import { shortAddress } from '../../../domain/hyperlane/message.js';
import { insertAll, type Columns } from '../bulk-insert.js';

export interface IndexedChain {
  chainId: number;
  name: string;
  domain: number;
}

type Of<Kind> = Extract<HyperlaneEvent, { kind: Kind }>;

export async function insertRawRows(db: EntityManager, chain: IndexedChain, events: HyperlaneEvent[]): Promise<void> {
  const transactions = [...new Set(events.map(({ source }) => source.transaction))];
  const blocks = [...new Map(transactions.map(({ block }) => [block.number, block])).values()];
  const own = { chain_id: chain.chainId };
  const keyed = { id: 'hyperlane_raw.time_key(block_time)' };
  await insertAll(db, 'hyperlane_raw.block', blocks, BLOCK, {
    constants: own,
    computed: keyed,
    unique: 'chain_id, block_number',
  });
  const newTransactions = await insertAll(db, 'hyperlane_raw.transaction', transactions, TRANSACTION, {
    constants: own,
    computed: keyed,
    unique: 'tx_hash, chain_id, block_number',
  });

  const constants = { ...own, src_name: chain.name };
  // Logs are stored and orphaned with their transaction, so a new one has none yet.
  const unique = newTransactions === transactions.length ? null : 'chain_id, block_number, tx_hash, log_position';
  const ofKind = <Kind extends HyperlaneEvent['kind']>(kind: Kind) =>
    events.filter((event): event is Of<Kind> => event.kind === kind);
  const insert = <Kind extends HyperlaneEvent['kind']>(kind: Kind, columns: Columns<Of<Kind>>, more = {}) =>
    insertAll(
      db,
      `hyperlane_raw.${kind}`,
      ofKind(kind),
      { ...EVENT, ...columns },
      { constants: { ...constants, ...more }, unique },
    );
  await insert('dispatch', DISPATCH);
  await insert('delivery', {}, { domain: chain.domain });
  await insert('gas_payment', GAS_PAYMENT);
  await insert('merkle_insertion', { leaf_index: ['bigint', ({ leafIndex }) => leafIndex] });

  const dispatching = new Set(ofKind('dispatch').map(({ source }) => source.transaction));
  const logs = [...dispatching].flatMap((transaction) =>
    transaction.logs.map((log, position) => ({ source: { transaction, log, position } })),
  );
  await insertAll(db, 'hyperlane_raw.dispatch_tx_log', logs, TRANSACTION_LOG, { constants, unique });
}

const BLOCK: Columns<Header> = {
  block_number: ['bigint', ({ number }) => number],
  block_hash: ['bytea', ({ hash }) => hash],
  parent_hash: ['bytea', ({ parentHash }) => parentHash],
  block_time: ['timestamp', ({ time }) => time],
};

const TRANSACTION: Columns<ChainTransaction> = {
  block_number: ['bigint', ({ block }) => block.number],
  block_time: ['timestamp', ({ block }) => block.time],
  tx_hash: ['bytea', ({ hash }) => hash],
  tx_idx: ['bigint', ({ index }) => index],
  sender: ['bytea', ({ from }) => from],
  recipient: ['bytea', ({ to }) => to],
  // Some rollups put a type in a nonce's high bits.
  nonce: ['bigint', ({ nonce }) => nonce && BigInt.asIntN(64, nonce)],
  gas_limit: ['numeric', ({ gasLimit }) => gasLimit],
  gas_used: ['numeric', ({ gasUsed }) => gasUsed],
  cumulative_gas_used: ['numeric', ({ cumulativeGasUsed }) => cumulativeGasUsed],
  gas_price: ['numeric', ({ gasPrice }) => gasPrice],
  effective_gas_price: ['numeric', ({ effectiveGasPrice }) => effectiveGasPrice],
  max_fee_per_gas: ['numeric', ({ maxFeePerGas }) => maxFeePerGas],
  max_priority_fee_per_gas: ['numeric', ({ maxPriorityFeePerGas }) => maxPriorityFeePerGas],
};

const LINEAGE: Columns<{ source: ChainEvent }> = {
  block_number: ['bigint', ({ source }) => source.transaction.block.number],
  block_hash: ['bytea', ({ source }) => source.transaction.block.hash],
  block_time: ['timestamp', ({ source }) => source.transaction.block.time],
  tx_hash: ['bytea', ({ source }) => source.transaction.hash],
  tx_idx: ['bigint', ({ source }) => source.transaction.index],
  log_index: ['bigint', ({ source }) => source.log.index],
  log_position: ['bigint', ({ source }) => source.position],
  address: ['bytea', ({ source }) => source.log.address],
};

const EVENT: Columns<HyperlaneEvent> = { ...LINEAGE, msg_id: ['bytea', ({ id }) => id] };

const DISPATCH: Columns<Of<'dispatch'>> = {
  version: ['bigint', ({ message }) => message.version],
  nonce: ['bigint', ({ message }) => message.nonce],
  origin_domain: ['bigint', ({ message }) => message.origin],
  destination_domain: ['bigint', ({ message }) => message.destination],
  sender: ['bytea', ({ message }) => shortAddress(message.sender)],
  recipient: ['bytea', ({ message }) => shortAddress(message.recipient)],
  message_body: ['bytea', ({ message }) => (message.body === '0x' ? null : message.body)],
};

const GAS_PAYMENT: Columns<Of<'gas_payment'>> = {
  destination_domain: ['bigint', ({ destination }) => destination],
  gas_amount: ['numeric', ({ gasAmount }) => gasAmount],
  payment: ['numeric', ({ payment }) => payment],
};

const TRANSACTION_LOG: Columns<{ source: ChainEvent }> = {
  ...LINEAGE,
  topic0: ['bytea', ({ source }) => source.log.topics[0] ?? null],
  topic1: ['bytea', ({ source }) => source.log.topics[1] ?? null],
  topic2: ['bytea', ({ source }) => source.log.topics[2] ?? null],
  topic3: ['bytea', ({ source }) => source.log.topics[3] ?? null],
  data: ['bytea', ({ source }) => source.log.data],
};
