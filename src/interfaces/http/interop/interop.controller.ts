import { applyDecorators, Controller, Get, HttpCode, Ip, Param, Post, Query } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import type { z } from 'zod';
import { type MessageAction, OperateMessages } from '../../../application/interop/operate-messages.js';
import { publicMessage } from '../../../application/interop/public-views.js';
import { MAX_TANKS_SHOWN, ReadMessages } from '../../../application/interop/read-messages.js';
import { iso } from '../../../application/listing.js';
import { ReadShare } from '../../../application/read-share.js';
import type { Address, Hex } from '../../../domain/hex.js';
import { AdminController } from '../access.js';
import { ApiError } from '../errors.js';
import { ApiWebhook } from '../openapi.js';
import { chainIdParameter, hexParameter, pageOf, TakesNoQuery } from '../schemas.js';
import { presentDetail, presentRelay, presentRelayAsMessage, presentTank } from './presenters.js';
import {
  gasTank,
  gasTanks,
  indexedRelays,
  message,
  messageDetail,
  messageHash,
  messageQuery,
  overview,
  webhookEvent,
} from './schemas.js';

@ApiTags('interop')
@Controller('interop')
@ApiError(400, 'A parameter is invalid; the error names it')
export class InteropController {
  constructor(
    private readonly messages: ReadMessages,
    private readonly share: ReadShare,
  ) {}

  @Get('messages')
  @ApiOperation({ summary: 'OP interop messages, last indexed first' })
  @ApiOkResponse({ description: 'A page of messages', standardSchema: pageOf('InteropMessagePage', message) })
  @ApiError(503, 'The address has used its share of query time')
  @ApiWebhook('events', "Each message's events, to `interop.webhook`", webhookEvent)
  listInteropMessages(@Query({ schema: messageQuery }) filter: z.infer<typeof messageQuery>, @Ip() address: string) {
    return this.share.run(address, async () => {
      const { items, nextCursor } = await this.messages.search(filter);
      return { items: items.map(publicMessage), nextCursor };
    });
  }

  @Get('messages/:hash')
  @ApiOperation({ summary: 'One message, with its attempts and its refund' })
  @ApiOkResponse({ description: 'The message', standardSchema: messageDetail })
  @ApiError(404, 'Message not found')
  async getInteropMessage(@Param('hash', { schema: messageHash }) hash: Hex) {
    const relay = await this.messages.relayWithoutSend(hash);
    return relay ? presentRelayAsMessage(relay) : presentDetail(await this.messages.one(hash));
  }

  @Get('relays/:hash')
  @ApiOperation({ summary: "Relays by their message's hash or their transaction's, even if the send is not indexed" })
  @ApiOkResponse({ description: 'The relays, in the order of their logs', standardSchema: indexedRelays })
  @ApiError(404, 'Relay not found')
  async findInteropRelays(@Param('hash', { schema: messageHash }) hash: Hex) {
    return { items: (await this.messages.relays(hash)).map(presentRelay) };
  }

  @Get('messages/:hash/gas-tanks')
  @ApiOperation({
    summary: `The gas tank accounts that pay for a message or have offered to, at most ${MAX_TANKS_SHOWN}`,
  })
  @ApiOkResponse({ description: 'The accounts, the one that pays first', standardSchema: gasTanks })
  @ApiError(404, 'Message not found')
  @ApiError(503, "A chain's node is unavailable")
  async listGasTanksOfMessage(@Param('hash', { schema: messageHash }) hash: Hex) {
    return { items: (await this.messages.tanksOf(hash)).map(presentTank) };
  }

  @Get('gas-tanks/:chainId/:provider')
  @ApiOperation({ summary: "A provider's account in a gas tank, and how much of it can be spent" })
  @ApiOkResponse({ description: 'The account', standardSchema: gasTank })
  @ApiError(404, 'The chain has no gas tank')
  @ApiError(503, "The chain's node is unavailable")
  async getGasTank(
    @Param('chainId', { schema: chainIdParameter }) chainId: number,
    @Param('provider', { schema: hexParameter('provider', 20) }) provider: Address,
  ) {
    return presentTank(await this.messages.tank(chainId, provider));
  }
}

const ActsOnMessage = (summary: string) =>
  applyDecorators(
    HttpCode(200),
    ApiOperation({ summary }),
    ApiOkResponse({ description: 'The message as it is now', standardSchema: messageDetail }),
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
  @ApiOkResponse({ description: 'The backlog', standardSchema: overview })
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
