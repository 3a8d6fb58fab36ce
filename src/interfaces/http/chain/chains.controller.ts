import { Controller, Get, Query } from '@nestjs/common';
import { ApiOperation, ApiResponse, ApiTags } from '@nestjs/swagger';
import { z } from 'zod';
import { ReadChains, type ChainStatus } from '../../../application/chain/read-chains.js';
import { iso } from '../../../application/iso.js';
import { REORG_REASONS, stallOf } from '../../../domain/chain/cursor.js';
import { ApiError } from '../errors.js';
import { chainIdParameter, pageOf, paging, strictQuery, time } from '../schemas.js';
import { reorgFields } from './reorg-fields.js';

const history = z
  .object({
    fromBlock: z.int(),
    blocksLeft: z.int(),
    done: z.number().describe('From 0 to 1'),
    secondsLeft: z.int().nullable().describe('An estimate, once there is a pace to go by'),
  })
  .meta({ id: 'ChainHistory' });

const chain = z
  .object({
    chainId: z.int(),
    name: z.string(),
    lanes: z.array(z.string()),
    status: z.enum(['starting', 'following', 'backfilling', 'stalled', 'halted']),
    halted: z.string().nullable().describe('Why'),
    stalled: z.string().nullable().describe('Why'),
    rpcTipHeight: z.int().nullable().describe('Null, like the rest, until a node has answered'),
    indexedTipHeight: z.int().nullable(),
    indexedTipHash: z.string().nullable(),
    indexedTipAt: time.nullable(),
    finalHeight: z.int().nullable(),
    lagBlocks: z.int().nullable(),
    updatedAt: time.nullable().describe('When a pass last succeeded'),
    history: history.nullable(),
  })
  .meta({ id: 'Chain' });

const reorg = z
  .object({
    ...reorgFields,
    resumeBlock: z.int().describe('How far the new branch was read in the same transaction'),
    depth: z.int(),
    oldTipHash: z.string(),
    newTipHash: z.string(),
    reason: z.enum(REORG_REASONS),
  })
  .meta({ id: 'Reorg' });

const reorgQuery = strictQuery({ chainId: chainIdParameter.optional(), ...paging });

function present({ cursor, ...status }: ChainStatus): z.infer<typeof chain> {
  const stalled = cursor && stallOf(cursor, Date.now());
  const moving = stalled ? 'stalled' : status.history?.blocksLeft ? 'backfilling' : 'following';
  return {
    ...status,
    status: !cursor ? 'starting' : cursor.halted ? 'halted' : moving,
    halted: cursor?.halted ?? null,
    stalled,
    rpcTipHeight: cursor?.headNumber ?? null,
    indexedTipHeight: cursor?.tip.number ?? null,
    indexedTipHash: cursor?.tip.hash ?? null,
    indexedTipAt: cursor && iso(cursor.tip.time * 1000),
    finalHeight: cursor?.finalNumber ?? null,
    updatedAt: cursor && iso(cursor.seenAt),
  };
}

@ApiTags('chains')
@Controller()
export class ChainsController {
  constructor(private readonly chains: ReadChains) {}

  @Get('chains')
  @ApiOperation({ summary: 'Each followed chain: its head, the indexed tip, and how much history is left' })
  @ApiResponse({ status: 200, description: 'All of them, in one page', standardSchema: pageOf('ChainPage', chain) })
  async listChains() {
    return { items: (await this.chains.statuses()).map(present), nextCursor: null };
  }

  @Get('reorgs')
  @ApiOperation({ summary: 'The reorgs that were mended, newest first' })
  @ApiResponse({ status: 200, description: 'A page of reorgs', standardSchema: pageOf('ReorgPage', reorg) })
  @ApiError(400, 'A parameter is invalid')
  async listReorgs(@Query({ schema: reorgQuery }) query: z.infer<typeof reorgQuery>) {
    const { items, nextCursor } = await this.chains.reorgs.list(query);
    return { items: items.map((item) => ({ ...item, detectedAt: iso(item.detectedAt) })), nextCursor };
  }
}
