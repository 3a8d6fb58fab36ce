import type { z } from 'zod';
import type { MessageRecord, Row } from '../../../application/hyperlane/index-reader.js';
import { iso, isoOrNull } from '../../../application/iso.js';
import type { message, state, transaction } from './schemas.js';

type Cell = Row[string] | undefined;
type Side = 'origin' | 'destination';

const hex = (bytea: Cell) => `0x${String(bytea ?? '').slice(2)}`;
/** The view wraps 32-bit values to signed, as Hyperlane's own does. */
const unsigned = (int: Cell) => Number(int) >>> 0;
const orNull = <Shown>(cell: Cell, show: (cell: Cell) => Shown) => (cell === null ? null : show(cell));

function presentTransaction(row: Row, side: Side, time: Cell): z.infer<typeof transaction> {
  return {
    mailbox: hex(row[`${side}_mailbox`]),
    txHash: hex(row[`${side}_tx_hash`]),
    txSender: hex(row[`${side}_tx_sender`]),
    txRecipient: orNull(row[`${side}_tx_recipient`], hex),
    blockNumber: Number(row[`${side}_block_height`]),
    blockHash: hex(row[`${side}_block_hash`]),
    occurredAt: iso(Date.parse(`${String(time)}Z`)),
  };
}

function presentState(row: Row | null): z.infer<typeof state> | null {
  if (!row) return null;
  const domain = (side: Side) => ({
    domain: unsigned(row[`${side}_domain_id`]),
    chainId: orNull(row[`${side}_chain_id`], Number),
    name: orNull(row[`${side}_domain`], String),
  });
  return {
    status: row.is_delivered ? 'delivered' : 'dispatched',
    nonce: unsigned(row.nonce),
    origin: domain('origin'),
    destination: domain('destination'),
    sender: hex(row.sender),
    recipient: hex(row.recipient),
    body: hex(row.message_body),
    dispatch: presentTransaction(row, 'origin', row.send_occurred_at),
    delivery: row.is_delivered ? presentTransaction(row, 'destination', row.delivery_occurred_at) : null,
    payments: {
      count: Number(row.num_payments),
      totalPayment: String(row.total_payment),
      totalGasAmount: String(row.total_gas_amount),
    },
  };
}

export function presentMessage(id: string, { current, history, reorgs }: MessageRecord): z.infer<typeof message> {
  return {
    id,
    state: presentState(current),
    history: history.map((entry) => ({
      ...entry,
      occurredAt: iso(entry.occurredAt),
      indexedAt: iso(entry.indexedAt),
      orphaned: entry.reorgId !== null,
      orphanedAt: isoOrNull(entry.orphanedAt),
    })),
    reorgs: reorgs.map((reorg) => ({
      ...reorg,
      detectedAt: iso(reorg.detectedAt),
      before: presentState(reorg.before),
      after: presentState(reorg.after),
    })),
  };
}
