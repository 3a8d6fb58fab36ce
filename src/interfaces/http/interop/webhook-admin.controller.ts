import { Get, HttpCode, Ip, Param, Post, Query } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiResponse } from '@nestjs/swagger';
import type { z } from 'zod';
import type { FailedNotice } from '../../../application/interop/notice-ports.js';
import { InteropWebhooks } from '../../../application/interop/webhooks.js';
import { iso, isoOrNull } from '../../../application/listing.js';
import { AdminController } from '../access.js';
import { ApiError } from '../errors.js';
import { failureId, pageOf, paging, strictQuery, TakesNoQuery } from '../schemas.js';
import { failedDelivery } from './schemas.js';

const pageQuery = strictQuery(paging);

function present({ at, nextTryAt, ...failure }: FailedNotice): z.infer<typeof failedDelivery> {
  return { ...failure, sequence: Number(failure.id), timestamp: iso(at), nextTryAt: isoOrNull(nextTryAt) };
}

@AdminController('interop/webhooks')
export class InteropWebhookAdminController {
  constructor(private readonly webhooks: InteropWebhooks) {}

  @Get('failures')
  @ApiOperation({ summary: 'The interop webhook deliveries whose last try failed, newest first' })
  @ApiOkResponse({ description: 'A page of them', standardSchema: pageOf('InteropFailedDeliveryPage', failedDelivery) })
  async listInteropFailedDeliveries(@Query({ schema: pageQuery }) page: z.infer<typeof pageQuery>) {
    const { items, nextCursor } = await this.webhooks.notices.failures(page);
    return { items: items.map(present), nextCursor };
  }

  @Post('failures/:id/resend')
  @HttpCode(202)
  @TakesNoQuery()
  @ApiOperation({ summary: 'Send a failed interop delivery again now, even one that was given up' })
  @ApiResponse({ status: 202, description: 'It is due', standardSchema: failedDelivery })
  @ApiError(404, 'There is no such failure, or it has been delivered since')
  async resendInteropDelivery(@Param('id', { schema: failureId }) id: string, @Ip() from: string) {
    return present(await this.webhooks.resend(id, from));
  }
}
