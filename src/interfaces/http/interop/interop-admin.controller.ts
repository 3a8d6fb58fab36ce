import { applyDecorators, Get, HttpCode, Ip, Param, Post } from '@nestjs/common';
import { ApiOperation, ApiResponse } from '@nestjs/swagger';
import type { z } from 'zod';
import { OperateMessages, type MessageAction } from '../../../application/interop/operate-messages.js';
import { ReadMessages } from '../../../application/interop/read-messages.js';
import { iso } from '../../../application/iso.js';
import type { Hex } from '../../../domain/hex.js';
import { ApiError } from '../errors.js';
import { TakesNoQuery } from '../no-query.js';
import { AdminController } from '../operations.js';
import { presentDetail } from './presenters.js';
import { messageDetail, messageHash, overview } from './schemas.js';

const ActsOnMessage = (summary: string) =>
  applyDecorators(
    HttpCode(200),
    ApiOperation({ summary }),
    ApiResponse({ status: 200, description: 'The message as it is now', standardSchema: messageDetail }),
    ApiError(404, 'Message not found'),
    ApiError(409, 'Its state does not allow it'),
  );

@AdminController('interop')
@TakesNoQuery()
export class InteropAdminController {
  constructor(
    private readonly messages: ReadMessages,
    private readonly operate: OperateMessages,
  ) {}

  @Get('overview')
  @ApiOperation({ summary: 'How many messages and refunds are open, and what they wait for' })
  @ApiResponse({ status: 200, description: 'The backlog', standardSchema: overview })
  async getInteropOverview(): Promise<z.infer<typeof overview>> {
    const { waits, ...depths } = await this.messages.index.backlog();
    return { ...depths, waits: waits.map((group) => ({ ...group, oldestSince: iso(group.oldestSince) })) };
  }

  @Post('messages/:hash/retry')
  @ActsOnMessage('Start a failed message again, with its retries restored')
  retryInteropMessage(@Param('hash', { schema: messageHash }) hash: Hex, @Ip() from: string) {
    return this.act('retry', hash, from);
  }

  @Post('messages/:hash/cancel')
  @ActsOnMessage('Fail an open message as `cancelled`. A transaction already sent may still win')
  cancelInteropMessage(@Param('hash', { schema: messageHash }) hash: Hex, @Ip() from: string) {
    return this.act('cancel', hash, from);
  }

  @Post('messages/:hash/retry-refund')
  @ActsOnMessage('Claim a failed refund again, as after a deposit to its tank')
  retryInteropRefund(@Param('hash', { schema: messageHash }) hash: Hex, @Ip() from: string) {
    return this.act('retry_refund', hash, from);
  }

  private async act(action: MessageAction, hash: Hex, from: string) {
    await this.operate.run(action, hash, from);
    return presentDetail(await this.messages.one(hash));
  }
}
