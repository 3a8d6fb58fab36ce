import { Body, HttpCode, Ip, Param, Post } from '@nestjs/common';
import { ApiOperation, ApiResponse } from '@nestjs/swagger';
import { z } from 'zod';
import { RewindChain } from '../../../application/chain/rewind-chain.js';
import { ApiError } from '../errors.js';
import { TakesNoQuery } from '../no-query.js';
import { AdminController } from '../operations.js';
import { chainIdParameter } from '../schemas.js';

const INVALID_BLOCK = 'Invalid toBlock: expected a block number';

const rewind = z
  .object(
    { toBlock: z.int(INVALID_BLOCK).min(0, INVALID_BLOCK).describe('A block from before the two branches parted') },
    'Request body must be a JSON object',
  )
  .meta({ id: 'Rewind' });

@AdminController('chains')
@TakesNoQuery()
export class ChainAdminController {
  constructor(private readonly rewind: RewindChain) {}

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
    await this.rewind.run(chainId, body.toBlock, from);
    return body;
  }
}
