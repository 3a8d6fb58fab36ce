import { Get, HttpCode, Ip, Param, Post, Query } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiResponse } from '@nestjs/swagger';
import { z } from 'zod';
import type { FailedDelivery } from '../../../application/cctp/event-ports.js';
import { InspectJobs } from '../../../application/cctp/inspect-jobs.js';
import { OperateJobs } from '../../../application/cctp/operate-jobs.js';
import { iso, isoOrNull } from '../../../application/listing.js';
import { AdminController } from '../access.js';
import { ApiError } from '../errors.js';
import { failureId, pageOf, paging, strictQuery, TakesNoQuery, time } from '../schemas.js';
import { eventType } from './schemas.js';

const failedDelivery = z
  .object({
    id: z.string(),
    client: z.string().nullable().describe("Whose webhook failed; null for the operator's"),
    txHash: z.string(),
    sourceDomain: z.int(),
    sequence: z.int(),
    type: eventType,
    timestamp: time.describe("The event's time"),
    problem: z.string().describe('Why the last try failed'),
    nextTryAt: time.nullable().describe('Null once the delivery has been given up'),
  })
  .meta({ id: 'FailedDelivery' });

const pageQuery = strictQuery(paging);

function present(failure: FailedDelivery): z.infer<typeof failedDelivery> {
  const { id, client, txHash, sourceDomain, sequence, type, at, problem, nextTryAt } = failure;
  return {
    id,
    client,
    txHash,
    sourceDomain,
    sequence,
    type,
    timestamp: iso(at),
    problem,
    nextTryAt: isoOrNull(nextTryAt),
  };
}

@AdminController('webhooks')
export class WebhookAdminController {
  constructor(
    private readonly inspect: InspectJobs,
    private readonly operate: OperateJobs,
  ) {}

  @Get('failures')
  @ApiOperation({ summary: 'The webhook deliveries whose last try failed, newest first' })
  @ApiOkResponse({ description: 'A page of them', standardSchema: pageOf('FailedDeliveryPage', failedDelivery) })
  async listFailedDeliveries(@Query({ schema: pageQuery }) page: z.infer<typeof pageQuery>) {
    const { items, nextCursor } = await this.inspect.failedDeliveries(page);
    return { items: items.map(present), nextCursor };
  }

  @Post('failures/:id/resend')
  @HttpCode(202)
  @TakesNoQuery()
  @ApiOperation({ summary: 'Send a failed delivery again now, even one that was given up' })
  @ApiResponse({ status: 202, description: 'It is due', standardSchema: failedDelivery })
  @ApiError(404, 'There is no such failure, or it has been delivered since')
  async resendDelivery(@Param('id', { schema: failureId }) id: string, @Ip() from: string) {
    return present(await this.operate.resend(id, from));
  }
}
