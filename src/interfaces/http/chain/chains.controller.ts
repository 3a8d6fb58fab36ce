import { Body, Controller, Get, HttpCode, Ip, Param, Post, Query } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiResponse, ApiTags } from '@nestjs/swagger';
import { z } from 'zod';
import { OperateChains } from '../../../application/chain/operate-chains.js';
import { type ChainStatus, ReadChains } from '../../../application/chain/read-chains.js';
import { iso } from '../../../application/listing.js';
import { REORG_REASONS } from '../../../domain/chain/cursor.js';
import { AdminController } from '../access.js';
import { ApiError } from '../errors.js';
import { chainIdParameter, pageOf, paging, strictQuery, TakesNoQuery, time, units } from '../schemas.js';

/** These fields identify a reorg in every reply that shows one. */
export const reorgFields = {
  id: units,
  chainId: z.int(),
  detectedAt: time,
  fromBlock: z.int().describe('The first block that was orphaned'),
};

const history = z
  .object({
    fromBlock: z.int(),
    blocksLeft: z.int(),
    done: z.number().describe('From 0 to 1'),
    secondsLeft: z.int().nullable().describe('An estimate, once there is a pace to go by'),
    problem: z.string().nullable().describe('Why some of it cannot be read for now, as when the node has pruned it'),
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

function presentChain({ cursor, ...status }: ChainStatus): z.infer<typeof chain> {
  const moving = status.stalled ? 'stalled' : status.history?.blocksLeft ? 'backfilling' : 'following';
  return {
    ...status,
    status: !cursor ? 'starting' : cursor.halted ? 'halted' : moving,
    halted: cursor?.halted ?? null,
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
  @ApiOkResponse({ description: 'All of them, in one page', standardSchema: pageOf('ChainPage', chain) })
  async listChains() {
    return { items: (await this.chains.statuses()).map(presentChain), nextCursor: null };
  }

  @Get('reorgs')
  @ApiOperation({ summary: 'The reorgs that were mended, newest first' })
  @ApiOkResponse({ description: 'A page of reorgs', standardSchema: pageOf('ReorgPage', reorg) })
  @ApiError(400, 'A parameter is invalid')
  async listReorgs(@Query({ schema: reorgQuery }) query: z.infer<typeof reorgQuery>) {
    const { items, nextCursor } = await this.chains.reorgs.list(query);
    return { items: items.map((item) => ({ ...item, detectedAt: iso(item.detectedAt) })), nextCursor };
  }
}

const blockNumber = (field: string) => {
  const invalid = `Invalid ${field}: expected a block number`;
  return z.int(invalid).min(0, invalid);
};

const sharedBlock = blockNumber('toBlock').describe('A block from before the two branches parted');
const rewind = z
  .object({ toBlock: sharedBlock }, 'Request body must be a JSON object')
  // The example is above any chain's final block, so that trying it is refused and rewinds nothing.
  .meta({ id: 'Rewind', example: { toBlock: 99_999_999_999 } });

const rereadFields = {
  fromBlock: blockNumber('fromBlock').optional().describe("By default, the chain's start"),
  toBlock: blockNumber('toBlock').optional().describe('By default, the indexed tip'),
};
const reread = z
  .strictObject(rereadFields, 'Request body must be a JSON object with no other fields than fromBlock and toBlock')
  .refine(({ fromBlock = 0, toBlock = Infinity }) => fromBlock <= toBlock, 'Invalid toBlock: it is below fromBlock')
  .meta({ id: 'Reread', example: { fromBlock: 0, toBlock: 100 } });

@AdminController('chains')
@TakesNoQuery()
export class ChainAdminController {
  constructor(private readonly chains: OperateChains) {}

  @Post(':chainId/rewind')
  @HttpCode(202)
  @ApiOperation({ summary: 'Accept a reorg below finality: move all after a block into history, and read it again' })
  @ApiResponse({ status: 202, description: 'The follower does it in its next pass', standardSchema: rewind })
  @ApiError(404, 'Chain not found')
  @ApiError(409, 'The chain is not halted, or the block is too high')
  async rewindChain(
    @Param('chainId', { schema: chainIdParameter }) chainId: number,
    @Body({ schema: rewind }) body: z.infer<typeof rewind>,
    @Ip() from: string,
  ) {
    await this.chains.rewind(chainId, body.toBlock, from);
    return body;
  }

  @Post(':chainId/reread')
  @HttpCode(202)
  @ApiOperation({ summary: 'Read blocks again, to add the events that a node left out. Nothing is removed' })
  @ApiResponse({ status: 202, description: 'These blocks count as unread again', standardSchema: reread })
  @ApiError(404, 'Chain not found')
  @ApiError(409, 'None of these blocks is followed')
  async rereadChain(
    @Param('chainId', { schema: chainIdParameter }) chainId: number,
    @Body({ schema: reread }) body: z.infer<typeof reread>,
    @Ip() from: string,
  ): Promise<z.infer<typeof reread>> {
    const range = await this.chains.reread(chainId, { from: body.fromBlock, to: body.toBlock }, from);
    return { fromBlock: range.from, toBlock: range.to };
  }
}
