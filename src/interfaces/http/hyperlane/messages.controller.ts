import { Controller, Get, Ip, Param } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { z } from 'zod';
import { NotFound } from '../../../application/errors.js';
import {
  HISTORY_STATUSES,
  IndexReader,
  type MessageRecord,
  type Row,
} from '../../../application/hyperlane/index-reader.js';
import { iso, isoOrNull } from '../../../application/listing.js';
import { ReadShare } from '../../../application/read-share.js';
import type { Hex } from '../../../domain/hex.js';
import { reorgFields } from '../chain/chains.controller.js';
import { ApiError } from '../errors.js';
import { hexParameter, time, units } from '../schemas.js';

const transaction = z
  .object({
    mailbox: z.string(),
    txHash: z.string(),
    txSender: z.string(),
    txRecipient: z.string().nullable().describe('Null for a contract creation'),
    blockNumber: z.int(),
    blockHash: z.string(),
    occurredAt: time.describe("The block's time"),
  })
  .meta({ id: 'HyperlaneTransaction' });

const domain = z
  .object({
    domain: z.int().describe('Unsigned'),
    chainId: z.int().nullable().describe('Null, like the name, for a domain that was never configured'),
    name: z.string().nullable(),
  })
  .meta({ id: 'HyperlaneDomain' });

const state = z
  .object({
    status: z.enum(['dispatched', 'delivered']),
    nonce: z.int().describe('Unsigned'),
    origin: domain,
    destination: domain,
    sender: z.string().describe('20 bytes if it fits in them, otherwise 32'),
    recipient: z.string(),
    body: z.string(),
    dispatch: transaction,
    delivery: transaction.nullable(),
    payments: z.object({ count: z.int(), totalPayment: units, totalGasAmount: units }),
  })
  .meta({ id: 'HyperlaneMessageState' });

const entry = z
  .object({
    status: z.enum(HISTORY_STATUSES),
    chainId: z.int(),
    blockNumber: z.int(),
    blockHash: z.string(),
    txHash: z.string(),
    logIndex: z.int(),
    occurredAt: time,
    indexedAt: time,
    orphaned: z.boolean().describe('Whether a reorg took it back'),
    orphanedAt: time.nullable(),
    reorgId: units.nullable(),
  })
  .meta({ id: 'HyperlaneHistoryEntry' });

const reorg = z
  .object({ ...reorgFields, depth: z.int(), before: state.nullable(), after: state.nullable() })
  .meta({ id: 'HyperlaneMessageReorg' });

const message = z
  .object({
    id: z.string(),
    state: state.nullable().describe('Null if its dispatch was orphaned, or has not been indexed'),
    history: z.array(entry).describe('In order of block time'),
    reorgs: z.array(reorg).describe('Oldest first'),
  })
  .meta({ id: 'HyperlaneMessage' });

@ApiTags('hyperlane')
@Controller('hyperlane/messages')
export class HyperlaneMessagesController {
  constructor(
    private readonly index: IndexReader,
    private readonly share: ReadShare,
  ) {}

  @Get(':id')
  @ApiOperation({ summary: 'A Hyperlane message: its state, its history, and what each reorg did to it' })
  @ApiOkResponse({ description: 'The message', standardSchema: message })
  @ApiError(400, 'The id is invalid')
  @ApiError(404, 'Message not found')
  @ApiError(503, 'The index is busy')
  async getHyperlaneMessage(@Param('id', { schema: hexParameter('id', 32) }) id: Hex, @Ip() address: string) {
    const record = await this.share.run(address, () => this.index.message(id));
    if (!record.current && record.history.length === 0) throw new NotFound('Message not found');
    return presentMessage(id, record);
  }
}

type Cell = Row[string] | undefined;
type Side = 'origin' | 'destination';

const hex = (bytea: Cell) => `0x${String(bytea ?? '').slice(2)}`;
/** `message_view` holds 32-bit values signed, as Hyperlane's scraper does, but this API shows them unsigned. */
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

function presentMessage(id: string, { current, history, reorgs }: MessageRecord): z.infer<typeof message> {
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
