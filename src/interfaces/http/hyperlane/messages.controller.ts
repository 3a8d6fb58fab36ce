import { Controller, Get, Param } from '@nestjs/common';
import { ApiOperation, ApiResponse, ApiTags } from '@nestjs/swagger';
import { NotFound } from '../../../application/errors.js';
import { IndexReader } from '../../../application/hyperlane/index-reader.js';
import type { Hex } from '../../../domain/hex.js';
import { ApiError } from '../errors.js';
import { presentMessage } from './presenters.js';
import { message, messageId } from './schemas.js';

@ApiTags('hyperlane')
@Controller('hyperlane/messages')
export class HyperlaneMessagesController {
  constructor(private readonly index: IndexReader) {}

  @Get(':id')
  @ApiOperation({ summary: 'A Hyperlane message: its state, its history, and what each reorg did to it' })
  @ApiResponse({ status: 200, description: 'The message', standardSchema: message })
  @ApiError(400, 'The id is invalid')
  @ApiError(404, 'Message not found')
  @ApiError(503, 'The index is busy')
  async getHyperlaneMessage(@Param('id', { schema: messageId }) id: Hex) {
    const record = await this.index.message(id);
    if (!record.current && record.history.length === 0) throw new NotFound('Message not found');
    return presentMessage(id, record);
  }
}
