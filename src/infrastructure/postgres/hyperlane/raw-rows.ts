import type { EntityManager } from 'typeorm';
import type { ChainEvent, ChainTransaction, Header } from '../../../domain/chain/blocks.js';
import type { HyperlaneEvent } from '../../../domain/hyperlane/events.js';
import { shortAddress } from '../../../domain/hyperlane/message.js';
import { copyAll } from '../binary-copy.js';
import { type Column, type Columns, type Constants, insertAll } from '../bulk-statements.js';
import { rows } from '../sql.js';

export interface IndexedChain {
  chainId: number;
  name: string;
  domain: number;
}

type Of<Kind> = Extract<HyperlaneEvent, { kind: Kind }>;

export async function insertRawRows(db: EntityManager, chain: IndexedChain, events: HyperlaneEvent[]): Promise<void> {
  const transactions = [...new Set(events.map(({ source }) => source.transaction))];
  const blocks = [...new Map(transactions.map(({ block }) => [block.number, block])).values()];
  const ofChain = { chain_id: chain.chainId };
  const newBlocks = await insertAll(db, 'hyperlane_raw.block', blocks, BLOCK, {
    constants: ofChain,
    computed: { id: 'hyperlane_raw.time_key(block_time)' },
    unique: 'chain_id, block_number',
  });
  // Rows are stored and orphaned with their block, so those of new blocks need no check for duplicates.
  const store = async <Row>(
    table: string,
    items: Row[],
    columns: Columns<Row>,
    constants: Constants,
    unique: string,
  ) => {
    if (newBlocks === blocks.length) await copyAll(db, `hyperlane_raw.${table}`, items, columns, constants);
    else await insertAll(db, `hyperlane_raw.${table}`, items, columns, { constants, unique });
  };

  const ids = await timeKeys(db, transactions);
  const id: Column<ChainTransaction> = ['bigint', (transaction) => ids.get(transaction) ?? null];
  await store('transaction', transactions, { ...TRANSACTION, id }, ofChain, 'tx_hash, chain_id, block_number');

  const storeLogs = <Row>(table: string, items: Row[], columns: Columns<Row>, more: Constants = {}) =>
    store(
      table,
      items,
      columns,
      { ...ofChain, src_name: chain.name, ...more },
      'chain_id, block_number, tx_hash, log_position',
    );
  const ofKind = <Kind extends HyperlaneEvent['kind']>(kind: Kind) =>
    events.filter((event): event is Of<Kind> => event.kind === kind);
  const dispatches = ofKind('dispatch');
  await storeLogs('dispatch', dispatches, DISPATCH);
  await storeLogs('delivery', ofKind('delivery'), EVENT, { domain: chain.domain });
  await storeLogs('gas_payment', ofKind('gas_payment'), GAS_PAYMENT);
  await storeLogs('merkle_insertion', ofKind('merkle_insertion'), MERKLE_INSERTION);

  const logs: { source: ChainEvent }[] = [];
  for (const transaction of new Set(dispatches.map(({ source }) => source.transaction)))
    transaction.logs.forEach((log, position) => logs.push({ source: { transaction, log, position } }));
  await storeLogs('dispatch_tx_log', logs, TRANSACTION_LOG);
}

/** Draws each transaction's id, as `hyperlane_raw.time_key` would. COPY cannot call that function for each row. */
async function timeKeys(db: EntityManager, transactions: ChainTransaction[]): Promise<Map<ChainTransaction, number>> {
  const sql = `SELECT json_agg(nextval('hyperlane_raw.key_in_second')) AS drawn FROM generate_series(1, $1)`;
  const [{ drawn } = { drawn: [] }] = await rows<{ drawn: number[] }>(db, sql, [transactions.length]);
  const keyOf = ({ block }: ChainTransaction, at: number) =>
    Math.min(block.time, 2 ** 32 - 1) * 2 ** 21 + (drawn[at] ?? 0);
  return new Map(transactions.map((transaction, at) => [transaction, keyOf(transaction, at)]));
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
  // Some rollups put a type in a nonce's high bits, so the nonce is wrapped to fit a signed column.
  nonce: ['bigint', ({ nonce }) => nonce && BigInt.asIntN(64, nonce)],
  gas_limit: ['numeric', ({ gasLimit }) => gasLimit],
  gas_used: ['numeric', ({ gasUsed }) => gasUsed],
  cumulative_gas_used: ['numeric', ({ cumulativeGasUsed }) => cumulativeGasUsed],
  gas_price: ['numeric', ({ gasPrice }) => gasPrice],
  effective_gas_price: ['numeric', ({ effectiveGasPrice }) => effectiveGasPrice],
  max_fee_per_gas: ['numeric', ({ maxFeePerGas }) => maxFeePerGas],
  max_priority_fee_per_gas: ['numeric', ({ maxPriorityFeePerGas }) => maxPriorityFeePerGas],
};

const LOG_LOCATION: Columns<{ source: ChainEvent }> = {
  block_number: ['bigint', ({ source }) => source.transaction.block.number],
  block_hash: ['bytea', ({ source }) => source.transaction.block.hash],
  block_time: ['timestamp', ({ source }) => source.transaction.block.time],
  tx_hash: ['bytea', ({ source }) => source.transaction.hash],
  tx_idx: ['bigint', ({ source }) => source.transaction.index],
  log_index: ['bigint', ({ source }) => source.log.index],
  log_position: ['integer', ({ source }) => source.position],
  address: ['bytea', ({ source }) => source.log.address],
};

const EVENT: Columns<HyperlaneEvent> = { ...LOG_LOCATION, msg_id: ['bytea', ({ id }) => id] };

const DISPATCH: Columns<Of<'dispatch'>> = {
  ...EVENT,
  version: ['integer', ({ message }) => message.version],
  nonce: ['bigint', ({ message }) => message.nonce],
  origin_domain: ['bigint', ({ message }) => message.origin],
  destination_domain: ['bigint', ({ message }) => message.destination],
  sender: ['bytea', ({ message }) => shortAddress(message.sender)],
  recipient: ['bytea', ({ message }) => shortAddress(message.recipient)],
  message_body: ['bytea', ({ message }) => (message.body === '0x' ? null : message.body)],
};

const MERKLE_INSERTION: Columns<Of<'merkle_insertion'>> = {
  ...EVENT,
  leaf_index: ['bigint', ({ leafIndex }) => leafIndex],
};

const GAS_PAYMENT: Columns<Of<'gas_payment'>> = {
  ...EVENT,
  destination_domain: ['bigint', ({ destination }) => destination],
  gas_amount: ['numeric', ({ gasAmount }) => gasAmount],
  payment: ['numeric', ({ payment }) => payment],
};

const TRANSACTION_LOG: Columns<{ source: ChainEvent }> = {
  ...LOG_LOCATION,
  topic0: ['bytea', ({ source }) => source.log.topics[0] ?? null],
  topic1: ['bytea', ({ source }) => source.log.topics[1] ?? null],
  topic2: ['bytea', ({ source }) => source.log.topics[2] ?? null],
  topic3: ['bytea', ({ source }) => source.log.topics[3] ?? null],
  data: ['bytea', ({ source }) => source.log.data],
};
