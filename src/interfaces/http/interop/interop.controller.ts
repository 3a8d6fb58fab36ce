import { Controller, Get, Param, Query } from '@nestjs/common';
import { ApiOperation, ApiResponse, ApiTags } from '@nestjs/swagger';
import type { z } from 'zod';
import { MAX_TANKS_SHOWN, ReadMessages } from '../../../application/interop/read-messages.js';
import type { Address, Hex } from '../../../domain/hex.js';
import { ApiError } from '../errors.js';
import { chainIdParameter, hexParameter, pageOf } from '../schemas.js';
import { presentDetail, presentMessage, presentTank } from './presenters.js';
import { gasTank, gasTanks, message, messageDetail, messageHash, messageQuery } from './schemas.js';

@ApiTags('interop')
@Controller('interop')
@ApiError(400, 'A parameter is invalid; the error names it')
export class InteropController {
  constructor(private readonly messages: ReadMessages) {}

  @Get('messages')
  @ApiOperation({ summary: 'OP interop messages, last indexed first' })
  @ApiResponse({
    status: 200,
    description: 'A page of messages',
    standardSchema: pageOf('InteropMessagePage', message),
  })
  async listInteropMessages(@Query({ schema: messageQuery }) filter: z.infer<typeof messageQuery>) {
    const { items, nextCursor } = await this.messages.search(filter);
    return { items: items.map(presentMessage), nextCursor };
  }

  @Get('messages/:hash')
  @ApiOperation({ summary: 'One message, with its attempts and its refund' })
  @ApiResponse({ status: 200, description: 'The message', standardSchema: messageDetail })
  @ApiError(404, 'Message not found')
  async getInteropMessage(@Param('hash', { schema: messageHash }) hash: Hex) {
    return presentDetail(await this.messages.one(hash));
  }

  @Get('messages/:hash/gas-tanks')
  @ApiOperation({
    summary: `The gas tank accounts that pay for a message or have offered to, at most ${MAX_TANKS_SHOWN}`,
  })
  @ApiResponse({ status: 200, description: 'The accounts, the one that pays first', standardSchema: gasTanks })
  @ApiError(404, 'Message not found')
  @ApiError(503, "A chain's node is unavailable")
  async listGasTanksOfMessage(@Param('hash', { schema: messageHash }) hash: Hex) {
    return { items: (await this.messages.tanksOf(hash)).map(presentTank) };
  }

  @Get('gas-tanks/:chainId/:provider')
  @ApiOperation({ summary: "A provider's account in a gas tank, and how much of it can be spent" })
  @ApiResponse({ status: 200, description: 'The account', standardSchema: gasTank })
  @ApiError(404, 'The chain has no gas tank')
  @ApiError(503, "The chain's node is unavailable")
  async getGasTank(
    @Param('chainId', { schema: chainIdParameter }) chainId: number,
    @Param('provider', { schema: hexParameter('provider', 20) }) provider: Address,
  ) {
    return presentTank(await this.messages.tank(chainId, provider));
  }
}
